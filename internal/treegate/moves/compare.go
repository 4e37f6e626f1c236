package moves

import (
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
)

// strays maps content to the added files that hold it and that no move accounts for. Empty files
// are left out: one is no sign that another went there.
func (d *detector) strays() map[string][]string {
	strays := map[string][]string{}
	for _, file := range d.added {
		if d.isFree(file.Path) && !git.IsEmptyBlob(file.ID) {
			strays[file.ID] = append(strays[file.ID], file.Path)
		}
	}
	return strays
}

// takeStray uses up a stray with this content outside a move's new folder, if there is one.
func takeStray(strays map[string][]string, id string, m Move) bool {
	i := slices.IndexFunc(strays[id], func(file string) bool { return !within(m.New, file) })
	if i >= 0 {
		strays[id] = slices.Delete(strays[id], i, i+1)
	}
	return i >= 0
}

// judge compares a move's two folders. A file that stayed behind, or went intact to somewhere
// else, is not lost. Each other file is blamed on one move at most.
func (d *detector) judge(m Move, strays map[string][]string) Found {
	found := Found{Move: m}
	isOurs := func(file string) bool { return d.isFree(file) || d.owner[file] == m }
	for _, was := range d.before.under(m.Old) {
		to := m.destination(was.Path)
		gone, now := d.gone.has(was.Path), d.after.find(to)
		if !isOurs(to) {
			now = git.Entry{}
		}
		if !isOurs(was.Path) || !gone && (now.Mode == 0 || !d.added.has(to)) || now.Mode == 0 && takeStray(strays, was.ID, m) {
			found.Unmoved = append(found.Unmoved, m.inside(was.Path))
			continue
		}
		if found.Files++; gone {
			d.owner[was.Path] = m
		}
		if now.Mode != 0 {
			d.owner[to] = m
		}
		if kind := damage(was, now); kind != "" {
			found.Faults = append(found.Faults, m.fault(kind, was, now))
		}
	}
	for _, now := range d.added.under(m.New) {
		if d.isFree(now.Path) && d.isDeepest(m, now.Path) && !d.before.has(m.origin(now.Path)) {
			d.owner[now.Path] = m
			found.Faults = append(found.Faults, m.fault(Extra, git.Entry{}, now))
		}
	}
	return found
}

// isDeepest reports whether no other move has a nearer claim to an added file. What a change adds
// anywhere in the repository is not gained by a move to the root.
func (d *detector) isDeepest(m Move, file string) bool {
	top, _, _ := strings.Cut(file, "/")
	if m.New == "." && len(d.before.under(path.Join(m.Old, top))) == 0 {
		return false
	}
	return !slices.ContainsFunc(d.moves, func(other Move) bool {
		return other.New != m.New && within(m.New, other.New) && within(other.New, file)
	})
}
