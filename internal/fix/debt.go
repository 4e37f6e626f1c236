package fix

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/pkg/change"
)

// formatChangedLines makes those of a formatter's edits that concern changed lines and no old debt.
// Each of bases is what the formatter does to an earlier version of the file.
func formatChangedLines(head rewriting, bases []rewriting) []byte {
	lines := linesOf(head.before)
	pieces := align(lines, linesOf(head.after))
	for _, base := range bases {
		ages := agesOf(lines, base)
		pieces = slices.DeleteFunc(pieces, func(p piece) bool { return !p.isNew(ages) })
	}
	// Changed lines must not be the only ones to lose their carriage returns.
	hadCRLF := slices.ContainsFunc(bases, func(base rewriting) bool { return usesCRLF(base.before) })
	if hadCRLF && usesCRLF(head.before) {
		for i, p := range pieces {
			pieces[i].lines = linesOf(withCRLF([]byte(strings.Join(p.lines, ""))))
		}
	}
	return applyPieces(lines, pieces)
}

// age says how a line of the head stands to a base.
type age int

const (
	changed age = iota
	oldAndClean
	oldDebt
)

func agesOf(lines []string, base rewriting) []age {
	before := linesOf(base.before)
	// Line endings are all or nothing, so they make no single line a debt.
	isDebt := make([]bool, len(before))
	for _, p := range align(linesOf(withLF(base.before)), linesOf(withLF(base.after))) {
		for i := p.from; i < p.to; i++ {
			isDebt[i] = true
		}
	}
	ages := make([]age, len(lines))
	eachKept(change.MapLines(before, lines), len(before), func(old, now int) {
		ages[now] = oldAndClean
		if isDebt[old] {
			ages[now] = oldDebt
		}
	})
	return ages
}

// isNew reports whether the piece rewrites a changed line, or inserts beside one, and holds no old debt.
func (p piece) isNew(ages []age) bool {
	if p.from == p.to {
		return slices.Contains(ages[max(p.from-1, 0):min(p.to+1, len(ages))], changed)
	}
	own := ages[p.from:p.to]
	return slices.Contains(own, changed) && !slices.Contains(own, oldDebt)
}

// reachesBeyond reports whether a fix alters, or inserts beside, a line that an earlier version has too.
func (r rewriting) reachesBeyond(earlier []byte) bool {
	lines := linesOf(r.before)
	ages := agesOf(lines, rewriting{earlier, earlier})
	return slices.ContainsFunc(align(lines, linesOf(r.after)), func(p piece) bool {
		return p.from == p.to || slices.Contains(ages[p.from:p.to], oldAndClean)
	})
}

// withoutOldFixes makes a linter's edits, but for those that it also makes in an earlier version and
// those under an allow comment. It reports false if the rest may need them.
func withoutOldFixes(head rewriting, bases []rewriting) (fixed []byte, standsAlone bool) {
	lines := linesOf(head.before)
	kept := align(lines, linesOf(head.after))
	var dropped []piece
	drop := func(isOld func(piece) bool) {
		kept = slices.DeleteFunc(kept, func(p piece) bool {
			if !isOld(p) {
				return false
			}
			dropped = append(dropped, p)
			return true
		})
	}
	for _, base := range bases {
		before := linesOf(base.before)
		oldFixes := map[[2]string]bool{}
		for _, p := range align(before, linesOf(base.after)) {
			oldFixes[p.sides(before)] = true
		}
		ages := agesOf(lines, base)
		drop(func(p piece) bool { return oldFixes[p.sides(lines)] && !slices.Contains(ages[p.from:p.to], changed) })
	}
	drop(func(p piece) bool {
		return strings.Contains(strings.Join(lines[max(p.from-1, 0):p.to], ""), "gatepost:allow")
	})
	fixed = applyPieces(lines, kept)
	return fixed, !needsImport(lines, kept, dropped) && !head.isHalfMoved(fixed)
}

// sides returns the text that a piece replaces, and the text that it puts there.
func (p piece) sides(lines []string) [2]string {
	return [2]string{strings.Join(lines[p.from:p.to], ""), strings.Join(p.lines, "")}
}

// gains lists the words that a piece brings in.
func (p piece) gains(lines []string) []string {
	sides := p.sides(lines)
	had := wordsOf(sides[0])
	return slices.DeleteFunc(wordsOf(sides[1]), func(word string) bool { return slices.Contains(had, word) })
}

var importWord = lazy.Regexp(`\b(import|require|use|include)\b`)

// needsImport reports whether a kept piece uses a name that a dropped one would have declared.
func needsImport(lines []string, kept, dropped []piece) bool {
	var declared []string
	for _, p := range dropped {
		if p.from == p.to || importWord().MatchString(p.sides(lines)[1]) {
			declared = append(declared, p.gains(lines)...)
		}
	}
	return slices.ContainsFunc(kept, func(p piece) bool {
		return slices.ContainsFunc(p.gains(lines), func(word string) bool { return slices.Contains(declared, word) })
	})
}

// isHalfMoved reports whether a text with some of the edits has a line of code more often than either side
// does. A tool that sorts imports would merge the copies, and so hide that only half of a move was made.
func (r rewriting) isHalfMoved(partial []byte) bool {
	count := func(content []byte) map[string]int {
		counts := map[string]int{}
		for line := range bytes.Lines(content) {
			counts[strings.Join(wordsOf(string(line)), " ")]++
		}
		return counts
	}
	before, after := count(r.before), count(r.after)
	for line, n := range count(partial) {
		if line != "" && before[line] == after[line] && n > before[line] {
			return true
		}
	}
	return false
}
