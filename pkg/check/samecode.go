package check

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/text/code"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// versions is a file of the base and one of the head, compared token by token, so that layout makes
// no difference.
type versions struct {
	base, head side
	// back leads from the head's tokens to the base's. It counts them from 1.
	back change.LineMap
	// equalRuns holds the stretch of the head's tokens last found equal to the base's, for each distance.
	equalRuns map[int]stretch
}

type side struct {
	lines  []string
	tokens []code.Token
}

// stretch is the tokens from one index up to another.
type stretch struct{ from, to int }

func compareVersions(base, head []string) *versions {
	v := &versions{base: side{lines: base}, head: side{lines: head}, equalRuns: map[int]stretch{}}
	if isUTF8(base) != isUTF8(head) {
		base, head = mapLines(base, code.ASCII), mapLines(head, code.ASCII)
	}
	v.base.tokens = code.Tokens(base)
	v.head.tokens = code.Tokens(head)
	v.back = change.MapLines(code.Texts(v.head.tokens), code.Texts(v.base.tokens))
	return v
}

func isUTF8(lines []string) bool {
	return !slices.ContainsFunc(lines, func(line string) bool { return !utf8.ValidString(line) })
}

func mapLines(lines []string, convert func(string) string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = convert(line)
	}
	return out
}

// at is the token that a finding points at.
func (s side) at(f *finding.Finding) int { return code.Search(s.tokens, f.Line, f.Column) }

// extent is the tokens on a finding's lines.
func (s side) extent(f *finding.Finding) stretch {
	return stretch{code.Search(s.tokens, f.Line, 0), code.Search(s.tokens, f.LastLine()+1, 0)}
}

// quotesLine reports whether a finding's subject is its line, as a ban's is.
func (s side) quotesLine(f *finding.Finding) bool {
	return strings.TrimSpace(f.Subject) == strings.TrimSpace(s.lines[f.Line-1])
}

// shift returns what to add to the index of the first token on now's line to get its index in the
// base. It is false if the base lacks that token.
func (v *versions) shift(now *finding.Finding) (int, bool) {
	extent := v.head.extent(now)
	from, to := v.back.Carry(extent.from + 1)
	return from - 1 - extent.from, extent.from < extent.to && from > 0 && from == to
}

// unchanged reports whether the lines of two findings overlap and hold the same code, given that a
// token of the head stands shift places further on in the base.
func (v *versions) unchanged(was, now *finding.Finding, shift int) bool {
	old, extent := v.base.extent(was), v.head.extent(now)
	old = stretch{old.from - shift, old.to - shift}
	if max(old.from, extent.from) >= min(old.to, extent.to) {
		return false
	}
	run := v.equalRun(extent.from, shift)
	return run.from <= min(old.from, extent.from) && max(old.to, extent.to) <= run.to
}

// equalRun returns the longest stretch around a token of the head that the base has too.
func (v *versions) equalRun(at, shift int) stretch {
	run := v.equalRuns[shift]
	if run.from <= at && at < run.to {
		return run
	}
	equal := func(i int) bool {
		inBoth := i >= 0 && i < len(v.head.tokens) && i+shift >= 0 && i+shift < len(v.base.tokens)
		return inBoth && v.head.tokens[i].Text == v.base.tokens[i+shift].Text
	}
	run = stretch{at, at}
	for equal(run.to) {
		run.to++
	}
	for equal(run.from - 1) {
		run.from--
	}
	v.equalRuns[shift] = run
	return run
}

func (v *versions) lineDiffers(was, now *finding.Finding) bool {
	return v.base.lines[was.Line-1] != v.head.lines[now.Line-1]
}

// wordsAround is how many tokens on each side of a finding a message is taken to be about.
const wordsAround = 40

// sameFault reports whether two findings of one rule are one, in any layout and wording.
func (v *versions) sameFault(was, now *finding.Finding, shift int) bool {
	if !v.unchanged(was, now, shift) {
		return false
	}
	if was.Hashes.Subject == now.Hashes.Subject || v.base.quotesLine(was) && v.head.quotesLine(now) {
		return true
	}
	if slices.Equal(subjectTokens(was), subjectTokens(now)) {
		return true
	}
	onlyLayoutChanged := len(v.back) == 0 && len(v.base.lines) != len(v.head.lines)
	around := setting{reformatted: onlyLayoutChanged || v.lineDiffers(was, now)}
	extent, at := v.head.extent(now), v.head.at(now)
	around.words = code.Texts(v.head.tokens[max(extent.from, at-wordsAround):min(extent.to, at+wordsAround)])
	return isRewording(was, now, around)
}

func subjectTokens(f *finding.Finding) []string { return code.Texts(code.Tokens([]string{f.Subject})) }
