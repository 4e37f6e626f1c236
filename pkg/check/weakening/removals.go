package weakening

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/lexer"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

// assertion is a statement that can fail a test.
type assertion struct {
	// test is the head's version of the test that holds it, if there is one.
	test   *test
	offset int
	text   string
	// context is the text with the line above it, where Go keeps the condition.
	context string
}

// key ignores what a formatter may change.
func (a assertion) key() string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\n'\"`,;()", r) {
			return -1
		}
		return r
	}, a.text)
}

// cannotFail knows a tautology, a condition with a way out, and an expect that has lost its matcher.
func (a assertion) cannotFail(v *version) bool {
	if v.ecosystem == project.NPM && strings.HasPrefix(a.text, "expect(") {
		code := v.code()
		rest := bytes.TrimLeft(code[closing(code, a.offset):], " \t\n")
		if !bytes.HasPrefix(rest, []byte(".")) && !bytes.HasPrefix(rest, []byte("[")) {
			return true
		}
	}
	return tautology().MatchString(strings.ReplaceAll(a.text, " ", "")) || orTrue().MatchString(a.text)
}

func readAssertions(v *version, from, to int, holder *test) []assertion {
	d := dialectOf(v)
	code := v.code()
	var found []assertion
	for _, match := range matchLines(code, from, to, d.assertWords, d.asserts) {
		end := statementEnd(code[:to], match[0])
		a := assertion{test: holder, offset: match[0], text: squeeze(string(v.content[match[0]:end]))}
		lineStart, _ := lineAround(code, match[0])
		lead := wordsOf(string(code[lineStart:match[0]]))
		isDefinition := lead["import"] || slices.ContainsFunc([]string{"def ", "fn ", "func ", "function "}, func(keyword string) bool {
			return bytes.HasSuffix(code[:match[0]], []byte(keyword))
		})
		if isDefinition || a.cannotFail(v) {
			continue
		}
		above, _ := lineAround(code, max(lineStart-1, 0))
		a.context = a.text
		if v.ecosystem == project.GoModules {
			a.context = string(v.content[above:end])
		}
		found = append(found, a)
	}
	return found
}

// helperAssertions returns those outside any test. In Rust they may be the program's own.
func helperAssertions(v *version, tests []*test, holder *test) []assertion {
	if !holdsTests(v) || !project.IsTest(v.Path) {
		return nil
	}
	var found []assertion
	from := 0
	for _, t := range tests {
		found = append(found, readAssertions(v, from, t.start, holder)...)
		from = t.end
	}
	return append(found, readAssertions(v, from, len(v.content), holder)...)
}

// weakenedTests reports the tests and assertions that went, unless they moved or their code went too.
func weakenedTests(edits []*edit, tests *pairedTests) []finding.Finding {
	var findings []finding.Finding
	var lost, gained []assertion
	compare := func(old, now []assertion) {
		old, now = pairOff(old, now, assertion.key, nil)
		// One that the same test gains takes the place of one that it loses.
		old, now = pairBest(old, now, func(a, b assertion) float64 { return 0.01 + wordsOf(a.text).likeness(wordsOf(b.text)) }, nil)
		lost = append(lost, old...)
		gained = append(gained, now...)
	}
	gone := sync.OnceValue(func() removedCode { return findRemovedCode(edits, tests) })
	for _, e := range edits {
		findings = append(findings, hiddenTests(e, tests)...)
		findings = append(findings, gatedTests(e)...)
		for _, t := range tests.in[e.now] {
			switch {
			case t.was == nil:
				gained = append(gained, readAssertions(e.now, t.opening, t.end, t)...)
			case t.was.body != t.body:
				old := readAssertions(t.was.version, t.was.opening, t.was.end, t)
				if t.hasCases() && !t.was.hasCases() {
					old = distinct(old)
				}
				compare(old, readAssertions(e.now, t.opening, t.end, t))
				if returnsAtOnce().MatchString(t.body) && !returnsAtOnce().MatchString(t.was.body) {
					findings = append(findings, weakened(ruleTestSkipped, e, t.line(), t.String()+" returns before it tests anything", "", "return"))
				}
			}
		}
		helpers := &test{edit: e, version: e.now, was: &test{edit: e, version: e.old}}
		old := helperAssertions(e.old, tests.in[e.old], helpers)
		// A helper goes with the last test that used it.
		if e.now.Path == "" || slices.ContainsFunc(tests.in[e.old], func(t *test) bool { return t.is == nil }) {
			old = nil
		}
		compare(old, helperAssertions(e.now, tests.in[e.now], helpers))
	}

	lost, gained = pairOff(lost, gained, assertion.key, nil)
	lost, _ = pairBest(lost, gained, splitOff, nil)
	lost = slices.DeleteFunc(lost, func(a assertion) bool { return isAmong(a, gained) || gone().isUsedBy(a.context) })
	findings = append(findings, lostAssertions(lost)...)

	written := sync.OnceValue(func() wordSet { return wordsWritten(edits) })
	// What a test leaves behind when it is only renamed out of its runner's sight is no helper.
	gained = slices.DeleteFunc(gained, func(a assertion) bool { return a.test.name == "" })
	removed := slices.DeleteFunc(slices.Clone(tests.removed), func(t *test) bool { return isMergedInto(t, gained, written) })
	if len(removed) > 0 {
		removed = gone().without(removed)
	}
	return append(findings, removedTests(removed, tests)...)
}

// hasCases reports whether a test runs once for each row of a table.
func (t *test) hasCases() bool { return runsCases().Match(t.version.code()[t.start:t.end]) }

// distinct keeps one of each group of assertions that a table could fold into one.
func distinct(assertions []assertion) []assertion {
	var kept []assertion
	for _, a := range assertions {
		if !isAmong(a, kept) {
			kept = append(kept, a)
		}
	}
	return kept
}

// splitOff scores an assertion of a new test that stands where a part of an old test stood.
func splitOff(old, now assertion) float64 {
	was := old.test.was
	e := was.edit
	if now.test.was != nil || now.test.edit != e || was.name == "" {
		return 0
	}
	from := e.lineFor(was.line())
	_, to := e.lineMap().Carry(e.old.lineAt(was.end - 1))
	if now.test.line() < from || now.test.line() > to {
		return 0
	}
	return 0.01 + wordsOf(old.text).likeness(wordsOf(now.text))
}

// isAmong reports whether an assertion has its like in a list, as when several move into one helper.
func isAmong(a assertion, others []assertion) bool {
	words := wordsOf(a.text)
	return slices.ContainsFunc(others, func(other assertion) bool { return words.likeness(wordsOf(other.text)) >= 0.8 })
}

// wordsWritten returns the words of the lines that the change writes in tests, comments aside.
func wordsWritten(edits []*edit) wordSet {
	words := wordSet{}
	for _, e := range edits {
		if !holdsTests(e.now) {
			continue
		}
		lines := text.Lines(e.now.blank(lexer.Comment))
		for _, hunk := range e.lineMap() {
			words.add(strings.Join(lines[hunk.NewStart-1:hunk.NewStart-1+hunk.NewLines], "\n"))
		}
	}
	return words
}

// isMergedInto reports whether a removed test lives on in others, as a row of a table or in parts.
func isMergedInto(t *test, gained []assertion, written func() wordSet) bool {
	if len(gained) == 0 {
		return false
	}
	own := readAssertions(t.version, t.opening, t.end, t)
	left, _ := pairOff(own, gained, assertion.key, nil)
	return len(own) > 0 && len(left) == 0 || t.words().shareIn(written()) >= 0.85
}

func lostAssertions(lost []assertion) []finding.Finding {
	var findings []finding.Finding
	for len(lost) > 0 {
		t := lost[0].test
		var texts []string
		for len(texts) < len(lost) && lost[len(texts)].test == t {
			texts = append(texts, lost[len(texts)].text)
		}
		line := t.line()
		if t.was.edit == t.edit {
			line = t.edit.lineFor(t.edit.old.lineAt(lost[0].offset))
		}
		title := fmt.Sprintf("%s lost %s", t, text.Count(len(texts), "assertion"))
		findings = append(findings, weakened(ruleAssertionRemoved, t.edit, line, title, strings.Join(texts, "; "), ""))
		lost = lost[len(texts):]
	}
	return findings
}

// removedTests makes one finding of the tests that stood together.
func removedTests(removed []*test, tests *pairedTests) []finding.Finding {
	var findings []finding.Finding
	for len(removed) > 0 {
		first := removed[0]
		e := first.edit
		following := tests.in[e.old][slices.Index(tests.in[e.old], first):]
		wholeFile := !holdsTests(e.now)
		var names []string
		for i, t := range removed {
			if t.edit != e || !wholeFile && t != following[i] {
				break
			}
			names = append(names, t.name)
		}
		removed = removed[len(names):]

		title := first.String() + " was"
		before := string(first.version.content[first.opening:first.end])
		if len(names) > 1 {
			title = text.Count(len(names), "test") + " were"
			before = strings.Join(names, "; ")
		}
		if first.isCommentedOut() {
			title += " commented out"
		} else {
			title += " removed"
		}
		findings = append(findings, weakened(ruleTestRemoved, e, e.lineFor(first.line()), title, before, ""))
	}
	return findings
}

func (t *test) isCommentedOut() bool {
	now := t.edit.now
	for at := range occurrences(now.content, t.name) {
		if lexer.KindAt(now.spans(), at) == lexer.Comment {
			return true
		}
	}
	return false
}

// stem is the name that a file shares with its test: "cart" for cart.ts, cart.spec.ts and test_cart.py.
func stem(file string) string {
	name, _, _ := strings.Cut(strings.ToLower(path.Base(file)), ".")
	return strings.TrimSuffix(strings.TrimPrefix(name, "test_"), "_test")
}
