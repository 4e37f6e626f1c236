package moves

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
)

// maxNamesakes is how many equally good destinations one file may vote for.
const maxNamesakes = 4

// ending is the last names of a path, alone or with the content of its file.
type ending struct {
	id, names string
}

// endings yields a file's endings, longest first.
func endings(id, file string) iter.Seq[ending] {
	return func(yield func(ending) bool) {
		for more := true; more && yield(ending{id, file}); {
			_, file, more = strings.Cut(file, "/")
		}
	}
}

// candidates lists the moves that might explain a change, likeliest first. Each deleted file votes
// for the added ones whose paths end most like its own, and more strongly where the content agrees.
func (d *detector) candidates() []Move {
	byEnding := map[ending][]string{}
	for _, file := range d.added {
		for _, id := range []string{"", file.ID} {
			for e := range endings(id, file.Path) {
				if len(byEnding[e]) < maxNamesakes {
					byEnding[e] = append(byEnding[e], file.Path)
				}
			}
		}
	}
	votes := map[Move]int{}
	vote := func(file git.Entry, id string, weight int) {
		for e := range endings(id, file.Path) {
			if namesakes := byEnding[e]; len(namesakes) > 0 {
				for _, added := range namesakes {
					votes[between(file.Path, added)] += weight / len(namesakes)
				}
				return
			}
		}
	}
	const nameWeight, contentWeight = 12, 36
	for _, file := range d.gone {
		vote(file, "", nameWeight)
		vote(file, file.ID, contentWeight)
		if to := d.renames[file.Path]; path.Base(to) == path.Base(file.Path) && d.added.find(to).ID != file.ID {
			votes[between(file.Path, to)] += contentWeight
		}
	}
	return slices.SortedFunc(maps.Keys(votes), func(a, b Move) int {
		return cmp.Or(votes[b]-votes[a], cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New))
	})
}

// between is the widest move that takes one path to another.
func between(from, to string) Move {
	for from != "." && to != "." && path.Base(from) == path.Base(to) {
		from, to = path.Dir(from), path.Dir(to)
	}
	return Move{from, to}
}
