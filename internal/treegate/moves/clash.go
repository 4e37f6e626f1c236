package moves

import (
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
)

// caseGroups groups the files and folders that share a parent and differ only in letter case.
// Most disks on macOS and Windows can hold only one of each group.
func caseGroups(files listing) (groups [][]string) {
	// Of two spellings at least one is not in lower case, so the others need no place in the map.
	byFolded := map[string][]string{}
	previous := ""
	for _, file := range files {
		// Sorted paths bring each folder's files together, so a folder is new at its first file.
		for name := file.Path; name != "" && !within(name, previous); {
			parent, base := path.Split(name)
			lower := strings.ToLower(base)
			if lower != base {
				byFolded[parent+lower] = append(byFolded[parent+lower], name)
			}
			name = strings.TrimSuffix(parent, "/")
		}
		previous = file.Path
	}
	for lower, names := range byFolded {
		if len(files.under(lower)) > 0 {
			names = append(names, lower)
		}
		if len(names) > 1 {
			slices.Sort(names)
			groups = append(groups, names)
		}
	}
	return groups
}

// clashes reports, once each, the case groups that the move brought about.
func (m Move) clashes(before, after listing, groups [][]string) (faults []Fault) {
	existed := func(name string) bool { return len(before.under(name)) > 0 }
	wasMoved := func(name string) bool { return within(m.New, name) && existed(m.origin(name)) }
	clashedBefore := func(a, b string) bool { return existed(a) && existed(b) || wasMoved(a) && wasMoved(b) }
	for _, group := range groups {
		for _, name := range group {
			arrival := m.firstArrival(before, after, name)
			rival := slices.IndexFunc(group, func(other string) bool { return other != name && !clashedBefore(name, other) })
			if arrival.Path != "" && rival >= 0 {
				clash := m.fault(CaseClash, git.Entry{}, arrival)
				clash.Path = after.under(group[rival])[0].Path
				faults = append(faults, clash)
				break
			}
		}
	}
	return faults
}

// firstArrival returns the first new file that lies both in the new folder and at or under name.
func (m Move) firstArrival(before, after listing, name string) git.Entry {
	for _, file := range after.under(m.New).under(name) {
		if !before.has(file.Path) {
			return file
		}
	}
	return git.Entry{}
}

// withParents lists a path and the folders above it, short of the root.
func withParents(file string) (names []string) {
	for ; file != "."; file = path.Dir(file) {
		names = append(names, file)
	}
	return names
}

// caseVariants keeps those of the names that are the new folder, or one above it, in another letter case.
func (m Move) caseVariants(names []string) (variants []string) {
	for _, ours := range withParents(m.New) {
		for _, name := range names {
			if name != ours && strings.EqualFold(name, ours) {
				variants = append(variants, name)
			}
		}
	}
	return variants
}
