package pullrequest

import (
	"cmp"
	"context"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
)

// maxComparisons bounds the earlier heads whose diff to the present one a run asks for.
const maxComparisons = 3

// pushDiff is the diff from an earlier head to the present one.
type pushDiff struct {
	byOldPath map[string]github.File
	complete  bool
}

// carry follows rows to head through GitHub's comparison, which a publisher without a checkout
// has too. After a force push there is none, and the matcher goes by the surrounding code.
func (r *reader) carry(ctx context.Context, head string) ledger.Carry {
	return func(row *ledger.Row) (finding.Place, bool) {
		if row.Closure != nil || row.File == "" {
			return finding.Place{}, false
		}
		diff, asked := r.diffs[row.Head]
		if !asked && len(r.diffs) < maxComparisons && IsCommit(row.Head) {
			diff = r.compare(ctx, row.Head, head)
			r.diffs[row.Head] = diff
		}
		if diff == nil {
			return finding.Place{}, false
		}
		return diff.follow(row.File, row.Line)
	}
}

// compare returns nil if GitHub has no diff that leads from one commit to the other.
func (r *reader) compare(ctx context.Context, from, to string) *pushDiff {
	comparison, err := r.client.Compare(ctx, from, to)
	if err != nil || !comparison.FastForward {
		return nil
	}
	diff := &pushDiff{byOldPath: map[string]github.File{}, complete: comparison.AllFiles}
	for _, f := range comparison.Files {
		oldPath := cmp.Or(f.PreviousPath, f.Path)
		// A new file may have taken the name of a renamed one.
		if diff.byOldPath[oldPath].PreviousPath == "" {
			diff.byOldPath[oldPath] = f
		}
	}
	return diff
}

func (d *pushDiff) follow(file string, line int) (finding.Place, bool) {
	changed, listed := d.byOldPath[file]
	if !listed {
		return finding.Place{File: file, From: line, To: line}, d.complete
	}
	place := finding.Place{File: changed.Path}
	patchLeftOut := changed.Altered && changed.Patch.Empty()
	if line > 0 && !patchLeftOut {
		place.From, place.To = changed.Patch.Carry(line)
	}
	return place, true
}

func (r *reader) readPatches(ctx context.Context) error {
	files, err := r.client.Files(ctx, r.number)
	if err != nil {
		return err
	}
	r.patches = map[string]github.Patch{}
	for _, f := range files {
		r.patches[f.Path] = f.Patch
	}
	return nil
}
