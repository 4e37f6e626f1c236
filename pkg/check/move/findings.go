package move

import (
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/treegate/moves"
	"github.com/gatepost/gatepost/pkg/finding"
)

// maxListed is how many files an advisory names.
const maxListed = 200

func defect(f moves.Fault) finding.Finding {
	d := finding.Finding{Rule: string(f.Kind), File: f.NewPath, Subject: f.Path}
	switch f.Kind {
	case moves.Modified:
		d.Title = "Changed in the move from " + f.Path
	case moves.Mode:
		d.Title = fmt.Sprintf("Mode went from %o to %o in the move from %s", f.Was.Mode, f.Now.Mode, f.Path)
	case moves.Extra:
		d.Title = "Gained in a move: there was no " + f.Path
	case moves.Ignored:
		d.Title = "Ignored by git since the move from " + f.Path + ": `git add --force` it"
	case moves.CaseClash:
		d.Title = "Clashes in letter case with " + f.Path
	default:
		d.File = f.Path
		d.Title = "Lost in a move: there is no " + f.NewPath
	}
	return d
}

// defects turns one move's faults into findings. The last by path says what to do about them all.
func defects(faults []moves.Fault, restore string) []finding.Finding {
	findings := make([]finding.Finding, len(faults))
	lastAt := 0
	for i, f := range faults {
		findings[i] = defect(f)
		if findings[i].File >= findings[lastAt].File {
			lastAt = i
		}
	}
	last := &findings[lastAt]
	last.Body = fmt.Sprintf("If this is intended, say so in the commit message with a trailer such as `%s: %s`.", trailerKey, faults[lastAt].Inside)
	if restore != "" {
		last.Hint = "to restore the files: " + restore
	}
	return findings
}

// advisory sums up a move's faults in one finding that does not block.
func advisory(m moves.Found, faults []moves.Fault) finding.Finding {
	title := fmt.Sprintf("%s moved from %s", text.Count(m.Files, "file"), m.Old)
	counts := countByKind(faults)
	if len(counts) > 0 {
		title += ": " + strings.Join(counts, ", ")
	}
	return finding.Finding{
		Rule: "edited", Kind: finding.Advisory, Severity: finding.Minor,
		File: m.New, Subject: m.Old, Title: title, Body: listFaults(faults),
	}
}

// countByKind returns phrases such as "2 modified".
func countByKind(faults []moves.Fault) []string {
	counts := map[moves.Kind]int{}
	for _, f := range faults {
		counts[f.Kind]++
	}
	var phrases []string
	for _, kind := range []moves.Kind{moves.Modified, moves.Mode, moves.Missing, moves.Ignored, moves.Extra, moves.CaseClash} {
		if counts[kind] > 0 {
			phrases = append(phrases, fmt.Sprintf("%d %s", counts[kind], kind))
		}
	}
	return phrases
}

func listFaults(faults []moves.Fault) string {
	var lines []string
	for _, f := range faults[:min(len(faults), maxListed)] {
		lines = append(lines, text.Printable(f.String()))
	}
	if len(faults) > maxListed {
		lines = append(lines, fmt.Sprintf("and %d more; `gatepost move` with the two folders lists them all", len(faults)-maxListed))
	}
	return strings.Join(lines, "\n")
}

func excused(f finding.Finding, reason string) finding.Finding {
	f.Status = finding.Suppressed
	f.Reason = reason
	return f
}
