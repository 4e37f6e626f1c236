package blame

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// edits knows which names each changed file gained or lost, and on which line.
type edits struct {
	change *change.Change
	// byPath holds each changed file under its old and its new path.
	byPath map[string]change.File
	loaded map[change.File]fileEdits
}

// fileEdits holds lines of the head. They are 0 in a deleted file.
type fileEdits struct {
	firstLine int
	// lineOf gives the first changed line that has, or had, a name.
	lineOf map[string]int
}

func newEdits(c *change.Change) *edits {
	e := &edits{change: c, byPath: map[string]change.File{}, loaded: map[change.File]fileEdits{}}
	for _, f := range c.Files {
		e.byPath[f.Old.Path] = f
		e.byPath[f.New.Path] = f
	}
	delete(e.byPath, "")
	return e
}

func (e *edits) load(ctx context.Context, files []change.File) error {
	var missing []change.File
	var oldPaths, newPaths []string
	for _, f := range files {
		if _, ok := e.loaded[f]; !ok {
			missing = append(missing, f)
			oldPaths = append(oldPaths, f.Old.Path)
			newPaths = append(newPaths, f.New.Path)
		}
	}
	isAbsent := func(file string) bool { return file == "" }
	before, err := e.change.Base.ReadLines(ctx, slices.DeleteFunc(oldPaths, isAbsent))
	if err != nil {
		return err
	}
	after, err := e.change.Head.ReadLines(ctx, slices.DeleteFunc(newPaths, isAbsent))
	if err != nil {
		return err
	}
	for _, f := range missing {
		e.loaded[f] = compare(f, before[f.Old.Path], after[f.New.Path])
	}
	return nil
}

func compare(f change.File, before, after []string) fileEdits {
	found := fileEdits{lineOf: map[string]int{}}
	record := func(text string, line int) {
		for _, name := range names(text) {
			if _, known := found.lineOf[name]; !known {
				found.lineOf[name] = line
			}
		}
	}
	for i, hunk := range change.MapLines(before, after) {
		start := min(hunk.NewStart, len(after))
		if i == 0 {
			found.firstLine = start
		}
		for offset, line := range after[hunk.NewStart-1:][:hunk.NewLines] {
			record(line, start+offset)
		}
		for offset, line := range before[hunk.OldStart-1:][:hunk.OldLines] {
			record(line, start+min(offset, max(hunk.NewLines-1, 0)))
		}
	}
	if f.Old.Path != "" && f.Old.Path != f.New.Path {
		// An import that no longer resolves quotes the name of the file.
		record(strings.TrimSuffix(path.Base(f.Old.Path), path.Ext(f.Old.Path)), 0)
	}
	return found
}

// likeliest picks the changed line that best matches a finding. A name on the finding's own line counts,
// and counts more if the message has it too; the nearest suspect wins a tie.
func (e *edits) likeliest(suspects []change.File, f *finding.Finding) finding.Anchor {
	weights := weighNames(f)
	var best finding.Anchor
	bestScore := -1
	for _, suspect := range suspects {
		line, score := e.loaded[suspect].bestLine(weights)
		if score > bestScore {
			best = finding.Anchor{File: pathOf(suspect), Line: line}
			bestScore = score
		}
	}
	return best
}

func (f fileEdits) bestLine(weights map[string]int) (line, score int) {
	scores := map[int]int{}
	for name, weight := range weights {
		if at, ok := f.lineOf[name]; ok {
			scores[at] += weight
		}
	}
	line = f.firstLine
	for at, sum := range scores {
		if sum > score || sum == score && at < line {
			line, score = at, sum
		}
	}
	return line, score
}

// keywords are on too many lines to tie one to another.
var keywords = names(`and as async await class const def else export false fn for from func function if impl import in
	is let mut new nil none not null of or pub return self this true type use var`)

func weighNames(f *finding.Finding) map[string]int {
	weights := map[string]int{}
	for _, name := range names(f.Excerpt) {
		weights[name] = 2
	}
	inMessage := names(f.Title)
	slices.Sort(inMessage)
	for _, name := range slices.Compact(inMessage) {
		weights[name] = 2*weights[name] + 1
	}
	for _, keyword := range keywords {
		delete(weights, keyword)
	}
	return weights
}

func names(line string) []string {
	words := strings.FieldsFunc(line, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	isNumber := func(word string) bool { return '0' <= word[0] && word[0] <= '9' }
	return slices.DeleteFunc(words, isNumber)
}
