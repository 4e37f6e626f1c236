package fix

import (
	"strings"

	"github.com/gatepost/gatepost/pkg/change"
)

// mergeBeside makes a fix in a text whose own edits may adjoin the fixed lines, which git takes for a
// conflict. It refuses if they share a line, or if lines that the user wrote would be left with an
// indentation or a line ending that their neighbours no longer have.
func mergeBeside(fix rewriting, current []byte) (merged []byte, ok bool) {
	if usesCRLF(fix.before) != usesCRLF(fix.after) {
		return nil, false
	}
	before, lines := linesOf(fix.before), linesOf(current)
	hunks := change.MapLines(before, lines)
	pieces := align(before, linesOf(fix.after))
	for i, p := range pieces {
		shift := 0
		for _, h := range hunks {
			from, to := h.OldStart-1, h.OldStart-1+h.OldLines
			overlaps := from < p.to && p.from < to || from == p.from && to == p.to
			adjoins := to == p.from || from == p.to
			if overlaps || adjoins && p.reindents(before) {
				return nil, false
			}
			if to <= p.from {
				shift += h.NewLines - h.OldLines
			}
		}
		pieces[i] = piece{p.from + shift, p.to + shift, p.lines}
	}
	return applyPieces(lines, pieces), true
}

// reindents reports whether the piece starts at another depth than the lines that it replaces.
func (p piece) reindents(before []string) bool {
	if p.from == p.to || len(p.lines) == 0 {
		return false
	}
	return indentation(before[p.from]) != indentation(p.lines[0])
}

func indentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
