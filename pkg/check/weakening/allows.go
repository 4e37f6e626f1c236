package weakening

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/bans"
	"github.com/gatepost/gatepost/pkg/finding"
)

const allowWord = "gatepost:allow"

// workingAllows reports the new allows that a ban obeys outside a comment: in prose, in data or in a
// string. There the words alone prove nothing, so the bans are asked, for the files that hold them.
func workingAllows(ctx context.Context, pass *check.Pass, edits []*edit, known []finding.Finding) ([]finding.Finding, error) {
	files, err := filesWithAllows(ctx, pass, edits)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	narrowed := check.Pass{Change: pass.Change, Config: pass.Config, Paths: files}
	var found []finding.Finding
	for _, f := range NewlyAllowed(ctx, narrowed, bans.WithoutSyntax(nil), known) {
		allow := allowWord + " " + f.Rule
		found = append(found, weakenedAt(ruleSuppression, f.File, f.Line, "a suppression was added: "+allow, "", allow))
	}
	return found, nil
}

// filesWithAllows reads only the changed files that are not among the edits.
func filesWithAllows(ctx context.Context, pass *check.Pass, edits []*edit) ([]string, error) {
	var files []string
	read := map[string]bool{}
	for _, e := range edits {
		read[e.now.Path] = true
		if bytes.Contains(e.now.content, []byte(allowWord)) {
			files = append(files, e.now.Path)
		}
	}
	var others []change.Entry
	for _, f := range pass.Change.Files {
		if f.New.Mode.IsFile() && !read[f.New.Path] && pass.Selects(f.New.Path) {
			others = append(others, f.New)
		}
	}
	// Files are read in parallel, so each has a slot of its own.
	holds := make([]bool, len(others))
	err := pass.Change.Head.Read(ctx, others, func(i int, c change.Content) error {
		holds[i] = bytes.Contains(text.Decode(c.Data), []byte(allowWord))
		return nil
	})
	for i, file := range others {
		if holds[i] {
			files = append(files, file.Path)
		}
	}
	return files, err
}

// NewlyAllowed runs a check and returns those of its findings that a newly written allow lets through,
// except where one of the known weakenings already stands.
func NewlyAllowed(ctx context.Context, pass check.Pass, c check.Check, known []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(check.Run(ctx, pass, []check.Check{c}).Suppressed, func(f finding.Finding) bool {
		isKnown := func(k finding.Finding) bool { return k.File == f.File && (k.Line == f.Line || k.Line == f.Line-1) }
		if f.Status != finding.Allowed || slices.ContainsFunc(known, isKnown) {
			return true
		}
		hadAllow := func(parent *change.Change) bool { return addedAllows(ctx, parent, f) == 0 }
		return hadAllow(pass.Change) || slices.ContainsFunc(pass.Change.OtherParents, hadAllow)
	})
}

// addedAllows returns how many allows of a finding's rule a change adds to its file.
func addedAllows(ctx context.Context, c *change.Change, f finding.Finding) int {
	at := slices.IndexFunc(c.Files, func(file change.File) bool { return file.New.Path == f.File })
	if at < 0 {
		return 0
	}
	count := func(s *change.Snapshot, path string) int {
		lines, _ := s.ReadLines(ctx, []string{path})
		isOther := func(line string) bool {
			_, rest, isAllow := strings.Cut(strings.ToLower(line), allowWord)
			return !isAllow || !strings.Contains(rest, strings.ToLower(f.Rule))
		}
		return len(slices.DeleteFunc(lines[path], isOther))
	}
	return max(count(c.Head, f.File)-count(c.Base, c.Files[at].Old.Path), 0)
}
