package githubtest

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/diff"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"
)

// maxPatch is the size past which GitHub shows no diff for a file.
const maxPatch = 500_000

// fileDiff is one file of a comparison.
type fileDiff struct {
	from, to string // either is empty for an added or a removed file
	blob     string
	patch    string // empty for a pure rename, a binary file and a huge one
	chunks   []diff.Chunk
}

func (d *fileDiff) path() string { return cmp.Or(d.to, d.from) }

// diff compares two commits, finding renames as git does.
func (g *Git) diff(from, to string) []fileDiff {
	if files, cached := g.diffs[[2]string{from, to}]; cached {
		return files
	}
	var trees [2]*gitobject.Tree
	for i, id := range []string{from, to} {
		var err error
		trees[i], err = g.commit(id).Tree()
		g.check(err)
	}
	changes, err := gitobject.DiffTreeWithOptions(context.Background(), trees[0], trees[1],
		&gitobject.DiffTreeOptions{DetectRenames: true, RenameScore: 50})
	g.check(err)
	var files []fileDiff
	for _, change := range changes {
		patch, err := change.Patch()
		g.check(err)
		file := fileDiff{from: change.From.Name, to: change.To.Name, blob: change.To.TreeEntry.Hash.String(), chunks: patch.FilePatches()[0].Chunks()}
		_, hunks, found := strings.Cut(patch.String(), "\n@@ ")
		if found && len(hunks) < maxPatch {
			file.patch = "@@ " + strings.TrimSuffix(hunks, "\n")
		}
		files = append(files, file)
	}
	slices.SortFunc(files, func(a, b fileDiff) int { return cmp.Compare(a.path(), b.path()) })
	g.diffs[[2]string{from, to}] = files
	return files
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// hunk numbers, from 1, the hunk that shows a line of the new file. It is 0 if none does.
func (d *fileDiff) hunk(line int) int {
	for i, header := range hunkHeader.FindAllStringSubmatch(d.patch, -1) {
		start, _ := strconv.Atoi(header[1])
		length, _ := strconv.Atoi(cmp.Or(header[2], "1"))
		if start <= line && line < start+length {
			return i + 1
		}
	}
	return 0
}

func lineCount(c diff.Chunk) int {
	return strings.Count(strings.TrimSuffix(c.Content(), "\n"), "\n") + 1
}

// carry returns the new number of an old line, or 0 if the line was changed.
func (d *fileDiff) carry(line int) int {
	before, after := 0, 0
	for _, chunk := range d.chunks {
		n := lineCount(chunk)
		if chunk.Type() != diff.Add {
			before += n
		}
		if chunk.Type() != diff.Delete {
			after += n
		}
		if line <= before {
			if chunk.Type() == diff.Equal {
				return line + after - before
			}
			break
		}
	}
	return 0
}

func (d *fileDiff) count(op diff.Operation) int {
	n := 0
	for _, chunk := range d.chunks {
		if chunk.Type() == op {
			n += lineCount(chunk)
		}
	}
	return n
}
