package importgraph

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/importgraph/imports"
	"github.com/gatepost/gatepost/internal/importgraph/resolve"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/pkg/change"
)

// Dependants lists, sorted, the files that may reach any of the paths through imports of any kind. A path
// may be a deleted file or a folder. One in no known language is taken for data that scripts import.
//
// It errs towards too many: see [Importers].
func (p *Project) Dependants(ctx context.Context, paths []string) ([]string, error) {
	byFamily := map[imports.Language][]string{}
	for _, file := range paths {
		family := imports.LanguageOf(file).Family()
		if family == imports.None {
			family = imports.JavaScript
		}
		byFamily[family] = append(byFamily[family], file)
	}
	var dependants []string
	for family, paths := range byFamily {
		importers, err := p.Importers(ctx, family, nil)
		if err != nil {
			return nil, err
		}
		dependants = append(dependants, importers.Dependants(paths)...)
	}
	slices.Sort(dependants)
	return slices.Compact(dependants), nil
}

// Importers is the imports of one family of languages, turned round: it tells which files depend on a path.
//
// Every import counts, be it for types only, dynamic or inside a function, and so do references, symlinks and
// the imports of excluded files. A file whose imports cannot be read, or that imports what should be in the
// repository and is not, may depend on anything.
type Importers struct {
	resolver *resolve.Resolver
	// byPlace and byName hold the importers under each of their resolve.Leads.
	byPlace, byName map[string][]string
	// places are the keys of byPlace, sorted.
	places []string
	// unknown are the files that may depend on anything.
	unknown []string
}

// Importers reads every file of a family, as [imports.Language.Family] gives it. If extra is not nil, it
// names more places to which a script's import may lead, such as those that only the disk tells of.
func (p *Project) Importers(ctx context.Context, family imports.Language, extra func(file, spec string) []string) (*Importers, error) {
	var sources, symlinks []change.Entry
	for _, entry := range p.entries {
		switch {
		case entry.Mode == git.Symlink:
			symlinks = append(symlinks, entry)
		case imports.LanguageOf(entry.Path).Family() == family && hasImports(entry):
			sources = append(sources, entry)
		}
	}
	if err := p.store.fill(ctx, sources, scanned); err != nil {
		return nil, err
	}
	x := &Importers{resolver: p.Resolver, byPlace: map[string][]string{}, byName: map[string][]string{}}
	for _, entry := range sources {
		file := p.store.file(entry, scanned)
		x.add(entry.Path, resolve.Leads{Unknown: file.Problem != ""})
		if family == imports.Go {
			x.add(entry.Path, resolve.Leads{Names: resolve.GoOwnNames(entry.Path)})
		}
		for _, imp := range slices.Concat(file.Imports, file.References) {
			var places []string
			if extra != nil {
				places = extra(entry.Path, imp.Spec)
			}
			x.add(entry.Path, p.Leads(entry.Path, imp, places))
		}
	}
	targets, err := p.symlinkTargets(ctx, symlinks)
	if err != nil {
		return nil, err
	}
	for i, target := range targets {
		x.add(symlinks[i].Path, resolve.Leads{Places: []string{target}})
	}
	x.places = slices.Sorted(maps.Keys(x.byPlace))
	return x, p.Err()
}

func (p *Project) symlinkTargets(ctx context.Context, symlinks []change.Entry) ([]string, error) {
	if len(symlinks) == 0 {
		return nil, nil
	}
	targets := make([]string, len(symlinks))
	err := p.store.change.Head.Read(ctx, symlinks, func(i int, content change.Content) error {
		targets[i] = path.Join(path.Dir(symlinks[i].Path), string(content.Data))
		return nil
	})
	return targets, err
}

func (x *Importers) add(file string, leads resolve.Leads) {
	for _, place := range leads.Places {
		for _, key := range []string{place, resolve.Stem(place)} {
			x.byPlace[key] = appendOnce(x.byPlace[key], file)
		}
	}
	for _, name := range leads.Names {
		x.byName[name] = appendOnce(x.byName[name], file)
	}
	if leads.Unknown {
		x.unknown = appendOnce(x.unknown, file)
	}
}

// appendOnce needs to look only at the end of the list, as files are added one after the other.
func appendOnce(files []string, file string) []string {
	if len(files) > 0 && files[len(files)-1] == file {
		return files
	}
	return append(files, file)
}

// Imported reports whether a script imports a file, or the folder that it lies directly in, by its path.
func (x *Importers) Imported(file string) bool {
	return len(x.byPlace[resolve.Stem(file)]) > 0 || len(x.byPlace[path.Dir(file)]) > 0
}

// Dependants lists, sorted, the files that may reach any of the paths. A path itself is among them only if
// it reaches one.
func (x *Importers) Dependants(paths []string) []string {
	var unknown []string
	if slices.ContainsFunc(paths, mayBeImported) {
		unknown = x.unknown
	}
	s := search{Importers: x, found: map[string]bool{}, askedPlaces: map[string]bool{}, askedNames: map[string]bool{}}
	for _, file := range paths {
		s.followFile(file)
		s.followFolders(file)
	}
	// A broken fixture says nothing of the package that it lies in, so only imports of the file itself count.
	for _, file := range unknown {
		s.followFile(file)
	}
	for len(s.pending) > 0 {
		file := s.pending[0]
		s.pending = s.pending[1:]
		s.followFile(file)
		s.followFolders(file)
	}
	dependants := slices.AppendSeq(slices.Clone(unknown), maps.Keys(s.found))
	slices.Sort(dependants)
	return slices.Compact(dependants)
}

// mayBeImported reports whether code that cannot be read might depend on a path. It would not on a lock file,
// or on the hidden settings of an editor or a tool.
func mayBeImported(file string) bool {
	if project.LanguageOf(file) != "" {
		return true
	}
	isHidden := strings.Contains("/"+file, "/.")
	return !isHidden && project.LockOf(file) == ""
}

// search is one walk from files to their importers. It asks for each place and name once.
type search struct {
	*Importers
	found                   map[string]bool
	pending                 []string
	askedPlaces, askedNames map[string]bool
}

// followFile finds the imports of a file or, if it is a folder or a link to one, of anything in it.
func (s *search) followFile(file string) {
	s.followPlace(resolve.Stem(file))
	first, _ := slices.BinarySearch(s.places, file+"/")
	for _, place := range s.places[first:] {
		if !strings.HasPrefix(place, file+"/") {
			break
		}
		s.followPlace(place)
	}
	for _, name := range s.resolver.Names(file) {
		if !s.askedNames[name] {
			s.askedNames[name] = true
			s.visit(s.byName[name])
		}
	}
}

// followFolders finds the imports of the folders and packages that hold a file.
func (s *search) followFolders(file string) {
	for dir := file; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		s.followPlace(dir)
	}
}

func (s *search) followPlace(place string) {
	if !s.askedPlaces[place] {
		s.askedPlaces[place] = true
		s.visit(s.byPlace[place])
	}
}

func (s *search) visit(importers []string) {
	for _, file := range importers {
		if !s.found[file] {
			s.found[file] = true
			s.pending = append(s.pending, file)
		}
	}
}
