// Package moves proves that a folder arrived at its new place as it left the old one.
//
// Both sides of a Move are sorted listings of paths with their modes and git object ids, so the
// old files are never read. Each file that was altered, lost or gained is a Fault. Verify checks
// a move that the user names. Detect finds the moves in a change: deleted files vote for candidate
// moves, a candidate is accepted if it explains enough of its two folders, and each accepted move
// is then compared in the same way.
package moves

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
)

// Move is a folder's old and new path from the root, "." for the root itself. It may also be a
// single file's.
type Move struct {
	Old, New string
}

// Kind is a way in which a move went wrong.
type Kind string

// The kinds of fault.
const (
	Missing   Kind = "missing"    // nothing is at the new path
	Modified  Kind = "modified"   // the content differs
	Extra     Kind = "extra"      // a file appeared that the old folder did not have
	Mode      Kind = "mode"       // only the executable bit differs
	Leftover  Kind = "leftover"   // a file is still at the old path
	Ignored   Kind = "ignored"    // the file is on disk, but git ignores it at the new path
	CaseClash Kind = "case-clash" // two names now differ only in letter case
)

// Fault is one file that a move did not carry intact. For a CaseClash, Path is a file under the
// other spelling.
type Fault struct {
	Path    string `json:"path"`
	NewPath string `json:"new_path"`
	Kind    Kind   `json:"kind"`

	// Inside is the path inside the moved folder.
	Inside string `json:"-"`
	// Was and Now are the file before and after the move, zero where there is none.
	Was git.Entry `json:"-"`
	Now git.Entry `json:"-"`
}

func (f Fault) String() string { return string(f.Kind) + " " + f.Path + " -> " + f.NewPath }

func sortFaults(faults []Fault) {
	slices.SortFunc(faults, func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.NewPath, b.NewPath), cmp.Compare(a.Kind, b.Kind))
	})
}

// relativeTo returns a path's part below a folder: "" for the folder itself.
func relativeTo(folder, file string) (rest string, ok bool) {
	if folder == "." {
		return file, true
	}
	rest, ok = strings.CutPrefix(file, folder)
	if !ok || rest == "" {
		return "", ok
	}
	return rest[1:], rest[0] == '/'
}

func within(folder, file string) bool {
	_, ok := relativeTo(folder, file)
	return ok
}

// relocate returns the path that a file in one folder has in another.
func relocate(file, from, to string) string {
	rest, _ := relativeTo(from, file)
	switch {
	case rest == "":
		return to
	case to == ".":
		return rest
	default:
		return to + "/" + rest
	}
}

func (m Move) destination(file string) string { return relocate(file, m.Old, m.New) }
func (m Move) origin(file string) string      { return relocate(file, m.New, m.Old) }

// inside returns an old path from the moved folder, which is what allow lists match.
func (m Move) inside(file string) string {
	rest, _ := relativeTo(m.Old, file)
	return cmp.Or(rest, path.Base(file))
}

// isIntoSubfolder reports whether the folder moves into one of its own subfolders.
func (m Move) isIntoSubfolder() bool { return m.Old != m.New && within(m.Old, m.New) }

func (m Move) fault(kind Kind, was, now git.Entry) Fault {
	old := was.Path
	if old == "" {
		old = m.origin(now.Path)
	}
	return Fault{Path: old, NewPath: m.destination(old), Kind: kind, Inside: m.inside(old), Was: was, Now: now}
}

// faultKind compares a file before and after a move. It returns "" if the file is intact.
func faultKind(was, now git.Entry) Kind {
	switch {
	case now.Mode == 0:
		return Missing
	case was.ID != now.ID || was.Mode.IsFile() != now.Mode.IsFile():
		return Modified
	case was.Mode != now.Mode:
		return Mode
	}
	return ""
}

// listing is entries sorted by path, each path once.
type listing []git.Entry

func newListing(entries []git.Entry) listing {
	slices.SortFunc(entries, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(entries, func(a, b git.Entry) bool { return a.Path == b.Path })
}

func (l listing) search(file string) (int, bool) {
	return slices.BinarySearchFunc(l, file, func(e git.Entry, file string) int { return strings.Compare(e.Path, file) })
}

// find returns the entry at a path, or the zero Entry.
func (l listing) find(file string) git.Entry {
	if i, found := l.search(file); found {
		return l[i]
	}
	return git.Entry{}
}

func (l listing) has(file string) bool {
	_, found := l.search(file)
	return found
}

// under returns the entries in a folder at any depth, or the file of that name.
func (l listing) under(folder string) listing {
	if folder == "." {
		return l
	}
	if i, found := l.search(folder); found {
		return l[i : i+1]
	}
	from, _ := l.search(folder + "/")
	to, _ := l.search(folder + "0") // the character after the slash
	return l[from:to]
}
