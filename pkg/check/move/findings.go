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
		d.File, d.Title = f.Path, "Lost in a move: there is no "+f.NewPath
	}
	return d
}

// defects turns one move's faults into findings. The last by path says what to do about them all.
func defects(faults []moves.Fault, restore string) []finding.Finding {
	findings := make([]finding.Finding, len(faults))
	at := 0
	for i, f := range faults {
		if findings[i] = defect(f); findings[i].File >= findings[at].File {
			at = i
		}
	}
	last := &findings[at]
	last.Body = fmt.Sprintf("If this is intended, say so in the commit message with a trailer such as `%s: %s`.", trailerKey, faults[at].Inside)
	if restore != "" {
		last.Hint = "to restore the files, from the top of the repository: " + restore
	}
	return findings
}

func advisory(m moves.Found, faults []moves.Fault) finding.Finding {
	counts := map[moves.Kind]int{}
	var lines, tally []string
	for _, f := range faults {
		if counts[f.Kind]++; len(lines) < maxListed {
			lines = append(lines, text.Printable(f.String()))
		}
	}
	if more := len(faults) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more; `gatepost move` with the two folders lists them all", more))
	}
	for _, kind := range []moves.Kind{moves.Modified, moves.Mode, moves.Missing, moves.Ignored, moves.Extra, moves.CaseClash} {
		if counts[kind] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[kind], kind))
		}
	}
	title := fmt.Sprintf("%s moved from %s", text.Count(m.Files, "file"), m.Old)
	if len(tally) > 0 {
		title += ": " + strings.Join(tally, ", ")
	}
	return finding.Finding{
		Rule: "edited", Kind: finding.Advisory, Severity: finding.Minor,
		File: m.New, Subject: m.Old, Title: title, Body: strings.Join(lines, "\n"),
	}
}

func excused(f finding.Finding, reason string) finding.Finding {
	f.Status, f.Reason = finding.Suppressed, reason
	return f
}
