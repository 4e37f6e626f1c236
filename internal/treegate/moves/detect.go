package moves

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/pkg/change"
)

// Found is a move that Detect found, with what went wrong in it.
type Found struct {
	Move
	// Files counts the files that left the old folder.
	Files  int
	Faults []Fault
	// Unmoved has the paths, inside the old folder, of the files that stayed or went elsewhere.
	Unmoved []string
}

// Detect finds the folders that a change moves. It goes by relative paths as well as by content,
// so it sees a move in which every file was rewritten, and it does not trust git's pairing of
// renames, which is arbitrary among equal files.
func Detect(ctx context.Context, c *change.Change) ([]Found, error) {
	d := newDetector(c.Files)
	candidates := d.candidates()
	if len(candidates) == 0 {
		return nil, nil
	}
	var err error
	if d.before, err = c.Base.Files(ctx); err != nil {
		return nil, err
	}
	if d.after, err = c.Head.Files(ctx); err != nil {
		return nil, err
	}
	for _, m := range candidates {
		d.settle(m)
	}
	found := make([]Found, len(d.moves))
	groups, strays := spellings(d.after), d.strays()
	for i, m := range d.moves {
		found[i] = d.judge(m, strays)
		found[i].Faults = append(found[i].Faults, m.clashes(d.before, d.after, groups)...)
		sortFaults(found[i].Faults)
	}
	slices.SortFunc(found, func(a, b Found) int { return cmp.Or(cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New)) })
	return found, nil
}

type detector struct {
	before, after listing
	// gone has the paths that only before has, and added those that only after has.
	gone, added listing
	// renames is git's own pairing, which vouches that an edited file is much as it was.
	renames map[string]string

	moves []Move
	// owner gives the move that accounts for a gone or an added path.
	owner map[string]Move
}

func newDetector(files []change.File) *detector {
	d := &detector{renames: map[string]string{}, owner: map[string]Move{}}
	var gone, added []git.Entry
	for _, f := range files {
		if f.Old.Path == f.New.Path {
			continue
		}
		if f.Old.Path != "" {
			gone, d.renames[f.Old.Path] = append(gone, f.Old), f.New.Path
		}
		if f.New.Path != "" {
			added = append(added, f.New)
		}
	}
	d.gone, d.added = newListing(gone), newListing(added)
	return d
}

func (d *detector) isFree(file string) bool {
	_, owned := d.owner[file]
	return !owned
}

// pair is a gone file and the added one that a move would take it to.
type pair struct {
	was, now git.Entry
}

// pairs lists, by path, what a move would explain that no earlier one does.
func (d *detector) pairs(m Move) (pairs []pair) {
	add := func(was, now git.Entry) {
		if was.Mode != 0 && now.Mode != 0 && was.Path != m.Old && d.isFree(was.Path) && d.isFree(now.Path) {
			pairs = append(pairs, pair{was, now})
		}
	}
	gone, added := d.gone.under(m.Old), d.added.under(m.New)
	if len(gone) <= len(added) {
		for _, was := range gone {
			add(was, added.find(m.destination(was.Path)))
		}
		return pairs
	}
	for _, now := range added {
		add(gone.find(m.origin(now.Path)), now)
	}
	return pairs
}

// settle accepts a candidate as a move or else tries its subfolders: vendor/a going to lib/a is
// not a move of vendor while vendor/b stays.
func (d *detector) settle(m Move) {
	pairs := d.pairs(m)
	if len(pairs) == 0 {
		return
	}
	var subfolders []string
	direct := false
	for _, p := range pairs {
		name, _, deeper := strings.Cut(m.inside(p.was.Path), "/")
		if direct = direct || !deeper; deeper {
			subfolders = append(subfolders, name)
		}
	}
	subfolders = slices.Compact(subfolders)
	if d.isMove(m, pairs, direct, len(subfolders)) {
		d.moves = append(d.moves, m)
		for _, p := range pairs {
			d.owner[p.was.Path], d.owner[p.now.Path] = m, m
		}
		return
	}
	for _, name := range subfolders {
		d.settle(Move{path.Join(m.Old, name), path.Join(m.New, name)})
	}
}

// isMove weighs the evidence that a whole folder moved, against some files leaving it, or one
// folder being deleted while another with a few of the same names is added.
func (d *detector) isMove(m Move, pairs []pair, direct bool, subfolders int) bool {
	left := len(d.gone.under(m.Old))
	stayed := len(d.before.under(m.Old)) - left
	if m.sinks() {
		stayed -= len(d.before.under(m.New)) - len(d.gone.under(m.New))
	}
	gone, arrived := d.countFree(d.gone.under(m.Old)), d.countFree(d.added.under(m.New))
	if stayed > left || stayed > 0 && !direct {
		return false
	}
	if !direct && subfolders == 1 && gone == len(pairs) && arrived == len(pairs) {
		// The one subfolder tells the same story more exactly.
		return false
	}
	n := len(pairs)
	vouched := slices.ContainsFunc(pairs, func(p pair) bool { return p.was.ID == p.now.ID || d.renames[p.was.Path] == p.now.Path })
	if n == 1 {
		return vouched && gone <= 2 || gone == 1 && arrived == 1 && stayed == 0 && len(d.before.under(m.New)) == 0
	}
	return n == gone || 2*n >= max(gone, arrived) || vouched && 2*n >= min(gone, arrived)
}

func (d *detector) countFree(files listing) (count int) {
	for _, file := range files {
		if d.isFree(file.Path) {
			count++
		}
	}
	return count
}
