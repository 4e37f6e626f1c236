package diagnostic

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/reviewdog/errorformat"
)

// spaceStandIn hides from the library the spaces in a file's name, which its %f does not match.
const spaceStandIn = "\ue000"

// compilePattern returns the parser for a Vim errorformat.
func compilePattern(pattern string) (parse func([]byte) ([]*Run, error), err error) {
	// The library indexes past the end of a pattern that stops in the middle of an item.
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("errorformat %q ends in the middle of a %% item", pattern)
		}
	}()
	if !strings.Contains(pattern, "%m") && !strings.Contains(pattern, "%f") && !strings.Contains(pattern, "%+") {
		return nil, fmt.Errorf("errorformat %q reads nothing: it needs %%f or %%m", pattern)
	}
	efm, err := errorformat.NewErrorformat(splitPatterns(pattern))
	if err != nil {
		return nil, fmt.Errorf("errorformat %q: %w", pattern, err)
	}
	return func(data []byte) ([]*Run, error) { return scanPattern(efm, data) }, nil
}

// splitPatterns cuts at line ends, and at a comma before what can only start a pattern. So the
// comma in %f(%l,%c) needs no backslash.
func splitPatterns(list string) []string {
	separator := regexp.MustCompile(`([^\\]),(%[-+]?[AEWICZGOPQDX]|%f:|%f\()`)
	return strings.FieldsFunc(separator.ReplaceAllString(list, "$1\n$2"), func(r rune) bool { return r == '\n' || r == '\r' })
}

func scanPattern(efm *errorformat.Errorformat, data []byte) (runs []*Run, err error) {
	// The library panics when a pattern continues a message that an earlier pattern threw away.
	defer func() {
		if recover() != nil {
			err = errors.New("the pattern continues a message that it never started")
		}
	}()
	lines := plainText(data)
	for i, line := range lines {
		lines[i] = hideSpacesInPath(efm, line)
	}
	run := &Run{}
	var unread []string
	for scanner := efm.NewScanner(strings.NewReader(joinLines(lines))); scanner.Scan(); {
		e := scanner.Entry()
		if !e.Valid {
			if strings.TrimSpace(e.Lines[0]) != "" && !matchesAny(efm, e.Lines[0]) {
				unread = append(unread, e.Lines[0])
			}
			continue
		}
		d := diagnostic{
			path: restoreSpaces(e.Filename), message: restoreSpaces(e.Text),
			at: lineSpan(e.Lnum, e.Col, e.EndLnum, e.EndCol, characters),
		}
		if e.Type != 0 {
			d.level = string(e.Type)
		}
		if e.Nr > 0 {
			d.rule = d.level + strconv.Itoa(e.Nr)
		}
		run.add(d)
	}
	run.noteUnread(unread)
	return []*Run{run}, nil
}

// hideSpacesInPath puts spaceStandIn into the path at the start of a line, if a pattern then reads
// a file from the line and none did before.
func hideSpacesInPath(efm *errorformat.Errorformat, line string) string {
	const driveLength = len("C:")
	if len(line) <= driveLength || line[0] == ' ' {
		return line
	}
	end := driveLength + strings.IndexAny(line[driveLength:], ":(")
	if end <= driveLength {
		return line
	}
	path, rest := line[:end], line[end:]
	if !strings.Contains(path, " ") || !isFileName(path, false) {
		return line
	}
	hidden := strings.ReplaceAll(path, " ", spaceStandIn) + rest
	if readsFile(efm, line) || !readsFile(efm, hidden) {
		return line
	}
	return hidden
}

func restoreSpaces(s string) string { return strings.ReplaceAll(s, spaceStandIn, " ") }

func matchesAny(efm *errorformat.Errorformat, line string) bool {
	return matches(efm, line, func(*errorformat.Match) bool { return true })
}

func readsFile(efm *errorformat.Errorformat, line string) bool {
	return matches(efm, line, func(m *errorformat.Match) bool { return m.F != "" })
}

func matches(efm *errorformat.Errorformat, line string, accept func(*errorformat.Match) bool) bool {
	for _, pattern := range efm.Efms {
		m := pattern.Match(line)
		if m != nil && accept(m) {
			return true
		}
	}
	return false
}
