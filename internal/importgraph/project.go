// Package importgraph tells which files of a snapshot import which, reading no more than it is asked about.
//
// Package imports scans a file's text, and a [Store] caches that by blob. Package resolve finds the file that
// an import names. A [Project] joins the two for one snapshot, and answers two kinds of question:
//
//   - What runs when a file is loaded? [Project.Reach] and [Project.Loops] follow only the imports that can
//     close a cycle. They start from a sketch, which has too many links, and parse the files whose links matter.
//     They need a [Store.Parser].
//   - What can a change affect? [Project.Dependencies] and [Project.Dependants] follow imports of every
//     kind, and what is in doubt counts.
package importgraph

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/gatepost/gatepost/internal/importgraph/imports"
	"github.com/gatepost/gatepost/internal/importgraph/resolve"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

// Link is an import, resolved.
type Link struct {
	// From is the importing file. To is the imported one, or empty if that is not in the repository.
	From, To     string
	Spec         string
	Line, Column int
	Kind         imports.Kind
	// Missing is set if the import points into the repository and nothing is there.
	Missing bool
	// Implied is set for the __init__.py of a Python package that the import only passes through.
	Implied bool
}

// NodeOf is the name in the graph of a file: its path or, in Go, its package's folder.
func NodeOf(file string) string {
	if imports.LanguageOf(file) == imports.Go {
		return path.Dir(file)
	}
	return file
}

// Project is the source files of one snapshot and their links. It is not safe for concurrent use.
type Project struct {
	*resolve.Resolver

	store        *Store
	config       *config.Config
	entries      []change.Entry
	paths        []string
	files        map[string]readFile
	unparsed     map[string]string
	exportTables map[string]exportTable
}

// readFile is a source file whose imports have been read and resolved.
type readFile struct {
	links  []Link
	effort effort
	// rough is set if the links are a superset of the real ones.
	rough bool
}

// Open lists a snapshot's files. It reads none yet.
func Open(ctx context.Context, snapshot *change.Snapshot, store *Store, cfg *config.Config) (*Project, error) {
	entries, err := snapshot.Files(ctx)
	if err != nil {
		return nil, err
	}
	p := &Project{
		store: store, config: cfg, entries: entries, paths: make([]string, len(entries)),
		files: map[string]readFile{}, unparsed: map[string]string{}, exportTables: map[string]exportTable{},
	}
	for i, entry := range entries {
		p.paths[i] = entry.Path
	}
	p.Resolver = resolve.New(p.paths, func(files []string) ([]string, error) { return p.Texts(ctx, files) })
	return p, nil
}

// IsSource reports whether an entry's imports are read under a config.
func IsSource(entry change.Entry, cfg *config.Config) bool {
	return entry.Mode.IsFile() && resolve.IsSource(entry.Path) && !cfg.Excludes(entry.Path)
}

func (p *Project) entry(file string) change.Entry {
	if i, ok := slices.BinarySearch(p.paths, file); ok {
		return p.entries[i]
	}
	return change.Entry{}
}

// Texts reads files as text. Anything but an ordinary file is empty.
func (p *Project) Texts(ctx context.Context, files []string) ([]string, error) {
	texts := make([]string, len(files))
	var entries []change.Entry
	var places []int
	for i, file := range files {
		if entry := p.entry(file); entry.Mode.IsFile() {
			entries = append(entries, entry)
			places = append(places, i)
		}
	}
	err := p.store.change.Head.Read(ctx, entries, func(i int, content change.Content) error {
		texts[places[i]] = string(text.Decode(content.Data))
		return nil
	})
	return texts, err
}

// Sources lists every source file, sorted.
func (p *Project) Sources() []string {
	var files []string
	for _, entry := range p.entries {
		if IsSource(entry, p.config) {
			files = append(files, entry.Path)
		}
	}
	return files
}

// Load parses the files and resolves their imports. It passes over those that are not sources. The Store
// must have a Parser.
func (p *Project) Load(ctx context.Context, files []string) error { return p.read(ctx, files, scanned) }

// Sketch is a quick Load that may leave files rough, and overlook errors of syntax.
func (p *Project) Sketch(ctx context.Context, files []string) error {
	return p.read(ctx, files, sketched)
}

// Confirm makes the links of the files exact, and parses only those for which a sketch will not do.
func (p *Project) Confirm(ctx context.Context, files []string) error {
	if err := p.Sketch(ctx, files); err != nil {
		return err
	}
	return p.Load(ctx, slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !p.IsRough(file) }))
}

func (p *Project) read(ctx context.Context, files []string, e effort) error {
	if p.store.Parser == nil {
		return errors.New("the import graph has no parser to tell which imports are loaded")
	}
	entries := p.unread(files, e)
	if err := p.store.fill(ctx, entries, e); err != nil {
		return err
	}
	var undecided []undecidedLink
	var unknown []string
	for _, entry := range entries {
		file := p.store.file(entry, e)
		if file.Accuracy == imports.Unknown {
			unknown = append(unknown, entry.Path)
			continue
		}
		if file.Problem != "" {
			p.unparsed[entry.Path] = file.Problem
		}
		links := p.resolveAll(entry.Path, file.Imports)
		for i := range links {
			// A script's import is always one link.
			if kind := links[i].Kind; kind == imports.Reexport || kind == imports.Metadata {
				undecided = append(undecided, undecidedLink{&links[i], file.Imports[i].Name})
			}
		}
		p.files[entry.Path] = readFile{links: links, effort: e, rough: file.Accuracy == imports.Superset}
	}
	if len(unknown) > 0 {
		if err := p.Load(ctx, unknown); err != nil {
			return err
		}
	}
	if err := p.decideKinds(ctx, undecided); err != nil {
		return err
	}
	return p.Err()
}

// unread picks the sources that have not been read with this effort or a greater one.
func (p *Project) unread(files []string, e effort) []change.Entry {
	var entries []change.Entry
	for _, file := range files {
		known, ok := p.files[file]
		if ok && (known.effort == scanned || e == sketched) {
			continue
		}
		if entry := p.entry(file); IsSource(entry, p.config) {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (p *Project) resolveAll(from string, list []imports.Import) []Link {
	links := make([]Link, 0, len(list))
	for _, imp := range list {
		result := p.Resolve(from, imp)
		link := Link{From: from, Spec: imp.Spec, Line: imp.Line, Column: imp.Column, Kind: result.Kind, Missing: result.Missing}
		if len(result.Files) == 0 {
			links = append(links, link)
		}
		for i, file := range result.Files {
			link.To = file
			link.Implied = i > 0
			links = append(links, link)
		}
	}
	return links
}

// Links returns the links of a file that was loaded or sketched, in source order.
func (p *Project) Links(file string) []Link { return p.files[file].links }

// IsRough reports whether a file was only sketched, and may have fewer or weaker links than it seems to.
func (p *Project) IsRough(file string) bool { return p.files[file].rough }

// Unreadable maps each file loaded so far that does not parse, settings files too, to the cause.
func (p *Project) Unreadable() map[string]string {
	problems := maps.Clone(p.unparsed)
	maps.Copy(problems, p.Problems())
	maps.DeleteFunc(problems, func(file, _ string) bool { return p.config.Excludes(file) })
	return problems
}

// Counts reports whether a link can be part of a cycle.
func (p *Project) Counts(link Link) bool {
	switch link.Kind {
	case imports.Load, imports.Test:
		return link.To != ""
	case imports.Type:
		return link.To != "" && p.config.Cycles.Types
	}
	return false
}
