package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/internal/githook/managers"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/text"
)

// maxFileSize bounds the configs that are edited in place.
const maxFileSize = 1 << 20

// rewrite turns a file's text into its new text. Both have plain line feeds and end in one; the
// empty text is a file that does not exist.
type rewrite func(old string) (string, error)

// add edits a file of the user's, or creates it with perm, and says what came of that.
func (in *Installer) add(path string, perm fs.FileMode, change rewrite) error {
	did, err := in.edit(path, perm, change)
	if err == nil && did == "" {
		in.Say(in.shown(path) + ": already installed")
	} else if err == nil {
		in.did(path, did)
	}
	return err
}

// takeOut edits a file of the user's if it names Gatepost at all.
func (in *Installer) takeOut(path string, change rewrite) error {
	if data, _ := os.ReadFile(path); !bytes.Contains(data, []byte("gatepost")) {
		return nil
	}
	did, err := in.edit(path, 0, change)
	if did != "" {
		in.did(path, did)
	}
	return err
}

// edit rewrites a file and keeps its mode, its byte order mark and its line endings. did is empty
// if nothing changed.
func (in *Installer) edit(path string, perm fs.FileMode, change rewrite) (did string, err error) {
	target, err := in.resolve(path)
	if err != nil {
		return "", err
	}
	var data []byte
	did = "created"
	if info, err := os.Stat(target); err == nil {
		if info.Size() > maxFileSize {
			return "", fmt.Errorf("%s is over the limit of %d MiB", in.shown(path), maxFileSize>>20)
		}
		if data, err = os.ReadFile(target); err != nil {
			return "", err
		}
		did, perm = "updated", info.Mode().Perm()
	}
	old, save, err := plain(data)
	now := old
	if err == nil {
		now, err = change(old)
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("%s was left alone: %w", in.shown(path), err)
	case now == old:
		return "", nil
	case now == "" && target == path:
		return "removed", in.apply(func() error { return os.Remove(path) })
	}
	return did, in.write(target, save(now), perm)
}

// resolve follows symlinks, so that an edit reaches the file and keeps the link. A repository
// must not be able to aim an edit at a file elsewhere.
func (in *Installer) resolve(path string) (string, error) {
	if !exists(path) {
		dir, err := in.resolve(filepath.Dir(path))
		return filepath.Join(dir, filepath.Base(path)), err
	}
	target, err := filepath.EvalSymlinks(path)
	if err == nil && !within(in.Repo.Root, target) {
		err = fmt.Errorf("%s leads to %s, outside the repository, and was left alone", in.shown(path), target)
	}
	return target, err
}

// plain returns a file's text as a rewrite takes it, and the way back.
func plain(data []byte) (content string, save func(string) []byte, err error) {
	decoded := text.Decode(data)
	mark, ok := bytes.CutSuffix(data, decoded)
	if !ok {
		return "", nil, errors.New("it is UTF-16: save it as UTF-8")
	}
	content, ending := string(decoded), "\n"
	if n := strings.Count(content, "\r\n"); n > 0 && n == strings.Count(content, "\n") {
		content, ending = strings.ReplaceAll(content, "\r\n", "\n"), "\r\n"
	}
	unfinished := content != "" && !strings.HasSuffix(content, "\n")
	if unfinished {
		content += "\n"
	}
	return content, func(s string) []byte {
		if unfinished {
			s = strings.TrimSuffix(s, "\n")
		}
		return []byte(string(mark) + strings.ReplaceAll(s, "\n", ending))
	}, nil
}

// apply is the one way to a change on disk.
func (in *Installer) apply(change func() error) error {
	if in.DryRun {
		return nil
	}
	return change()
}

func (in *Installer) write(path string, data []byte, perm fs.FileMode) error {
	return in.apply(func() error { return store.WriteFile(path, data, perm) })
}

// did reports a change to a file. what starts with a past participle.
func (in *Installer) did(path, what string) {
	if in.DryRun {
		what = "would be " + what
	}
	in.Say(in.shown(path) + ": " + what)
}

func (in *Installer) shown(path string) string { return managers.Shown(in.Repo.Root, path) }

func (in *Installer) path(name string) string {
	return filepath.Join(in.Repo.Root, filepath.FromSlash(name))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Where a format has no structure to hang a mark on, what we add stands between these lines.
const (
	blockBegin = "# gatepost:begin\n"
	blockEnd   = "# gatepost:end\n"
)

// withoutBlocks removes what stands between our two lines, and the lines.
func withoutBlocks(content string) (string, error) {
	for {
		before, rest, found := strings.Cut(content, blockBegin)
		if !found {
			return content, nil
		}
		_, after, closed := strings.Cut(rest, blockEnd)
		if !closed {
			return "", fmt.Errorf("%q has no %q: take Gatepost's lines out by hand", strings.TrimSpace(blockBegin), strings.TrimSpace(blockEnd))
		}
		content = before + after
	}
}
