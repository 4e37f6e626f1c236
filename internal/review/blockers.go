package review

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
)

// Blocker is an open, blocking finding whose code is not known to have changed since the last round.
type Blocker struct {
	Fingerprint string `json:"fingerprint"`
	File        string `json:"file"`
	Title       string `json:"title"`
	Edits       Edits  `json:"edits"`
}

// Edits says where a finding's file was edited since the last round.
type Edits string

const (
	editedNearby    Edits = "nearby"
	editedElsewhere Edits = "elsewhere"
	notEdited       Edits = "none"
	// editsUnknown is for a finding in uncommitted work, or in a commit that is gone.
	editsUnknown Edits = "unknown"
)

const (
	// nearbyLines is how close an edit must be to count as one of a finding's code.
	nearbyLines = 3
	// minEvidenceWords is the least that can say what prevents a fault.
	minEvidenceWords = 3
)

func (m fileMappings) editsOf(row *ledger.Row) Edits {
	mapping, known := m[row.Head][row.File]
	isNearby := func(h change.Hunk) bool {
		return h.OldStart <= max(row.Line, row.EndLine)+nearbyLines && h.OldStart+h.OldLines > row.Line-nearbyLines
	}
	switch {
	case !known:
		return editsUnknown
	case len(mapping.lines) == 0:
		return notEdited
	case row.Line == 0 || slices.ContainsFunc(mapping.lines, isNearby):
		return editedNearby
	}
	return editedElsewhere
}

// questionResolutions keeps a blocker open if it is called resolved without real evidence, and
// notes each such answer either way.
func (p *Plan) questionResolutions(outcome *check.Outcome) {
	for i := range outcome.Dispositions {
		d := &outcome.Dispositions[i]
		at := slices.IndexFunc(p.Blockers, func(b Blocker) bool { return b.Fingerprint == d.Fingerprint })
		if at < 0 || d.Status != finding.Resolved {
			continue
		}
		blocker := p.Blockers[at]
		named := fmt.Sprintf("%s (%s: %s)", blocker.Fingerprint, blocker.File, blocker.Title)
		evidence := text.Clip(d.Evidence, 300)
		switch {
		case !p.isRealEvidence(blocker, d.Evidence):
			d.Status = finding.Open
			outcome.Notes = append(outcome.Notes, fmt.Sprintf("%s stays open: the reviewer calls it resolved, but %q does not say which code prevents it, and how", named, evidence))
		case blocker.Edits != editsUnknown:
			outcome.Notes = append(outcome.Notes, fmt.Sprintf("the reviewer closed the blocking finding %s though its code did not change: %s", named, evidence))
		}
	}
}

// isRealEvidence wants a sentence. If the finding's whole file is as it was, that must also cite a place.
func (p *Plan) isRealEvidence(blocker Blocker, evidence string) bool {
	if len(strings.Fields(evidence)) < minEvidenceWords {
		return false
	}
	if blocker.Edits != notEdited {
		return true
	}
	cited := pathLike().FindAllString(evidence, -1)
	citesOwnFile := len(cited) == 0 && lineNumber().MatchString(evidence) || strings.Contains(evidence, path.Base(blocker.File))
	return citesOwnFile || slices.ContainsFunc(cited, p.knowsFile)
}

var (
	pathLike   = lazy.Regexp(`[\pL\d_@./-]+[./][\pL\d_]+`)
	lineNumber = lazy.Regexp(`(?i)\blines? \d`)
)

// knowsFile reports whether a name is that of a file in this round's diff, or a path in the checkout.
func (p *Plan) knowsFile(name string) bool {
	for _, job := range p.Jobs {
		for _, hunk := range job.Hunks {
			if strings.HasSuffix("/"+hunk.File, "/"+name) {
				return true
			}
		}
	}
	_, err := os.Lstat(filepath.Join(p.folder.Root, name))
	return err == nil && filepath.IsLocal(name)
}
