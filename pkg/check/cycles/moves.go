package cycles

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph"
)

// moves pairs the base's paths with the head's.
type moves struct{ forward, back map[string]string }

func (m moves) oldPath(file string) string { return cmp.Or(m.back[file], file) }

// headNode is the head's name for the node of a file in the base.
func (c *comparison) headNode(old string) string {
	if node := importgraph.NodeOf(old); node != old && len(c.head.GoFiles(node)) > 0 {
		return node
	}
	return importgraph.NodeOf(cmp.Or(c.moves.forward[old], old))
}

// findMoves adds to git's renames those that it misses. A short file whose imports were rewritten for its
// new place has too little left in common with its old self.
func (c *comparison) findMoves(ctx context.Context) error {
	c.moves = moves{c.change.Renames(), map[string]string{}}
	for old, file := range c.moves.forward {
		c.moves.back[file] = old
	}
	var deleted, added []string
	for _, f := range c.change.Files {
		if f.New.Path == "" && importgraph.IsSource(f.Old, c.config) {
			deleted = append(deleted, f.Old.Path)
		} else if f.Old.Path == "" && importgraph.IsSource(f.New, c.config) {
			added = append(added, f.New.Path)
		}
	}
	if len(deleted) == 0 || len(added) == 0 {
		return nil
	}
	oldTexts, err := withoutModuleNames(ctx, c.base, deleted)
	if err != nil {
		return err
	}
	newTexts, err := withoutModuleNames(ctx, c.head, added)
	if err != nil {
		return err
	}
	for _, trait := range []func(file, text string) string{
		func(file, text string) string { return stem(file) + "/" + text },
		func(_, text string) string { return text },
		func(file, _ string) string { return stem(file) },
	} {
		olds := groupBy(deleted, oldTexts, c.moves.forward, trait)
		for key, files := range groupBy(added, newTexts, c.moves.back, trait) {
			if len(files) != len(olds[key]) {
				continue
			}
			for i, old := range olds[key] {
				c.moves.forward[old] = files[i]
				c.moves.back[files[i]] = old
			}
		}
	}
	return nil
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// groupBy sorts the files that are not yet paired by a trait.
func groupBy(files, texts []string, paired map[string]string, trait func(file, text string) string) map[string][]string {
	groups := map[string][]string{}
	for i, file := range files {
		if paired[file] == "" {
			key := trait(file, texts[i])
			groups[key] = append(groups[key], file)
		}
	}
	return groups
}

// withoutModuleNames returns the text of each file with the names of the modules that it imports cut out.
func withoutModuleNames(ctx context.Context, project *importgraph.Project, files []string) ([]string, error) {
	if err := project.Load(ctx, files); err != nil {
		return nil, err
	}
	texts, err := project.Texts(ctx, files)
	for i, file := range files {
		lines := strings.Split(texts[i], "\n")
		for _, link := range slices.CompactFunc(slices.Clone(project.Links(file)), sameStatement) {
			for n := link.Line - 1; n < len(lines); n++ {
				if before, after, found := strings.Cut(lines[n], link.Spec); found {
					lines[n] = before + after
					break
				}
			}
		}
		texts[i] = strings.Join(lines, "\n")
	}
	return texts, err
}

func sameStatement(a, b importgraph.Link) bool { return a.Line == b.Line && a.Spec == b.Spec }
