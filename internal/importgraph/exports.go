package importgraph

import (
	"context"
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph/imports"
)

// maxHops is through how many files a name is traced before it is taken for a value.
const maxHops = 16

// symbol is a name asked of a file or, without a file, what a name was found to be. Beyond an
// "export type * from" it is typeOnly whatever it is.
type symbol struct {
	file, name      string
	typeOnly, class bool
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

// doubt is a link of kind Reexport or Metadata, whose real kind depends on what its names stand for.
type doubt struct {
	link  *Link
	names string
}

func (p *Project) settle(ctx context.Context, doubts []doubt) error {
	targets := make([]string, len(doubts))
	for i, d := range doubts {
		targets[i] = d.link.To
	}
	if err := p.store.fill(ctx, p.unloaded(targets)); err != nil {
		return err
	}
	for _, d := range doubts {
		kind := imports.Type
		for name := range strings.FieldsSeq(d.names) {
			found, err := p.trace(ctx, symbol{file: d.link.To, name: name})
			if err != nil {
				return err
			}
			if !found.typeOnly && (found.class || d.link.Kind == imports.Reexport) {
				kind = imports.Load
				break
			}
		}
		d.link.Kind = kind
	}
	return nil
}

// trace follows a name to its declaration. One that it cannot find is a plain value.
func (p *Project) trace(ctx context.Context, start symbol) (symbol, error) {
	level, seen := []symbol{start}, map[symbol]bool{}
	for hop := 0; hop < maxHops && len(level) > 0; hop++ {
		if err := p.readOffers(ctx, level); err != nil {
			return symbol{}, err
		}
		var next []symbol
		for _, s := range level {
			o := p.offers[s.file]
			sources := o.stars
			if source, named := o.names[s.name]; named && s.typeOnly {
				return s, nil
			} else if named && source.file == "" {
				return source, nil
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
	return symbol{}, nil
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
			source := symbol{name: e.Original, typeOnly: e.Type, class: e.Class}
			if e.Spec != "" {
				if found := p.Resolve(file, imports.Import{Spec: e.Spec}).Files; len(found) > 0 {
					source.file = found[0]
				}
			}
			if e.Name == imports.Star {
				o.stars = append(o.stars, source)
			} else if !o.names[e.Name].class { // a namespace can share a class's name
				o.names[e.Name] = source
			}
		}
		p.offers[file] = o
	}
	return nil
}
