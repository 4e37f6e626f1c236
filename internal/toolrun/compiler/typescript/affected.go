package typescript

import (
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
)

// spread follows a change from the files that it touches to every project whose errors may differ.
type spread struct {
	*workspace
	affected map[*project]bool
	// altered holds the files whose types may differ, without their endings, and their folders.
	altered map[string]bool
	// wholly holds folders in which any file may differ: build output and submodules.
	wholly []string
}

// findAffected lists the projects to check.
func (w *workspace) findAffected(touched []string) ([]*project, error) {
	s := &spread{workspace: w, affected: map[*project]bool{}, altered: map[string]bool{}, wholly: w.Submodules()}
	for _, file := range touched {
		s.alter(file)
		for _, p := range w.projects {
			if !s.affected[p] && !isInstalled(file) && s.isSetUpBy(p, file) {
				s.affect(p)
			}
		}
		for _, p := range s.holders(file) {
			s.affect(p)
		}
	}
	for grew := true; grew && slices.ContainsFunc(w.projects, s.isSpared); {
		if err := w.scan(); err != nil {
			return nil, err
		}
		before := len(s.affected) + len(s.altered)
		s.step()
		grew = len(s.affected)+len(s.altered) > before
	}
	return slices.DeleteFunc(slices.Clone(w.projects), func(p *project) bool {
		return !s.affected[p] || len(p.sources) == 0 && !s.lostReference(p) && !s.missesItsSources(p)
	}), nil
}

func (s *spread) isSpared(p *project) bool { return !s.affected[p] && len(p.sources) > 0 }

// lostReference reports whether a list of projects names one that is gone.
func (s *spread) lostReference(p *project) bool {
	return p.Broken && slices.ContainsFunc(p.Sources[1:], func(file string) bool { return s.Touches(file) && !s.Has(s.ctx, file) })
}

// missesItsSources reports whether a project that no other extends seems to include none of the
// scripts beside it. The compiler either finds them, on a disk that ignores letter case, or says so.
func (s *spread) missesItsSources(p *project) bool {
	isExtended := slices.ContainsFunc(s.projects, func(other *project) bool { return slices.Contains(other.Sources[1:], p.file) })
	return len(p.Include) > 0 && len(p.references) == 0 && !isExtended && slices.ContainsFunc(s.scripts, func(e change.Entry) bool {
		return isTyped(e.Path) && toolrun.Under(p.Dir, e.Path) && len(s.owners(e.Path)) == 0 && slices.Contains(s.nearest(e.Path), p)
	})
}

// isSetUpBy reports whether a file decides a project's settings or its packages.
func (s *spread) isSetUpBy(p *project, file string) bool {
	dir := path.Dir(file)
	switch {
	case slices.Contains(p.Sources, file):
		return true
	case path.Base(file) == "package.json":
		nearest := s.Nearest(s.ctx, p.Dir, "package.json")
		return nearest == file || toolrun.Under(dir, p.Dir) && !s.Has(s.ctx, file) ||
			toolrun.Under(p.Dir, dir) && slices.ContainsFunc(p.sources, func(e change.Entry) bool { return toolrun.Under(dir, e.Path) })
	case IsLock(file) && toolrun.Under(dir, p.Dir):
		if nearest := s.Nearest(s.ctx, p.Dir, lockNames...); nearest != "" && !toolrun.Under(path.Dir(nearest), dir) {
			return false
		}
		// An example that the install has passed over is not this lock file's business.
		isDone := toolrun.FileVersion(s.OnDisk(path.Join(dir, "node_modules"))) != ""
		return !isDone || len(notInstalled(s.ctx, s.View, p.Dir)) == len(notInstalled(s.ctx, s.View, dir))
	}
	return false
}

// holders lists the projects that a touched script or submodule is part of. A script that none
// includes may still be imported by the nearest.
func (s *spread) holders(file string) []*project {
	if slices.Contains(s.wholly, file) && !isInput(file) {
		file = path.Join(file, "index.ts")
	}
	if !isTyped(file) && !isPlain(file) || isInstalled(file) {
		return nil
	}
	if owners := s.owners(file); len(owners) > 0 {
		return owners
	}
	return slices.DeleteFunc(s.nearest(file), func(p *project) bool { return isPlain(file) && !p.allowsJS() })
}

func (s *spread) affect(p *project) {
	if s.affected[p] {
		return
	}
	s.affected[p] = true
	if len(s.projects) == 1 {
		return
	}
	for _, source := range p.sources {
		// A file that also has a project closer by is affected when that one is.
		if !slices.ContainsFunc(s.owners(source.Path), p.isAbove) {
			s.alter(source.Path)
		}
	}
	for _, dir := range []string{p.OutDir, p.DeclarationDir} {
		if dir != "" {
			s.wholly = append(s.wholly, p.Expand(dir))
		}
	}
}

func (s *spread) alter(file string) {
	s.altered[stem(file)] = true
	for _, dir := range toolrun.Upward(path.Dir(file)) {
		s.altered[dir+"/"] = true
	}
}

// stem drops the endings that an import may leave out or spell otherwise.
func stem(file string) string {
	if isTyped(file) || isPlain(file) || path.Ext(file) == ".json" {
		return strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), ".d")
	}
	return file
}

func (s *spread) isAltered(t target) bool {
	return s.altered[stem(t.place)] || s.altered[t.place+"/"] ||
		toolrun.UnderAny(s.wholly, t.place)
}

// step spreads the change by one import or reference.
func (s *spread) step() {
	for _, script := range s.scripts {
		if !slices.ContainsFunc(s.imports[script.Path], s.isAltered) {
			continue
		}
		s.alter(script.Path)
		for _, p := range s.owners(script.Path) {
			s.affect(p)
		}
	}
	for _, p := range s.projects {
		var ambient []target
		for _, root := range p.TypeRoots {
			ambient = append(ambient, target{place: p.Expand(root)})
		}
		for _, name := range p.Types {
			ambient = append(ambient, s.targets(p.Dir, name, nil)...)
		}
		if slices.ContainsFunc(ambient, s.isAltered) || slices.ContainsFunc(p.references, func(r *project) bool { return s.affected[r] }) {
			s.affect(p)
		}
	}
}
