package moves

import (
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
)

// unclaimedFiles maps object ids to the added files that hold them and that no move accounts for.
type unclaimedFiles map[string][]string

// unclaimed leaves out empty files: a new empty file is no sign that an old one went there.
func (d *detector) unclaimed() unclaimedFiles {
	files := unclaimedFiles{}
	for _, file := range d.added {
		if d.isUnclaimed(file.Path) && !git.IsEmptyBlob(file.ID) {
			files[file.ID] = append(files[file.ID], file.Path)
		}
	}
	return files
}

// take uses up one file with this content outside a move's new folder, and reports whether there was one.
func (u unclaimedFiles) take(id string, m Move) bool {
	i := slices.IndexFunc(u[id], func(file string) bool { return !within(m.New, file) })
	if i < 0 {
		return false
	}
	u[id] = slices.Delete(u[id], i, i+1)
	return true
}

// compare finds the faults of an accepted move. A file that stayed behind, or went intact to
// somewhere else, is not lost. Each other file is blamed on one move at most.
func (d *detector) compare(m Move, unclaimed unclaimedFiles) Found {
	found := Found{Move: m}
	for _, was := range d.before.under(m.Old) {
		now, moved := d.follow(m, was, unclaimed)
		if !moved {
			found.Unmoved = append(found.Unmoved, m.inside(was.Path))
			continue
		}
		found.Files++
		if d.deleted.has(was.Path) {
			d.owner[was.Path] = m
		}
		if now.Mode != 0 {
			d.owner[now.Path] = m
		}
		kind := faultKind(was, now)
		if kind != "" {
			found.Faults = append(found.Faults, m.fault(kind, was, now))
		}
	}
	for _, now := range d.added.under(m.New) {
		if d.isUnclaimed(now.Path) && d.isNearestMove(m, now.Path) && !d.before.has(m.origin(now.Path)) {
			d.owner[now.Path] = m
			found.Faults = append(found.Faults, m.fault(Extra, git.Entry{}, now))
		}
	}
	return found
}

// follow returns what is at an old file's destination, which is the zero Entry if the file is lost.
// moved is false if the file took no part in this move.
func (d *detector) follow(m Move, was git.Entry, unclaimed unclaimedFiles) (now git.Entry, moved bool) {
	if d.belongsToOther(m, was.Path) {
		return git.Entry{}, false
	}
	to := m.destination(was.Path)
	if !d.belongsToOther(m, to) {
		now = d.after.find(to)
	}
	arrived := now.Mode != 0
	if !d.deleted.has(was.Path) {
		wasCopied := arrived && d.added.has(to)
		return now, wasCopied
	}
	if arrived {
		return now, true
	}
	wentElsewhere := unclaimed.take(was.ID, m)
	return now, !wentElsewhere
}

func (d *detector) belongsToOther(m Move, file string) bool {
	owner, claimed := d.owner[file]
	return claimed && owner != m
}

// isNearestMove reports whether no other move's new folder lies nearer to an added file. A move to
// the root does not gain all that the change adds: only what lands in one of the moved subfolders.
func (d *detector) isNearestMove(m Move, file string) bool {
	top, _, _ := strings.Cut(file, "/")
	if m.New == "." && len(d.before.under(path.Join(m.Old, top))) == 0 {
		return false
	}
	return !slices.ContainsFunc(d.moves, func(other Move) bool {
		return other.New != m.New && within(m.New, other.New) && within(other.New, file)
	})
}
