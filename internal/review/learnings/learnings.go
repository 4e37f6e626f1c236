// Package learnings reads and writes the rules that a team has taught its reviewers.
//
// The rules are kept in a Markdown file in the repository, which people may edit. Each is a
// heading with a list of fields, and a prompt quotes those whose Scope matches one of its files:
//
//	## no-orm — Write SQL by hand
//	- Scope: db/**
//	- Why: the ORM hides slow queries
package learnings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/glob"
)

// File is where learnings are added, from the repository's root.
const File = ".gatepost/learnings.md"

// Files are all the places that are read, in order.
func Files() []string { return []string{File, ".wtk-deep-review/learnings.md"} }

// Learning is one rule.
type Learning struct {
	ID string `json:"id"`
	// Summary is the rule in one line.
	Summary string `json:"summary"`
	// Scope is a glob, or several with commas between.
	Scope  string `json:"scope"`
	Rule   string `json:"rule"`
	Why    string `json:"why"`
	Origin string `json:"origin"`
}

// String is the learning as an entry of the file. No value can break out of its line.
func (l Learning) String() string {
	return fmt.Sprintf("## %s — %s\n- Scope: %s\n- Rule: %s\n- Why: %s\n- Origin: %s\n",
		oneLine(l.ID), oneLine(cmp.Or(l.Summary, l.Rule)), oneLine(l.Scope), oneLine(l.Rule), oneLine(l.Why), oneLine(l.Origin))
}

// Format prints learnings as the file has them, with a blank line between two.
func Format(all []Learning) string {
	entries := make([]string, len(all))
	for i, l := range all {
		entries[i] = l.String()
	}
	return strings.Join(entries, "\n")
}

func oneLine(s string) string { return text.Printable(strings.Join(strings.Fields(s), " ")) }

// Globs returns the patterns of the scope. A comma inside braces belongs to its pattern.
func (l Learning) Globs() []string {
	depth := 0
	patterns := strings.FieldsFunc(l.Scope, func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return r == ',' && depth == 0
	})
	for i := range patterns {
		patterns[i] = strings.Trim(patterns[i], " \t`\"'")
	}
	return patterns
}

// Validate explains what is wrong with the scope, if anything is.
func (l Learning) Validate() error {
	patterns := l.Globs()
	if len(patterns) == 0 {
		return errors.New(`it has no Scope: "**" means every file`)
	}
	for _, pattern := range patterns {
		if err := glob.Validate(pattern); err != nil {
			return err
		}
	}
	return nil
}

// InScope returns the learnings that apply to any of the paths.
func InScope(all []Learning, paths []string) []Learning {
	return slices.DeleteFunc(slices.Clone(all), func(l Learning) bool {
		patterns := l.Globs()
		return !slices.ContainsFunc(paths, func(path string) bool { return glob.Any(patterns, path) })
	})
}

// Load reads every file of learnings that exists. Ids come back unique: an entry that repeats
// another is dropped, and one that only shares its id is numbered.
func Load(read func(path string) ([]byte, error)) ([]Learning, error) {
	var all []Learning
	seen := map[Learning]bool{}
	ids := idCounts{}
	for _, file := range Files() {
		data, err := read(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("read the learnings: %w", err)
		}
		entries, err := Parse(file, data)
		if err != nil {
			return nil, err
		}
		for _, l := range entries {
			if seen[l] {
				continue
			}
			seen[l] = true
			l.ID = ids.unique(l.ID)
			all = append(all, l)
		}
	}
	return all, nil
}

// idCounts holds, for each id in use, the last number that was put after it: 1 if none was.
type idCounts map[string]int

// unique returns the first of id, id-2, id-3 and so on that is not in use, and takes it.
func (counts idCounts) unique(id string) string {
	candidate := id
	for counts[candidate] > 0 {
		counts[id]++
		candidate = fmt.Sprintf("%s-%d", id, counts[id])
	}
	counts[candidate] = 1
	return candidate
}
