package weakening

import (
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/lexer"
	"github.com/gatepost/gatepost/internal/text"
)

// removedCode is what a change takes out of the program itself. A test of that may go too.
type removedCode struct {
	// names were declared, and are now used in none of the changed sources.
	names wordSet
	// messages were string literals of several words.
	messages []string
	// stems are those of the deleted files.
	stems wordSet
	// shrunk has, by stem, how many lines a file lost in an edit that wrote few.
	shrunk map[string]int
}

// programOf returns a file without its comments and its tests, or "" if it is a file of tests.
func programOf(v *version, tests []*test) string {
	if dialectOf(v) == nil || project.IsTest(v.Path) {
		return ""
	}
	plain := v.blank(lexer.Comment)
	var program strings.Builder
	from := 0
	for _, t := range tests {
		program.Write(plain[from:t.start])
		from = t.end
	}
	program.Write(plain[from:])
	return program.String()
}

func findRemovedCode(edits []*edit, tests *pairedTests) removedCode {
	gone := removedCode{names: wordSet{}, stems: wordSet{}, shrunk: map[string]int{}}
	var programs []string
	for _, e := range edits {
		programs = append(programs, programOf(e.now, tests.in[e.now]))
	}
	left := strings.Join(programs, "\n")
	wordsLeft := wordsOf(left)
	dropped := make([][]string, len(edits))
	written := make([][]string, len(edits))
	for i, e := range edits {
		dropped[i], written[i] = pairOff(codeLines(programOf(e.old, tests.in[e.old])), codeLines(programs[i]), squeeze, nil)
	}
	allWritten := map[string]bool{}
	for _, line := range slices.Concat(written...) {
		allWritten[squeeze(line)] = true
	}
	for i, e := range edits {
		if len(dropped[i]) == 0 {
			continue
		}
		lost := slices.DeleteFunc(slices.Clone(dropped[i]), func(line string) bool { return allWritten[squeeze(line)] })
		mostlyMoved := 2*len(lost) < len(dropped[i])
		switch {
		case mostlyMoved:
		case e.now.Path == "":
			gone.stems[stem(e.old.Path)] = true
		case len(dropped[i]) >= 2*len(written[i]):
			gone.shrunk[stem(e.old.Path)] += len(dropped[i]) - len(written[i])
		}
		for _, line := range dropped[i] {
			if wordsOf(line).shareIn(wordsLeft) == 1 {
				continue
			}
			for _, match := range dialectOf(e.old).declares().FindAllStringSubmatch(line, -1) {
				name := strings.Join(match[1:], "")
				gone.names[name] = !wordsLeft[name]
			}
		}
		for _, span := range e.old.spans() {
			literal := strings.TrimSpace(string(e.old.content[span.Start:span.End]))
			isMessage := span.Kind == lexer.String && strings.Count(literal, " ") >= 2 && testAt(tests.in[e.old], span.Start) == nil
			if isMessage && !strings.Contains(left, literal) {
				gone.messages = append(gone.messages, literal)
			}
		}
	}
	return gone
}

func codeLines(program string) []string {
	return slices.DeleteFunc(text.Lines([]byte(program)), func(line string) bool { return strings.TrimSpace(line) == "" })
}

// isUsedBy reports whether some text of a test names the removed code, or quotes one of its messages.
func (r removedCode) isUsedBy(source string) bool {
	for word := range wordsOf(source) {
		if r.names[word] {
			return true
		}
	}
	const enough = 24
	phrases := quotedPhrase().FindAllStringSubmatch(source, -1)
	return slices.ContainsFunc(r.messages, func(message string) bool {
		quotesPart := slices.ContainsFunc(phrases, func(phrase []string) bool { return strings.Contains(message, phrase[1]) })
		return quotesPart || strings.Contains(source, message[:min(len(message), enough)])
	})
}

// linesPerTest is how much a file must shrink to take one of its own tests along, as in a revert.
const linesPerTest = 3

// without returns the tests that did not go with their code.
func (r removedCode) without(tests []*test) []*test {
	tests = slices.DeleteFunc(slices.Clone(tests), func(t *test) bool { return r.stems[stem(t.version.Path)] || r.isUsedBy(t.body) })
	count := map[string]int{}
	for _, t := range tests {
		count[stem(t.version.Path)]++
	}
	return slices.DeleteFunc(tests, func(t *test) bool {
		subject := stem(t.version.Path)
		return r.shrunk[subject] >= linesPerTest*count[subject]
	})
}
