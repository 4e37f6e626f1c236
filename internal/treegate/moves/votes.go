package moves

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
)

// candidates lists the moves that might explain a change, likeliest first. Each deleted file votes
// for the added ones whose paths end most like its own, and more strongly where the content agrees.
func (d *detector) candidates() []Move {
	index := suffixIndex{}
	for _, file := range d.added {
		index.add("", file.Path)
		index.add(file.ID, file.Path)
	}
	votes := map[Move]int{}
	vote := func(from string, destinations []string, weight int) {
		for _, to := range destinations {
			votes[widestMove(from, to)] += weight / len(destinations)
		}
	}
	for _, file := range d.deleted {
		vote(file.Path, index.closest("", file.Path), nameWeight)
		vote(file.Path, index.closest(file.ID, file.Path), contentWeight)
		// An edited file has no equal, so git's rename detection stands in for its content.
		renamed := d.renames[file.Path]
		keptName := path.Base(renamed) == path.Base(file.Path)
		if keptName && d.added.find(renamed).ID != file.ID {
			votes[widestMove(file.Path, renamed)] += contentWeight
		}
	}
	return slices.SortedFunc(maps.Keys(votes), func(a, b Move) int {
		return cmp.Or(votes[b]-votes[a], cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New))
	})
}

// maxDestinations is how many equally good destinations one file may vote for.
const maxDestinations = 4

// The weights of a vote. They divide evenly among up to maxDestinations files.
const nameWeight, contentWeight = 12, 36

// suffix is the last elements of a path, alone or with the object id of its file.
type suffix struct {
	id, path string
}

// suffixes yields the suffixes of a file's path, longest first.
func suffixes(id, file string) iter.Seq[suffix] {
	return func(yield func(suffix) bool) {
		for yield(suffix{id, file}) {
			_, rest, more := strings.Cut(file, "/")
			if !more {
				return
			}
			file = rest
		}
	}
}

// suffixIndex maps each suffix to the first few added files that have it.
type suffixIndex map[suffix][]string

func (index suffixIndex) add(id, file string) {
	for s := range suffixes(id, file) {
		if len(index[s]) < maxDestinations {
			index[s] = append(index[s], file)
		}
	}
}

// closest returns the files that share the longest suffix with this one.
func (index suffixIndex) closest(id, file string) []string {
	for s := range suffixes(id, file) {
		if files, ok := index[s]; ok {
			return files
		}
	}
	return nil
}

// widestMove is the move of the highest folders that takes one path to another.
func widestMove(from, to string) Move {
	for from != "." && to != "." && path.Base(from) == path.Base(to) {
		from, to = path.Dir(from), path.Dir(to)
	}
	return Move{from, to}
}
