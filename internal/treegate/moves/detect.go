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
	d.before, err = c.Base.Files(ctx)
	if err != nil {
		return nil, err
	}
	d.after, err = c.Head.Files(ctx)
	if err != nil {
		return nil, err
	}
	for _, m := range candidates {
		d.consider(m)
	}
	found := make([]Found, len(d.moves))
	groups := caseGroups(d.after)
	unclaimed := d.unclaimed()
	for i, m := range d.moves {
		found[i] = d.compare(m, unclaimed)
		found[i].Faults = append(found[i].Faults, m.clashes(d.before, d.after, groups)...)
		sortFaults(found[i].Faults)
	}
	slices.SortFunc(found, func(a, b Found) int { return cmp.Or(cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New)) })
	return found, nil
}

type detector struct {
	before, after listing
	// deleted has the paths that only before has, and added those that only after has.
	deleted, added listing
	// renames is git's own pairing, which shows that an edited file is much as it was.
	renames map[string]string

	moves []Move
	// owner gives the move that accounts for a deleted or an added path.
	owner map[string]Move
}

func newDetector(files []change.File) *detector {
	d := &detector{renames: map[string]string{}, owner: map[string]Move{}}
	var deleted, added []git.Entry
	for _, f := range files {
		if f.Old.Path == f.New.Path {
			continue
		}
		if f.Old.Path != "" {
			deleted = append(deleted, f.Old)
			d.renames[f.Old.Path] = f.New.Path
		}
		if f.New.Path != "" {
			added = append(added, f.New)
		}
	}
	d.deleted = newListing(deleted)
	d.added = newListing(added)
	return d
}

func (d *detector) isUnclaimed(file string) bool {
	_, owned := d.owner[file]
	return !owned
}

// pair is a deleted file and the added one that a move would take it to.
type pair struct {
	was, now git.Entry
}

// pairs lists, by path, what a move would explain that no earlier one does.
func (d *detector) pairs(m Move) (pairs []pair) {
	add := func(was, now git.Entry) {
		bothExist := was.Mode != 0 && now.Mode != 0
		isInsideFolder := was.Path != m.Old
		if bothExist && isInsideFolder && d.isUnclaimed(was.Path) && d.isUnclaimed(now.Path) {
			pairs = append(pairs, pair{was, now})
		}
	}
	deleted := d.deleted.under(m.Old)
	added := d.added.under(m.New)
	// Either list gives the same pairs, so walk the shorter.
	if len(deleted) <= len(added) {
		for _, was := range deleted {
			add(was, added.find(m.destination(was.Path)))
		}
		return pairs
	}
	for _, now := range added {
		add(deleted.find(m.origin(now.Path)), now)
	}
	return pairs
}

// consider accepts a candidate as a move or else tries its subfolders: vendor/a going to lib/a is
// not a move of vendor while vendor/b stays.
func (d *detector) consider(m Move) {
	pairs := d.pairs(m)
	if len(pairs) == 0 {
		return
	}
	subfolders, hasDirectFile := m.subfoldersOf(pairs)
	if d.isMove(m, pairs, hasDirectFile, len(subfolders)) {
		d.moves = append(d.moves, m)
		for _, p := range pairs {
			d.owner[p.was.Path] = m
			d.owner[p.now.Path] = m
		}
		return
	}
	for _, name := range subfolders {
		d.consider(Move{path.Join(m.Old, name), path.Join(m.New, name)})
	}
}

// subfoldersOf names the old folder's subfolders that hold pairs, and reports whether a pair lies
// directly in the old folder.
func (m Move) subfoldersOf(pairs []pair) (names []string, hasDirectFile bool) {
	for _, p := range pairs {
		name, _, isNested := strings.Cut(m.inside(p.was.Path), "/")
		if isNested {
			names = append(names, name)
		} else {
			hasDirectFile = true
		}
	}
	return slices.Compact(names), hasDirectFile
}

// isMove decides whether a whole folder moved. It did not if only some files left it, or if it was
// deleted while another folder with a few of the same names was added.
func (d *detector) isMove(m Move, pairs []pair, hasDirectFile bool, subfolders int) bool {
	left := len(d.deleted.under(m.Old))
	stayed := len(d.before.under(m.Old)) - left
	if m.isIntoSubfolder() {
		// The files that were in the destination all along did not stay behind.
		stayed -= len(d.before.under(m.New)) - len(d.deleted.under(m.New))
	}
	onlySubfoldersLeft := stayed > 0 && !hasDirectFile
	if stayed > left || onlySubfoldersLeft {
		return false
	}

	paired := len(pairs)
	deleted := d.countUnclaimed(d.deleted.under(m.Old))
	added := d.countUnclaimed(d.added.under(m.New))
	allPaired := deleted == paired && added == paired
	if allPaired && subfolders == 1 && !hasDirectFile {
		// The move of the one subfolder describes the change more exactly.
		return false
	}
	contentAgrees := slices.ContainsFunc(pairs, d.isSimilar)
	if paired == 1 {
		isWholeRename := allPaired && stayed == 0 && len(d.before.under(m.New)) == 0
		return isWholeRename || contentAgrees && deleted <= 2
	}
	coversHalfOfBoth := 2*paired >= max(deleted, added)
	coversHalfOfOne := 2*paired >= min(deleted, added)
	return paired == deleted || coversHalfOfBoth || contentAgrees && coversHalfOfOne
}

// isSimilar reports whether a pair's files are equal, or alike enough for git to call them a rename.
func (d *detector) isSimilar(p pair) bool {
	return p.was.ID == p.now.ID || d.renames[p.was.Path] == p.now.Path
}

func (d *detector) countUnclaimed(files listing) (count int) {
	for _, file := range files {
		if d.isUnclaimed(file.Path) {
			count++
		}
	}
	return count
}
