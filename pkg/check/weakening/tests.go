package weakening

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/lexer"
	"github.com/gatepost/gatepost/internal/text"
)

// test is one test in one version of a file. One without a name stands for the file's helpers.
type test struct {
	edit    *edit
	version *version
	name    string
	// start includes the decorators above it, and opening does not.
	start, opening, end int
	// body is its text from the end of its name, without comments.
	body  string
	words func() wordSet
	// was and is link the two versions of one test.
	was, is *test
}

func (t *test) String() string {
	if t.name == "" {
		return "a helper of the tests"
	}
	return fmt.Sprintf("the test %q", text.Clip(t.name, 100))
}

func (t *test) line() int { return t.version.lineAt(t.opening) }

func dialectOf(v *version) *dialect {
	for i := range dialects {
		if dialects[i].in == v.ecosystem {
			return &dialects[i]
		}
	}
	return nil
}

// holdsTests reports whether a runner would look for tests in a file. Rust keeps them beside the code.
func holdsTests(v *version) bool {
	return dialectOf(v) != nil && (project.IsTest(v.Path) || v.ecosystem == project.Cargo)
}

// matchLines returns the matches of a pattern, in order, on the lines of code[from:to] that hold a word.
func matchLines(code []byte, from, to int, words []string, pattern func() *regexp.Regexp) [][]int {
	var lines [][2]int
	for _, word := range words {
		for at := range occurrences(code[from:to], word) {
			start, end := lineAround(code[:to], from+at)
			// A pattern costs by the byte, so the blanks at both ends are left out.
			start = end - len(bytes.TrimLeft(code[max(start, from):end], " \t"))
			lines = append(lines, [2]int{start, start + len(bytes.TrimRight(code[start:end], " "))})
		}
	}
	slices.SortFunc(lines, func(a, b [2]int) int { return a[0] - b[0] })
	var matches [][]int
	done := 0
	for _, line := range lines {
		start := max(line[0], done)
		if start >= line[1] {
			continue
		}
		done = line[1]
		for _, match := range pattern().FindAllSubmatchIndex(code[start:done], -1) {
			for i := range match {
				match[i] += start
			}
			matches = append(matches, match)
		}
	}
	return matches
}

// readTests returns a file's outermost tests, in order.
func readTests(e *edit, v *version) []*test {
	if !holdsTests(v) {
		return nil
	}
	d := dialectOf(v)
	code := v.code()
	plain := v.blank(lexer.Comment)
	var tests []*test
	done := 0
	for _, match := range matchLines(code, 0, len(code), d.openWords, d.opens) {
		if match[0] < done {
			continue
		}
		t := &test{edit: e, version: v, opening: match[0], start: max(done, decoratorsStart(code, match[0]))}
		t.end = d.end(code, match[1]-1)
		nameEnd := t.readName(match)
		if t.name == "" || t.name == "TestMain" {
			continue
		}
		t.body = string(plain[min(nameEnd, t.end):t.end])
		t.words = sync.OnceValue(func() wordSet { return wordsOf(t.body) })
		tests = append(tests, t)
		done = t.end
	}
	return tests
}

// readName returns where the name ends.
func (t *test) readName(match []int) int {
	v := t.version
	code := v.code()[:t.end]
	switch v.ecosystem {
	case project.NPM:
		start := min(lastCall(code, match[1]-1)+1, len(code))
		end := start
		for end < len(code) && code[end] != ',' && code[end] != ')' {
			end++
		}
		t.name = strings.Trim(squeeze(string(v.content[start:end])), "'\"`")
		return end
	case project.Cargo:
		function := rustFunction().FindSubmatchIndex(code[match[0]:])
		if function == nil {
			return t.end
		}
		t.name = string(code[match[0]+function[2] : match[0]+function[3]])
		return match[0] + function[3]
	default:
		t.name = string(v.content[match[2]:match[3]])
		return match[3]
	}
}

// lastCall returns the bracket that opens the last call of a chain such as it.each([1])("name", …).
func lastCall(code []byte, from int) int {
	if code[from] == '`' {
		from += 1 + bytes.IndexByte(code[from+1:], '`') + 1
	}
	for {
		next := closing(code, from)
		if next >= len(code) || code[next] != '(' {
			return from
		}
		from = next
	}
}

func callEnd(code []byte, from int) int { return closing(code, lastCall(code, from)) }

func blockEnd(code []byte, from int) int {
	for i := from; i < len(code); i++ {
		switch code[i] {
		case '(':
			i = closing(code, i) - 1
		case '{':
			return closing(code, i)
		}
	}
	return len(code)
}

// indentedEnd finds the first statement that is indented no deeper than the line at an offset.
func indentedEnd(code []byte, from int) int {
	indent := func(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " \t")) }
	start, _ := lineAround(code, from)
	depth := indent(code[start:])
	for i := from; i < len(code); i++ {
		switch code[i] {
		case '(', '[', '{':
			i = closing(code, i) - 1
		case '\n':
			next := code[i+1:]
			n := indent(next)
			// A quote at the margin closes a long string.
			if n <= depth && n < len(next) && !strings.ContainsRune("\n\"'", rune(next[n])) {
				return i
			}
		}
	}
	return len(code)
}

// decoratorsStart walks up from a test's first line over Python's decorators and Rust's attributes.
func decoratorsStart(code []byte, opening int) int {
	start, _ := lineAround(code, opening)
	found := start
	depth := 0
	for start > 0 {
		above, _ := lineAround(code, start-1)
		line := bytes.TrimSpace(code[above:start])
		start = above
		depth += bytes.Count(line, []byte(")")) - bytes.Count(line, []byte("("))
		switch {
		case depth > 0:
		case bytes.HasPrefix(line, []byte("@")) || bytes.HasPrefix(line, []byte("#[")):
			found = start
		default:
			return found
		}
	}
	return found
}

func testAt(tests []*test, offset int) *test {
	i := sort.Search(len(tests), func(i int) bool { return tests[i].end > offset })
	if i < len(tests) && tests[i].start <= offset {
		return tests[i]
	}
	return nil
}

// pairedTests are the tests of the changed files. Those that exist on both sides are linked.
type pairedTests struct {
	in map[*version][]*test
	// removed are the base's tests that have no successor, and added the head's that have no forerunner.
	removed, added []*test
}

// pairTests links by the strongest evidence first, so a test may move, or change its name or its body.
func pairTests(edits []*edit) *pairedTests {
	p := &pairedTests{in: map[*version][]*test{}}
	var old, now []*test
	for _, e := range edits {
		p.in[e.old] = readTests(e, e.old)
		p.in[e.now] = readTests(e, e.now)
		old = append(old, p.in[e.old]...)
		now = append(now, p.in[e.now]...)
	}
	link := func(old, now *test) {
		old.is = now
		now.was = old
	}
	for _, key := range []func(*test) string{
		func(t *test) string { return t.edit.path() + "\n" + t.name + "\n" + t.body },
		func(t *test) string { return t.name + "\n" + squeeze(t.body) },
		func(t *test) string { return t.edit.path() + "\n" + t.name },
		func(t *test) string { return squeeze(t.body) },
		func(t *test) string { return t.name },
	} {
		old, now = pairOff(old, now, key, link)
	}
	p.removed, p.added = pairBest(old, now, sameTest, link)
	return p
}

// sameTest scores how surely a test of the head is an old one under another name.
func sameTest(old, now *test) float64 {
	likeness := old.words().likeness(now.words())
	rewrittenInPlace := old.edit == now.edit && old.edit.replaces(old.line(), now.line())
	if likeness >= 0.75 || rewrittenInPlace && likeness >= 0.5 {
		return likeness
	}
	return 0
}
