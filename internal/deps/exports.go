package deps

import (
	"context"

	"github.com/gatepost/gatepost/internal/imports"
)

// maxHops is through how many files a re-exported name is traced before it is taken for a value.
const maxHops = 16

// symbol is a name asked of a file. It is typeOnly beyond an "export type * from".
type symbol struct {
	file, name string
	typeOnly   bool
}

// offer is a file's exports, ready for tracing.
type offer struct {
	// names leads from each name to where it is passed on from; the file is "" for one that is not.
	names map[string]symbol
	stars []symbol
}

// Exports lists what a loaded TypeScript file exports.
func (p *Project) Exports(file string) []imports.Export {
	if entry := p.entry(file); IsSource(entry, p.config) {
		return p.store.exports(entry)
	}
	return nil
}

// settleReexports gives each link of kind Reexport its real kind: Type if it passes on types alone.
func (p *Project) settleReexports(ctx context.Context, links []*Link) error {
	targets := make([]string, len(links))
	for i, link := range links {
		targets[i] = link.To
	}
	if err := p.store.fill(ctx, p.unloaded(targets)); err != nil {
		return err
	}
	var from string
	var passed map[string][]string // the names that from takes, by module
	for _, link := range links {
		if link.From != from {
			from, passed = link.From, map[string][]string{}
			for _, e := range p.Exports(from) {
				if e.Original != "" {
					passed[e.Spec] = append(passed[e.Spec], e.Original)
				}
			}
		}
		link.Kind = imports.Load
		for _, name := range passed[link.Spec] {
			isType, err := p.isType(ctx, symbol{file: link.To, name: name})
			if err != nil {
				return err
			}
			if link.Kind = imports.Type; !isType {
				link.Kind = imports.Load
				break
			}
		}
	}
	return nil
}

// isType traces a name to its declaration. One that it cannot find is a value.
func (p *Project) isType(ctx context.Context, start symbol) (bool, error) {
	level, seen := []symbol{start}, map[symbol]bool{}
	for hop := 0; hop < maxHops && len(level) > 0; hop++ {
		if err := p.readOffers(ctx, level); err != nil {
			return false, err
		}
		var next []symbol
		for _, s := range level {
			o := p.offers[s.file]
			sources := o.stars
			if source, named := o.names[s.name]; named && (source.file == "" || s.typeOnly) {
				return source.typeOnly || s.typeOnly, nil
			} else if named {
				sources, s.name = []symbol{source}, source.name
			}
			for _, source := range sources {
				if source.name, source.typeOnly = s.name, source.typeOnly || s.typeOnly; !seen[source] {
					seen[source], next = true, append(next, source)
				}
			}
		}
		level = next
	}
	return false, nil
}

func (p *Project) readOffers(ctx context.Context, symbols []symbol) error {
	var files []string
	for _, s := range symbols {
		if _, known := p.offers[s.file]; !known {
			files = append(files, s.file)
		}
	}
	if err := p.store.fill(ctx, p.unloaded(files)); err != nil {
		return err
	}
	for _, file := range files {
		o := offer{names: map[string]symbol{}}
		for _, e := range p.Exports(file) {
			source := symbol{name: e.Original, typeOnly: e.Type}
			if e.Spec != "" {
				if found := p.Resolve(file, imports.Import{Spec: e.Spec}).Files; len(found) > 0 {
					source.file = found[0]
				}
			}
			if e.Name == imports.Star {
				o.stars = append(o.stars, source)
			} else {
				o.names[e.Name] = source
			}
		}
		p.offers[file] = o
	}
	return nil
}
