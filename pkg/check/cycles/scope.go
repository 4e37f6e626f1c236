package cycles

import (
	"context"
	"slices"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/importgraph/imports"
	"github.com/gatepost/gatepost/internal/importgraph/resolve"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

// matters reports whether a change can alter the import graph.
func matters(c *change.Change, cfg *config.Config) bool {
	return slices.ContainsFunc(c.Files, func(f change.File) bool {
		return importgraph.IsSource(f.New, cfg) || disturbs(f, cfg) != imports.None
	})
}

// disturbs names the family of languages, if any, in which a changed file can redirect or break the
// imports of files that it does not itself reach: it is a setting, or a module that is gone.
func disturbs(f change.File, cfg *config.Config) imports.Language {
	cameOrWent := f.Old.Path != f.New.Path
	for _, entry := range []change.Entry{f.Old, f.New} {
		if family := resolve.Steers(entry.Path, cameOrWent); family != imports.None && !cfg.Excludes(entry.Path) {
			return family
		}
	}
	if cameOrWent && resolve.IsSource(f.Old.Path) {
		return imports.LanguageOf(f.Old.Path).Family()
	}
	return imports.None
}

// suspects lists, sorted, the files whose links may differ from the base's, and apart the added ones.
// An added file can also capture the imports of others, but only those that it reaches can then be on a
// cycle with it.
func (c *comparison) suspects(ctx context.Context) (files, added []string, err error) {
	disturbed := map[imports.Language]bool{}
	for _, f := range c.change.Files {
		if family := disturbs(f, c.config); family != imports.None {
			disturbed[family] = true
		}
		if importgraph.IsSource(f.New, c.config) {
			files = append(files, f.New.Path)
			if f.New.Path != f.Old.Path {
				added = append(added, f.New.Path)
			}
		}
	}
	// A changed file is always parsed, so that an error of syntax in it is named.
	if err := c.head.Load(ctx, files); err != nil {
		return nil, nil, err
	}
	if !disturbed[imports.JavaScript] {
		became, err := c.typeBecameValue(ctx, files)
		if err != nil {
			return nil, nil, err
		}
		if became {
			disturbed[imports.JavaScript] = true
		}
	}
	if len(disturbed) > 0 {
		for _, file := range c.head.Sources() {
			if disturbed[imports.LanguageOf(file).Family()] {
				files = append(files, file)
			}
		}
	}
	return sortedSet(files), added, nil
}

// typeBecameValue reports whether the changed files may export a value under a name that was a type's.
// That brings to life the re-exports of it, wherever they are.
func (c *comparison) typeBecameValue(ctx context.Context, files []string) (bool, error) {
	if err := c.base.Load(ctx, files); err != nil {
		return false, err
	}
	lost, gained := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		balance := map[imports.Export]int{}
		for _, e := range c.base.Exports(file) {
			balance[e]--
		}
		for _, e := range c.head.Exports(file) {
			balance[e]++
		}
		for e, n := range balance {
			if n < 0 && (e.Type || e.Spec != "") {
				lost[e.Name] = true
			} else if n > 0 && !e.Type {
				gained[e.Name] = true
			}
		}
	}
	for name := range gained {
		if lost[name] || lost[imports.Star] || name == imports.Star && len(lost) > 0 {
			return true, nil
		}
	}
	return false, nil
}

// narrow leaves out the suspects whose sketch shows that they can have no finding, and makes the rest exact.
func (c *comparison) narrow(ctx context.Context, files []string) ([]string, error) {
	var rough, olds []string
	for _, file := range files {
		if c.head.IsRough(file) {
			rough = append(rough, file)
			olds = append(olds, c.moves.oldPath(file))
		}
	}
	if _, err := c.head.Loops(ctx, rough, rough); err != nil {
		return nil, err
	}
	if err := c.base.Sketch(ctx, olds); err != nil {
		return nil, err
	}
	return c.confirmFaults(ctx, files)
}

// confirmFaults parses the rough files that seem to break the order of layers or to import what is not there.
// It returns the files that are then exact.
func (c *comparison) confirmFaults(ctx context.Context, files []string) ([]string, error) {
	var doubtful []string
	for _, file := range files {
		if c.head.IsRough(file) && (len(c.dangling(file)) > 0 || slices.ContainsFunc(c.head.Links(file), c.goesUp)) {
			doubtful = append(doubtful, file)
		}
	}
	err := c.head.Load(ctx, doubtful)
	return slices.DeleteFunc(files, c.head.IsRough), err
}

func sortedSet(files []string) []string {
	slices.Sort(files)
	return slices.Compact(files)
}
