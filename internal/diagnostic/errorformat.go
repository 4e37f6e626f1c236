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
	// It also does so when a pattern continues a message that an earlier one threw away.
	defer func() {
		if recover() != nil {
			err = errors.New("the pattern continues a message that it never started")
		}
	}()
	lines := plainText(data)
	for i, line := range lines {
		if end := strings.IndexAny(line[min(2, len(line)):], ":(") + 2; end > 2 && strings.Contains(line[:end], " ") &&
			line[0] != ' ' && isFileName(line[:end], false) {
			if hidden := strings.ReplaceAll(line[:end], " ", spaceStandIn) + line[end:]; !readsFile(efm, line) && readsFile(efm, hidden) {
				lines[i] = hidden
			}
		}
	}
	run := &Run{}
	var unread []string
	for scanner := efm.NewScanner(strings.NewReader(joinLines(lines))); scanner.Scan(); {
		e := scanner.Entry()
		if !e.Valid {
			if strings.TrimSpace(e.Lines[0]) != "" && !matches(efm, e.Lines[0], func(*errorformat.Match) bool { return true }) {
				unread = append(unread, e.Lines[0])
			}
			continue
		}
		d := diagnostic{
			path: strings.ReplaceAll(e.Filename, spaceStandIn, " "), message: strings.ReplaceAll(e.Text, spaceStandIn, " "),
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

func readsFile(efm *errorformat.Errorformat, line string) bool {
	return matches(efm, line, func(m *errorformat.Match) bool { return m.F != "" })
}

func matches(efm *errorformat.Errorformat, line string, accept func(*errorformat.Match) bool) bool {
	for _, pattern := range efm.Efms {
		if m := pattern.Match(line); m != nil && accept(m) {
			return true
		}
	}
	return false
}
