package importgraph

import (
	"context"
	"math"
	"slices"

	"github.com/gatepost/gatepost/internal/importgraph/imports"
	"github.com/gatepost/gatepost/internal/importgraph/resolve"
	"github.com/gatepost/gatepost/pkg/change"
)

// maxRounds is how many times a walk stops to parse the next few files before it parses all the rest at
// once. Without it a long chain would be read a file at a time.
const maxRounds = 64

// Reached is what some files lead to through imports of any kind.
type Reached struct {
	// Files are the starting files and all that they reach, nearest first. A Go file brings its package, and
	// a module the declarations beside it.
	Files []string
	// Links are all the imports of Files. One with neither To nor Missing names an outside package.
	Links []Link
	// Incomplete is set if one of Files cannot be read or has a Missing link, so that more may be reached.
	Incomplete bool
}

// Dependencies follows the files' imports of any kind, through excluded files too. It reads only what it
// reaches.
func (p *Project) Dependencies(ctx context.Context, files []string) (Reached, error) {
	var reached Reached
	var err error
	reached.Files, err = p.walk(ctx, files, scanned, p.Companions, func(level []string, follow func(string)) error {
		links, err := p.AllLinks(ctx, level)
		reached.Links = append(reached.Links, links...)
		for _, link := range links {
			follow(link.To)
		}
		return err
	})
	if err != nil {
		return Reached{}, err
	}
	isMissing := func(link Link) bool { return link.Missing }
	isUnparsed := func(entry change.Entry) bool { return p.store.file(entry, scanned).Problem != "" }
	reached.Incomplete = slices.ContainsFunc(reached.Links, isMissing) || slices.ContainsFunc(p.withImports(reached.Files), isUnparsed)
	return reached, nil
}

// AllLinks resolves the files' own imports and references, whether or not the config excludes the files.
// It leaves kinds Reexport and Metadata as they are.
func (p *Project) AllLinks(ctx context.Context, files []string) ([]Link, error) {
	entries := p.withImports(files)
	if err := p.store.fill(ctx, entries, scanned); err != nil {
		return nil, err
	}
	var links []Link
	for _, entry := range entries {
		file := p.store.file(entry, scanned)
		links = append(links, p.resolveAll(entry.Path, file.Imports)...)
		for _, link := range p.resolveAll(entry.Path, file.References) {
			link.Missing = false // it may be no more than words in a comment
			links = append(links, link)
		}
	}
	return links, p.Err()
}

// hasImports is IsSource for questions about all imports, where stubs and excluded files count too.
func hasImports(entry change.Entry) bool {
	return entry.Mode.IsFile() && resolve.HasImports(entry.Path)
}

func (p *Project) withImports(files []string) []change.Entry {
	var entries []change.Entry
	for _, file := range files {
		if entry := p.entry(file); hasImports(entry) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Reach sketches the files and all that they may lead to through links that count, and returns them sorted.
func (p *Project) Reach(ctx context.Context, starts []string) ([]string, error) {
	return p.reach(ctx, starts, sketched)
}

func (p *Project) reach(ctx context.Context, starts []string, e effort) ([]string, error) {
	filesOfNode := func(file string) []string {
		if imports.LanguageOf(file) == imports.Go {
			return p.GoFiles(NodeOf(file))
		}
		return []string{file}
	}
	reached, err := p.walk(ctx, starts, e, filesOfNode, func(level []string, follow func(string)) error {
		if err := p.read(ctx, level, e); err != nil {
			return err
		}
		for _, file := range level {
			for _, link := range p.Links(file) {
				if p.Counts(link) {
					follow(link.To)
				}
			}
		}
		return nil
	})
	slices.Sort(reached)
	return reached, err
}

// walk lists files breadth first. It reaches each file as the group that expand gives for it, and asks
// visit to follow the links of one level at a time.
func (p *Project) walk(ctx context.Context, starts []string, e effort, expand func(file string) []string, visit func(level []string, follow func(file string)) error) ([]string, error) {
	var reached []string
	expanded := map[string]bool{}
	listed := map[string]bool{}
	add := func(file string) {
		if file == "" || expanded[file] {
			return
		}
		expanded[file] = true
		for _, member := range expand(file) {
			if !listed[member] {
				listed[member] = true
				reached = append(reached, member)
			}
		}
	}
	for _, file := range starts {
		add(file)
	}
	limit := p.store.rounds + maxRounds
	for done := 0; done < len(reached); {
		if p.store.rounds >= limit {
			if err := p.store.fill(ctx, p.unread(p.Sources(), e), e); err != nil {
				return nil, err
			}
			limit = math.MaxInt
		}
		level := reached[done:]
		done = len(reached)
		if err := visit(level, add); err != nil {
			return nil, err
		}
	}
	return reached, nil
}
