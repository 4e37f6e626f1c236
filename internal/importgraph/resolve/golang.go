package resolve

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gatepost/gatepost/internal/importgraph/imports"
	"github.com/gatepost/gatepost/internal/project"
)

// goScope is what the packages of one module can import from the repository.
type goScope struct {
	// modules maps a module path to its folder, for the module itself, its workspace and its replacements.
	modules  map[string]string
	required map[string]bool
	results  map[string]Result
}

func ignoredByGo(file string) bool {
	for name := range strings.SplitSeq(file, "/") {
		if name == "testdata" || name == "vendor" || name == "node_modules" {
			return true
		}
	}
	name := path.Base(file)
	return name[0] == '_' || name[0] == '.'
}

// GoFiles lists the files of the Go package in a folder, its tests among them.
func (r *Resolver) GoFiles(dir string) []string {
	return slices.DeleteFunc(r.in(dir), func(file string) bool {
		return imports.LanguageOf(file) != imports.Go || ignoredByGo(file)
	})
}

func (r *Resolver) resolveGo(from string, imp imports.Import) Result {
	s := r.goScope(dirOf(from))
	result, ok := s.results[imp.Spec]
	if !ok {
		result = r.findGoPackage(s, imp.Spec)
		s.results[imp.Spec] = result
	}
	result.Kind = imp.Kind
	if imp.Kind == imports.Load && project.IsGoTest(from) {
		result.Kind = imports.Test
	}
	return result
}

// findGoPackage tries the modules whose paths start the import path, longest first.
func (r *Resolver) findGoPackage(s *goScope, importPath string) Result {
	for module := range upwards(importPath) {
		dir, linked := s.modules[module]
		if !linked {
			// Imported by its published version, which will hold this code in time.
			dir = r.goModules[module]
		}
		if dir != "" {
			dir = path.Join(dir, strings.TrimPrefix(importPath, module))
			for _, file := range r.GoFiles(dir) {
				if !project.IsGoTest(file) {
					return Result{Files: []string{file}}
				}
			}
		}
		if linked || s.required[module] {
			return Result{Missing: linked && !r.opaque(child(dir, project.GoMod))}
		}
	}
	return Result{}
}

func (r *Resolver) goScope(dir string) *goScope {
	s := r.goScopes[dir]
	if s != nil {
		return s
	}
	file := r.nearest(dir, project.GoMod)
	switch {
	case file == "":
		s = &goScope{results: map[string]Result{}}
	case dirOf(file) != dir:
		s = r.goScope(dirOf(file))
	default:
		s = r.readGoModule(dir)
	}
	r.goScopes[dir] = s
	return s
}

func (r *Resolver) readGoModule(dir string) *goScope {
	r.indexGoModules()
	s := &goScope{modules: map[string]string{}, required: map[string]bool{}, results: map[string]Result{}}
	r.readGoDirectives(s, child(dir, project.GoMod))
	if work := r.nearest(dir, project.GoWork); work != "" {
		r.readGoDirectives(s, work)
	}
	s.modules[r.goModulePath(dir)] = dir
	return s
}

// readGoDirectives reads a go.mod or go.work by its syntax alone, so that a directive from a newer Go
// release does no harm.
func (r *Resolver) readGoDirectives(s *goScope, file string) {
	parsed, err := modfile.ParseLax(file, []byte(r.text(file)), func(_, version string) (string, error) { return version, nil })
	if err != nil {
		r.problems[file], _, _ = strings.Cut(strings.Replace(err.Error(), file+":", "line ", 1), "\n")
		return
	}
	for _, statement := range parsed.Syntax.Stmt {
		switch statement := statement.(type) {
		case *modfile.Line:
			r.applyGoDirective(s, dirOf(file), statement.Token)
		case *modfile.LineBlock:
			for _, line := range statement.Line {
				r.applyGoDirective(s, dirOf(file), slices.Concat(statement.Token, line.Token))
			}
		}
	}
}

func (r *Resolver) applyGoDirective(s *goScope, dir string, words []string) {
	if len(words) < 2 {
		return
	}
	first := strings.Trim(words[1], `"`)
	last := strings.Trim(words[len(words)-1], `"`)
	place := path.Join(dir, slashes(last))
	switch {
	case words[0] == "require":
		s.required[first] = true
	case words[0] == "replace" && modfile.IsDirectoryPath(last) && !path.IsAbs(last):
		s.modules[first] = place
	case words[0] == "use" && r.has(child(place, project.GoMod)):
		s.modules[r.goModulePath(place)] = place
	}
}

func (r *Resolver) goModulePath(dir string) string {
	return modfile.ModulePath([]byte(r.text(child(dir, project.GoMod))))
}

// indexGoModules finds the repository's modules. A path that several share maps to no folder.
func (r *Resolver) indexGoModules() {
	if r.goModules != nil {
		return
	}
	r.goModules = map[string]string{}
	files := slices.DeleteFunc(r.named(".", project.GoMod), ignoredByGo)
	r.load(files...)
	for _, file := range files {
		dir := dirOf(file)
		module := r.goModulePath(dir)
		if _, shared := r.goModules[module]; shared {
			dir = ""
		}
		r.goModules[module] = dir
	}
}
