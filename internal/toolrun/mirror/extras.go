package mirror

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/store/cache"
)

// Extra is something on disk that no snapshot holds and a build may need.
type Extra struct {
	Path string
	Kind ExtraKind
	// Version changes when the thing does, as far as its own size and time can tell.
	Version string
	// Written is when a Copied file was last modified.
	Written time.Time
	mode    fs.FileMode
}

// ExtraKind says how an Extra gets into the mirror.
type ExtraKind int

// The kinds of Extra.
const (
	// Copied is a file or a symlink. A tool may overwrite a copy, and go:embed refuses a link.
	Copied ExtraKind = iota
	// Linked is too large to copy, or is a repository of its own.
	Linked
	// NodeModules and Virtualenv are linked package by package, so that what leads back to the
	// working tree can lead to the mirror instead.
	NodeModules
	Virtualenv
)

// allowance is how much may still be copied.
type allowance struct{ files, bytes int64 }

// The most that is copied of one ignored file or folder, and of all together.
var (
	eachAllowance  = allowance{2000, 64 << 20}
	totalAllowance = allowance{20000, 512 << 20}
)

// FindExtras lists the ignored things of a working tree, and installed packages even if no one
// has ignored them. It leaves out tools' caches.
func FindExtras(root string, survey git.Survey) []Extra {
	f := extraFinder{root: root}
	f.cacheDir, _ = cache.Dir("")
	if resolved, err := filepath.EvalSymlinks(f.cacheDir); err == nil {
		f.cacheDir = resolved
	}
	total := totalAllowance
	var installed []string
	for _, name := range survey.Ignored {
		// A virtual environment that ignores itself is listed entry by entry.
		if path.Base(name) == "pyvenv.cfg" && path.Dir(name) != "." {
			installed = append(installed, path.Dir(name))
		}
	}
	for _, name := range survey.Untracked {
		_, isInstall := f.installed(name)
		if isInstall && !slices.Contains(installed, name) {
			installed = append(installed, name)
		}
	}
	for _, name := range slices.Concat(installed, survey.Ignored) {
		info, err := os.Lstat(filepath.Join(root, name))
		if err != nil || slices.ContainsFunc(installed, func(dir string) bool { return strings.HasPrefix(name, dir+"/") }) {
			continue
		}
		before := len(f.found)
		granted := allowance{min(eachAllowance.files, total.files), min(eachAllowance.bytes, total.bytes)}
		f.left = granted
		fits := f.visit(name, info)
		if fits {
			total = allowance{total.files - granted.files + f.left.files, total.bytes - granted.bytes + f.left.bytes}
		} else {
			f.found = append(f.found[:before], Extra{Path: name, Kind: Linked, Version: Version(info)})
		}
	}
	return f.found
}

// Version is a file's size and modification time.
func Version(info fs.FileInfo) string {
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

type extraFinder struct {
	root, cacheDir string
	found          []Extra
	left           allowance
}

func (f *extraFinder) installed(name string) (ExtraKind, bool) {
	if path.Base(name) == "node_modules" {
		return NodeModules, true
	}
	return Virtualenv, exists(filepath.Join(f.root, name, "pyvenv.cfg"))
}

// visit adds what is at or below name. It stops and returns false when the allowance runs out.
func (f *extraFinder) visit(name string, info fs.FileInfo) bool {
	full := filepath.Join(f.root, name)
	if !info.Mode().IsRegular() {
		if kind, ok := f.installed(name); ok {
			f.found = append(f.found, Extra{Path: name, Kind: kind})
			return true
		}
	}
	switch {
	case isKnownCache(full, info) || full == f.cacheDir || strings.HasSuffix(name, ".tsbuildinfo"):
		return true
	case info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0:
		f.found = append(f.found, Extra{Path: name, Version: Version(info), Written: info.ModTime(), mode: info.Mode()})
		f.left = allowance{f.left.files - 1, f.left.bytes - info.Size()}
		return f.left.files >= 0 && f.left.bytes >= 0
	case !info.IsDir():
		return true
	case exists(filepath.Join(full, ".git")):
		f.found = append(f.found, Extra{Path: name, Kind: Linked})
		return true
	}
	dir, err := os.Open(full)
	if err != nil {
		return false
	}
	entries, _ := dir.ReadDir(int(f.left.files) + 1)
	_ = dir.Close()
	if int64(len(entries)) > f.left.files {
		return false
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	f.left.files--
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue
		}
		fits := f.visit(name+"/"+entry.Name(), info)
		if !fits {
			return false
		}
	}
	return true
}

// addExtras adds the extras of the repository at prefix, wherever the snapshot has nothing.
func (l *layout) addExtras(prefix string, extras []Extra) {
	for _, extra := range extras {
		name := path.Join(prefix, extra.Path)
		disk := filepath.Join(l.disk, name)
		if extra.Kind != Copied {
			l.linked = append(l.linked, name)
		}
		switch {
		case extra.Kind == NodeModules:
			l.addNodeModules(name)
		case extra.Kind == Virtualenv:
			l.addVirtualenv(name)
		case isPnPMap(name):
			l.addPnPMap(name, extra)
		case extra.Kind == Linked:
			l.root.add(name, standInFor(disk))
		case extra.mode&fs.ModeSymlink != 0:
			l.addSymlink(name)
		default:
			l.root.add(name, copyOf(disk, extra.Version, extra.mode))
		}
	}
}

// addSymlink adds a link like the one on disk. If that is no link after all, it adds a stand-in.
func (l *layout) addSymlink(name string) {
	disk := filepath.Join(l.disk, name)
	target, err := os.Readlink(disk)
	if err != nil {
		l.root.add(name, standInFor(disk))
		return
	}
	l.root.add(name, link(l.redirect(name, target)))
}
