package moves

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/proc"
)

// Diff shows what the move did to each altered, lost or gained file of a report.
func Diff(ctx context.Context, repo *git.Repo, req Request, r *Report) (string, error) {
	faults := slices.DeleteFunc(slices.Clone(r.Findings), func(f Fault) bool { return !f.restorable() && f.Kind != Extra })
	var paths []string
	for _, f := range faults {
		if req.To == Worktree && f.Now.Mode != 0 && f.Now.Mode != git.Folder && f.Now.Mode != git.Submodule {
			paths = append(paths, f.NewPath)
		}
	}
	files, err := repo.DiskEntries(ctx, paths)
	if err != nil || len(faults) == 0 {
		return "", err
	}
	disk := newListing(files)
	var from, to []git.Entry
	prefixes := [2]string{path.Join("a", req.Old) + "/", path.Join("b", req.New) + "/"}
	for _, f := range faults {
		if f.Path == req.Old {
			prefixes = [2]string{path.Dir("a/"+req.Old) + "/", path.Dir("b/"+req.New) + "/"}
		}
		if f.Was.ID != "" {
			from = append(from, git.Entry{Path: f.Inside, Mode: f.Was.Mode, ID: f.Was.ID})
		}
		if disk.has(f.NewPath) {
			f.Now = disk.find(f.NewPath)
		}
		if f.Now.ID != "" {
			to = append(to, git.Entry{Path: f.Inside, Mode: f.Now.Mode, ID: f.Now.ID})
		}
	}
	return repo.Patch(ctx, from, to, prefixes, paths)
}

func (f Fault) restorable() bool { return f.Kind == Modified || f.Kind == Missing || f.Kind == Mode }

// maxNamed is how many files a command names before it looks for a shorter way to say the same.
const maxNamed = 8

// RestoreCommand returns the shell line that, run at the top of the repository, puts the altered
// and lost files back as a commit had them and stages them, or "" if there are none. It leaves the
// spared paths inside the folder as they are.
func (m Move) RestoreCommand(commit string, faults []Fault, spared []string) string {
	var files, exceptions []string
	for _, f := range faults {
		switch {
		case !f.restorable() || f.Was.Mode == git.Submodule:
		case f.Path == m.Old:
			return fmt.Sprintf("git update-index --add --cacheinfo %o %s %s && git checkout-index --force -- %[3]s", f.Was.Mode, f.Was.ID, shellWord(m.New))
		default:
			files = append(files, pathspec("", f.Inside))
		}
	}
	for _, file := range spared {
		exceptions = append(exceptions, pathspec("exclude,", file))
	}
	if len(files) == 0 {
		return ""
	}
	if len(files) > maxNamed && len(exceptions) < len(files) && !m.sinks() {
		files = append([]string{"."}, exceptions...)
	}
	source := fmt.Sprintf("%.12s:%s", commit, m.Old)
	if m.Old == "." {
		source = fmt.Sprintf("%.12s", commit)
	}
	return fmt.Sprintf("git --work-tree=%s restore --overlay --source=%s -- %s && git add -- %s",
		shellWord(m.New), shellWord(source), strings.Join(files, " "), pathspec("", m.New))
}

// pathspec is the shell word that names exactly one path to git.
func pathspec(magic, file string) string {
	if magic != "" || strings.ContainsAny(file, `*?[\`) || file[0] == ':' {
		file = ":(" + magic + "literal)" + file
	}
	return shellWord(file)
}

// shellWord quotes s for a shell, if it needs that.
func shellWord(s string) string {
	if strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:@+-") == "" {
		return s
	}
	return proc.Quote(s)
}
