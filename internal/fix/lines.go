package fix

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/gatepost/gatepost/pkg/change"
)

// rewriting is a text, and what a tool made of it.
type rewriting struct{ before, after []byte }

// linesOf splits content into lines with their endings.
func linesOf(content []byte) []string { return slices.Collect(strings.Lines(string(content))) }

// piece replaces the lines from..to, counted from 0 and without the last.
type piece struct {
	from, to int
	lines    []string
}

// applyPieces joins lines into a text, with some pieces, in order, in their places.
func applyPieces(lines []string, pieces []piece) []byte {
	var out []string
	next := 0
	for _, p := range pieces {
		out = append(out, lines[next:p.from]...)
		out = append(out, p.lines...)
		next = p.to
	}
	return []byte(strings.Join(append(out, lines[next:]...), ""))
}

// eachKept visits the lines that a diff leaves alone, by their indexes on both sides.
func eachKept(hunks change.LineMap, oldLines int, visit func(old, now int)) {
	old := 0
	now := 0
	for _, h := range append(slices.Clone(hunks), change.Hunk{OldStart: oldLines + 1}) {
		for ; old < h.OldStart-1; old++ {
			visit(old, now)
			now++
		}
		old += h.OldLines
		now += h.NewLines
	}
}

// align cuts a tool's work into the smallest pieces that stand alone. A plain diff would join
// a changed line with the unformatted lines around it.
func align(before, after []string) []piece {
	a, b := skeletons(before), skeletons(after)
	hunks := change.MapLines(a, b)
	var pieces []piece
	eachKept(hunks, len(a), func(old, now int) {
		pieces = append(pieces, piece{old, old + 1, after[now : now+1]})
	})
	for _, h := range hunks {
		i, j := h.OldStart-1, h.NewStart-1
		oldEnd, newEnd := i+h.OldLines, j+h.NewLines
		for i < oldEnd || j < newEnd {
			taken, given := firstReflow(a[i:oldEnd], b[j:newEnd])
			pieces = append(pieces, piece{i, i + taken, after[j : j+given]})
			i += taken
			j += given
		}
	}
	slices.SortStableFunc(pieces, func(p, q piece) int { return p.from + p.to - q.from - q.to })
	return slices.DeleteFunc(pieces, func(p piece) bool { return slices.Equal(before[p.from:p.to], p.lines) })
}

// The skeletons of a line of white space, and of one that has only punctuation which formatters add and drop.
const (
	blank       = " "
	punctuation = ""
)

// skeletons reduces each line to what formatters leave of it.
func skeletons(lines []string) []string {
	reduced := make([]string, len(lines))
	for i, line := range lines {
		reduced[i] = strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || strings.ContainsRune("'\";,()\ufeff", r) {
				return -1
			}
			return unicode.ToLower(r)
		}, line)
		if strings.TrimSpace(line) == "" {
			reduced[i] = blank
		}
	}
	return reduced
}

// firstReflow counts the leading lines of two runs of skeletons that hold the same code, broken
// differently. If there are none such, it goes by unrelated.
func firstReflow(a, b []string) (i, j int) {
	switch {
	case len(a) > 0 && a[0] == blank:
		return 1, 0
	case len(b) > 0 && b[0] == blank:
		return 0, 1
	}
	// Each holds the code that its side has had and the other has not.
	var aAhead, bAhead string
	for i == 0 || j == 0 || aAhead != "" || bAhead != "" {
		switch {
		case aAhead == "" && i < len(a) && (i == 0 || bAhead != ""):
			aAhead = strings.TrimSpace(a[i])
			i++
		case bAhead == "" && j < len(b):
			bAhead = strings.TrimSpace(b[j])
			j++
		default:
			return unrelated(a, b)
		}
		shared := min(len(aAhead), len(bAhead))
		if aAhead[:shared] != bAhead[:shared] {
			return unrelated(a, b)
		}
		aAhead, bAhead = aAhead[shared:], bAhead[shared:]
	}
	for i < len(a) && a[i] == punctuation {
		i++
	}
	for j < len(b) && b[j] == punctuation {
		j++
	}
	return i, j
}

// unrelated takes one line of runs that are only inserted, only deleted or replaced line for line, and
// otherwise takes both whole.
func unrelated(a, b []string) (i, j int) {
	if len(a) == 0 || len(b) == 0 || len(a) == len(b) {
		return min(len(a), 1), min(len(b), 1)
	}
	return len(a), len(b)
}

func usesCRLF(content []byte) bool {
	return 2*bytes.Count(content, []byte("\r\n")) > bytes.Count(content, []byte("\n"))
}

func withLF(content []byte) []byte { return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) }

func withCRLF(content []byte) []byte {
	return bytes.ReplaceAll(withLF(content), []byte("\n"), []byte("\r\n"))
}

// deletesCode reports whether a rewriting drops words without putting as many in their place, and
// without moving them elsewhere.
func (r rewriting) deletesCode() bool {
	lost := map[string]int{}
	for _, word := range wordsOf(string(r.before)) {
		lost[word]++
	}
	for _, word := range wordsOf(string(r.after)) {
		lost[word]--
	}
	before, after := linesOf(r.before), linesOf(r.after)
	return slices.ContainsFunc(change.MapLines(before, after), func(h change.Hunk) bool {
		had := wordsOf(strings.Join(before[h.OldStart-1:][:h.OldLines], ""))
		has := wordsOf(strings.Join(after[h.NewStart-1:][:h.NewLines], ""))
		return len(has) < len(had) && slices.ContainsFunc(had, func(word string) bool { return lost[word] > 0 })
	})
}

func wordsOf(code string) []string {
	return strings.FieldsFunc(code, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$' })
}
