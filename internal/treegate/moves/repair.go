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
	if len(faults) == 0 {
		return "", nil
	}
	var diskPaths []string
	for _, f := range faults {
		hasContent := f.Now.Mode != 0 && f.Now.Mode != git.Folder && f.Now.Mode != git.Submodule
		if req.To == Worktree && hasContent {
			diskPaths = append(diskPaths, f.NewPath)
		}
	}
	hashed, err := repo.DiskEntries(ctx, diskPaths)
	if err != nil {
		return "", err
	}
	disk := newListing(hashed)
	var from, to []git.Entry
	for _, f := range faults {
		if f.Was.ID != "" {
			from = append(from, git.Entry{Path: f.Inside, Mode: f.Was.Mode, ID: f.Was.ID})
		}
		now := f.Now
		if disk.has(f.NewPath) {
			now = disk.find(f.NewPath)
		}
		if now.ID != "" {
			to = append(to, git.Entry{Path: f.Inside, Mode: now.Mode, ID: now.ID})
		}
	}
	return repo.Patch(ctx, from, to, req.diffPrefixes(faults), diskPaths)
}

// diffPrefixes turn paths inside the moved folder back into whole ones, in a patch's headers.
func (m Move) diffPrefixes(faults []Fault) [2]string {
	isSingleFile := slices.ContainsFunc(faults, func(f Fault) bool { return f.Path == m.Old })
	if isSingleFile {
		return [2]string{path.Dir("a/"+m.Old) + "/", path.Dir("b/"+m.New) + "/"}
	}
	return [2]string{path.Join("a", m.Old) + "/", path.Join("b", m.New) + "/"}
}

func (f Fault) restorable() bool { return f.Kind == Modified || f.Kind == Missing || f.Kind == Mode }

// maxNamedFiles is how many files a restore command names before it tries "." with exclusions.
const maxNamedFiles = 8

// gitAtTop starts a git command whose paths are from the top, wherever it is pasted.
const gitAtTop = `git -C "$(git rev-parse --show-toplevel)"`

// RestoreCommand returns the shell line that, run anywhere in the repository, puts the altered
// and lost files back as a commit had them and stages them, or "" if there are none. It leaves the
// spared paths inside the folder as they are.
func (m Move) RestoreCommand(commit string, faults []Fault, spared []string) string {
	var files, exceptions []string
	for _, f := range faults {
		switch {
		case !f.restorable() || f.Was.Mode == git.Submodule:
		case f.Path == m.Old: // a move of a single file
			return fmt.Sprintf("%s update-index --add --cacheinfo %o %s %s && %[1]s checkout-index --force -- %[4]s",
				gitAtTop, f.Was.Mode, f.Was.ID, proc.Word(m.New))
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
	exclusionsAreShorter := len(files) > maxNamedFiles && len(exceptions) < len(files)
	if exclusionsAreShorter && !m.isIntoSubfolder() {
		files = append([]string{"."}, exceptions...)
	}
	source := fmt.Sprintf("%.12s:%s", commit, m.Old)
	if m.Old == "." {
		source = fmt.Sprintf("%.12s", commit)
	}
	return fmt.Sprintf("%s --work-tree=%s restore --overlay --source=%s -- %s && git add -- %s",
		gitAtTop, proc.Word(m.New), proc.Word(source), strings.Join(files, " "), git.Pathspec(m.New))
}

// pathspec is the shell word that names exactly one path to git.
func pathspec(magic, file string) string {
	if magic != "" || strings.ContainsAny(file, `*?[\`) || file[0] == ':' {
		file = ":(" + magic + "literal)" + file
	}
	return proc.Word(file)
}
