package fix

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
)

// refusal says why a file stays on disk as it is.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errCollides refusal = "the fix collides with its unstaged edits"
	errSaved    refusal = "it was saved while the fixes were worked out"
	errNotPlain refusal = "it is no plain file"
	errReadOnly refusal = "it is read-only"
)

type contentHash [sha256.Size]byte

// watch notes what some files hold on disk, so that a later save shows.
func (w *writer) watch(files []string) {
	w.seen = map[string]contentHash{}
	for _, file := range files {
		info, err := os.Lstat(w.onDisk(file))
		if err != nil || !info.Mode().IsRegular() || info.Size() > change.MaxFileSize {
			continue
		}
		if content, err := os.ReadFile(w.onDisk(file)); err == nil {
			w.seen[file] = sha256.Sum256(content)
		}
	}
}

func (w *writer) onDisk(file string) string { return filepath.Join(w.repo.Root, file) }

// carry makes the edits in the files on disk, and returns those that changed a file.
func (w *writer) carry(ctx context.Context, edits []edit) (written []edit, err error) {
	olds := make([]git.Entry, len(edits))
	for i, e := range edits {
		olds[i] = e.Old
	}
	stored, err := readBlobs(ctx, w.repo, olds)
	if err != nil {
		return nil, err
	}
	kinds, err := w.repo.DiskKinds(pathsOf(edits))
	if err != nil {
		return nil, err
	}
	checkedOut := sync.OnceValues(func() (map[string]rewriting, error) { return w.asCheckedOut(ctx, edits) })
	var failures []error
	for i, e := range edits {
		f := diskFile{writer: w, edit: e, stored: rewriting{stored[i], e.content}, checkedOut: checkedOut}
		wrote, err := f.update(ctx, kinds[i])
		var refused refusal
		switch {
		case errors.As(err, &refused) && w.stages:
			w.result.leave(e.Path(), "the fix is staged, and the file on disk is as it was: "+refused.Error())
		case errors.As(err, &refused):
			w.result.leave(e.Path(), refused.Error())
		case err != nil:
			failures = append(failures, fmt.Errorf("fix %s on disk: %w", e.Path(), err))
		case wrote:
			written = append(written, e)
		}
	}
	return written, errors.Join(failures...)
}

// asCheckedOut returns both sides of each edit as git would write them to disk.
func (w *writer) asCheckedOut(ctx context.Context, edits []edit) (map[string]rewriting, error) {
	olds, news := sidesOf(slices.DeleteFunc(slices.Clone(edits), edit.involvesLink))
	before, err := w.repo.AsCheckedOut(ctx, olds)
	if err != nil {
		return nil, err
	}
	after, err := w.repo.AsCheckedOut(ctx, news)
	sides := map[string]rewriting{}
	for _, file := range pathsOf(edits) {
		sides[file] = rewriting{before[file], after[file]}
	}
	return sides, err
}

func (e edit) involvesLink() bool { return e.Old.Mode == git.Symlink || e.New.Mode == git.Symlink }

// diskFile is one edit on its way to the disk.
type diskFile struct {
	*writer
	edit
	// stored has both sides of the edit as git stores them.
	stored     rewriting
	checkedOut func() (map[string]rewriting, error)
}

// update carries the edit to a file of the given kind. It reports whether that changed the file.
func (f diskFile) update(ctx context.Context, kind git.Mode) (bool, error) {
	switch {
	case kind == 0 && f.Old.Path != "":
		// The user has deleted it, or a sparse checkout leaves it out.
		return false, nil
	case f.involvesLink() || kind != 0 && kind != git.Regular:
		return false, errNotPlain
	case kind == 0:
		return true, f.create()
	}
	name := f.onDisk(f.Path())
	info, err := os.Lstat(name)
	if err != nil {
		return false, err
	}
	current, err := os.ReadFile(name)
	if err != nil {
		return false, err
	}
	if hash, ok := f.seen[f.Path()]; ok && hash != sha256.Sum256(current) {
		return false, errSaved
	}
	fixed, err := f.merge(ctx, current)
	perm := f.permissions(info.Mode().Perm())
	switch {
	case err != nil:
		return false, err
	case f.New.Path == "":
		return true, os.Remove(name)
	case bytes.Equal(fixed, current) && perm == info.Mode().Perm():
		return false, nil
	case perm&0o200 == 0:
		return false, errReadOnly
	}
	return true, f.replace(name, current, fixed, perm)
}

// merge returns what is on disk with the edit made in it.
//
// It merges the bytes on disk, and not what git would store of them, since a clean filter may drop
// something that the user wants to keep. So it tries the edit in each form that the file may have.
func (f diskFile) merge(ctx context.Context, current []byte) ([]byte, error) {
	if f.Old.Path != "" && bytes.Equal(current, f.stored.before) {
		return f.stored.after, nil
	}
	if f.Old.ID == f.New.ID {
		return current, nil
	}
	sides, err := f.checkedOut()
	if err != nil {
		return nil, err
	}
	asGit := sides[f.Path()]
	forms := []rewriting{asGit, {withLF(asGit.before), withLF(asGit.after)}, {withCRLF(asGit.before), withCRLF(asGit.after)}, f.stored}
	for _, form := range forms {
		isBefore := f.Old.Path != "" && bytes.Equal(current, form.before)
		isAfter := f.New.Path != "" && bytes.Equal(current, form.after)
		if isBefore || isAfter {
			return form.after, nil
		}
	}
	if f.Old.Path == "" || f.New.Path == "" {
		return nil, errCollides
	}
	at := slices.IndexFunc(forms, func(form rewriting) bool { return usesCRLF(form.before) == usesCRLF(current) })
	form := forms[max(at, 0)]
	merged, ok, err := f.repo.MergeText(ctx, current, form.before, form.after)
	if err != nil || ok {
		return merged, err
	}
	merged, ok = mergeBeside(form, current)
	if !ok || text.IsBinary(current) {
		return nil, errCollides
	}
	return merged, nil
}

// permissions makes the edit's change of mode, if it has one.
func (f diskFile) permissions(perm fs.FileMode) fs.FileMode {
	const readable, executable = 0o444, 0o111
	switch f.New.Mode {
	case f.Old.Mode:
		return perm
	case git.Executable:
		return perm | perm&readable>>2
	}
	return perm &^ executable
}

func (f diskFile) create() error {
	folders := toolrun.Upward(path.Dir(f.Path()))
	kinds, err := f.repo.DiskKinds(folders)
	if err != nil {
		return err
	}
	// A link on the way could lead out of the repository.
	if slices.Contains(kinds, git.Symlink) || slices.Contains(kinds, git.Regular) {
		return errNotPlain
	}
	sides, err := f.checkedOut()
	if err != nil {
		return err
	}
	name := f.onDisk(f.Path())
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return f.replace(name, nil, sides[f.Path()].after, f.permissions(0o644))
}

// replace swaps a file's content in one step, unless it no longer holds what was expected. The new
// file is prepared in the git folder, where a kill leaves no litter in sight.
func (w *writer) replace(name string, expected, content []byte, perm fs.FileMode) error {
	prepared := w.state("next")
	if err := store.WriteFile(prepared, content, perm); err != nil {
		return err
	}
	defer func() { _ = os.Remove(prepared) }()
	current, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !bytes.Equal(current, expected) {
		return errSaved
	}
	if err := os.Rename(prepared, name); err != nil {
		// The git folder may be on another file system.
		return store.WriteFile(name, content, perm)
	}
	return nil
}
