// Package blame finds the changed place that most likely caused a finding in an untouched file.
//
// The suspects are the changed files that the finding's file reaches through imports, nearest first.
// If it reaches none, they are the changed files of its language and its project's settings, nearest
// folder first. Among them, a changed line that shares a name with the finding wins.
package blame

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
)

// maxFiles is how many untouched files get anchors, which is more than a pull request gets threads.
const maxFiles = 200

// Anchor sets the Anchor of each finding in a file that the change did not touch. It is a
// [check.Check]'s Anchor. A finding with no suspect keeps none.
func Anchor(ctx context.Context, pass *check.Pass, findings []finding.Finding) error {
	byFile := inUntouchedFiles(pass.Change, findings)
	if len(byFile) == 0 {
		return nil
	}
	store := importgraph.OpenStore(pass.Change, pass.NoCache)
	defer store.Save(ctx)
	// The base is asked too, since only there does an import lead to a file that the change took away.
	var graphs []*importgraph.Project
	for _, snapshot := range []*change.Snapshot{pass.Change.Head, pass.Change.Base} {
		graph, err := importgraph.Open(ctx, snapshot, store, pass.Config)
		if err != nil {
			return err
		}
		graphs = append(graphs, graph)
	}
	edits := newEdits(pass.Change)
	for file, inFile := range byFile {
		suspects, err := reachedChanges(ctx, graphs, edits, file)
		if err != nil {
			return err
		}
		if len(suspects) == 0 {
			suspects = relatedChanges(pass.Change, file)
		}
		if err := edits.load(ctx, suspects); err != nil {
			return err
		}
		for _, f := range inFile {
			f.Anchor = edits.likeliest(suspects, f)
		}
	}
	return nil
}

func inUntouchedFiles(c *change.Change, findings []finding.Finding) map[string][]*finding.Finding {
	touched := map[string]bool{}
	for _, f := range c.Files {
		touched[f.Old.Path] = true
		touched[f.New.Path] = true
	}
	byFile := map[string][]*finding.Finding{}
	for i := range findings {
		f := &findings[i]
		hasRoom := len(byFile) < maxFiles || byFile[f.File] != nil
		if f.File != "" && !touched[f.File] && hasRoom {
			byFile[f.File] = append(byFile[f.File], f)
		}
	}
	return byFile
}

// reachedChanges lists the changed files that a file imports, directly or not, nearest first.
func reachedChanges(ctx context.Context, graphs []*importgraph.Project, edits *edits, file string) ([]change.File, error) {
	var suspects []change.File
	seen := map[change.File]bool{}
	for _, graph := range graphs {
		reached, err := graph.Dependencies(ctx, []string{file})
		if err != nil {
			return nil, err
		}
		for _, name := range reached.Files {
			changed, ok := edits.byPath[name]
			if ok && !seen[changed] {
				seen[changed] = true
				suspects = append(suspects, changed)
			}
		}
	}
	return suspects, nil
}

// relatedChanges lists the changed sources and settings of a file's ecosystem, nearest folder first.
func relatedChanges(c *change.Change, file string) []change.File {
	ecosystem := project.LanguageOf(file).Ecosystem()
	if ecosystem == "" {
		return nil
	}
	var suspects []change.File
	for _, changed := range c.Files {
		if ecosystemOf(pathOf(changed)) == ecosystem {
			suspects = append(suspects, changed)
		}
	}
	slices.SortStableFunc(suspects, func(a, b change.File) int {
		return sharedFolders(pathOf(b), file) - sharedFolders(pathOf(a), file)
	})
	return suspects
}

func ecosystemOf(file string) project.Ecosystem {
	switch {
	case project.IsTSConfig(file):
		return project.NPM
	case slices.Contains(project.PythonCheckerConfigs(), path.Base(file)):
		return project.PyPI
	case project.PackagingOf(file) != "":
		return project.PackagingOf(file)
	}
	return project.LanguageOf(file).Ecosystem()
}

// sharedFolders counts the leading folders that two paths have in common.
func sharedFolders(a, b string) int {
	shared := 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		shared = i + 1
	}
	return strings.Count(a[:shared], "/")
}

// pathOf is the name by which a pull request lists a changed file.
func pathOf(f change.File) string {
	if f.New.Path == "" {
		return f.Old.Path
	}
	return f.New.Path
}
