package check

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/pkg/finding"
)

// ConflictRule is the rule of a finding about an unresolved merge conflict. While one blocks, the
// other checks say nothing of its file, since all that they could say follows from the markers.
const ConflictRule = "conflict-markers"

// quietAboutConflicts takes out of each run what it says of files with a conflict. A run that loses
// anything is partial, so it resolves no thread.
func quietAboutConflicts(ctx context.Context, pass Pass, checks []Check, runs []run) {
	conflicted := map[string]bool{}
	reportsConflicts := make([]bool, len(runs))
	for i := range runs {
		for j := range runs[i].Head {
			f := &runs[i].Head[j]
			if f.Rule == ConflictRule && f.Blocks(pass.Config.FailOn) {
				conflicted[f.File] = true
				reportsConflicts[i] = true
			}
		}
	}
	for i, c := range checks {
		r := &runs[i]
		switch {
		case len(conflicted) == 0:
			r.blameConflicts(ctx, &pass)
		case !reportsConflicts[i] && c.Format == "":
			r.leaveOut(ctx, pass, c, conflicted)
		}
	}
}

func (r *run) leaveOut(ctx context.Context, pass Pass, c Check, conflicted map[string]bool) {
	var globs []string
	stumbled := func() bool {
		for file := range conflicted {
			if r.err != nil && strings.Contains(r.err.Error(), path.Base(file)) {
				return true
			}
		}
		return false
	}
	// An error may be about other files too, and only a run without these tells.
	if stumbled() && !c.Untuned {
		for file := range conflicted {
			globs = append(globs, glob.Quote(file))
		}
		*r = runOnAllParents(ctx, pass.excluding(globs), c)
	}
	if stumbled() {
		r.err = nil
		r.Notes = nil
		r.Skipped = "it waits for the conflict to be resolved"
	}
	inConflicted := func(f finding.Finding) bool { return conflicted[f.File] && !f.Secret }
	r.Head = slices.DeleteFunc(r.Head, inConflicted)
	r.Suppressed = slices.DeleteFunc(r.Suppressed, inConflicted)
	r.Partial = true
}

// blameConflicts names the cause where a check could not read a conflict that nothing else stops,
// as when it runs alone. The check's own advice would be to exclude the file.
func (r *run) blameConflicts(ctx context.Context, pass *Pass) {
	if r.err == nil {
		return
	}
	message := r.err.Error()
	if !strings.Contains(message, "`exclude`") {
		return
	}
	var conflicted []string
	for _, f := range pass.Change.Files {
		if !f.New.Mode.IsFile() || !strings.Contains(message, f.New.Path) {
			continue
		}
		data, _ := pass.Change.Head.ReadFile(ctx, f.New.Path)
		if hasConflict(text.Decode(data)) {
			conflicted = append(conflicted, f.New.Path)
		}
	}
	if len(conflicted) > 0 {
		r.err = fmt.Errorf("resolve the merge conflict in %s first", text.List(conflicted, 10))
	}
}

func hasConflict(content []byte) bool {
	opens := bytes.HasPrefix(content, []byte("<<<<<<< ")) || bytes.Contains(content, []byte("\n<<<<<<< "))
	return opens && bytes.Contains(content, []byte("\n>>>>>>> "))
}
