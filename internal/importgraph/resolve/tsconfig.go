package resolve

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/tsconfig"
)

func (r *Resolver) tsconfig(file string) *tsconfig.Config {
	if r.tsconfigs == nil {
		r.tsconfigs = &tsconfig.Loader{
			Has: r.has, Text: r.text, InPackage: r.inConfigPackage,
			Problem: func(file string, err error) { r.problems[file] = err.Error() },
		}
	}
	return r.tsconfigs.Load(file)
}

// inConfigPackage follows an "extends". One that is installed or generated is not in the repository.
func (r *Resolver) inConfigPackage(dir, name string) (places []string) {
	pkg, subpath := r.localPackage(dir, name)
	if pkg == nil {
		return nil
	}
	for _, candidate := range append(pkg.Exports.lookup(subpath, anyCondition), subpath) {
		places = append(places, path.Join(pkg.dir, candidate))
	}
	return places
}

// projectOf picks the settings that govern a file: those of the nearest tsconfig or, if that does not
// include the file, of a project that it refers to and that does.
func (r *Resolver) projectOf(nearest *tsconfig.Config, file string) *tsconfig.Config {
	if len(nearest.References) == 0 {
		return nearest
	}
	queue := []*tsconfig.Config{nearest}
	for i := 0; i < len(queue); i++ {
		if queue[i].Includes(file) {
			return queue[i]
		}
		r.load(queue[i].References...)
		for _, reference := range queue[i].References {
			if next := r.tsconfig(reference); !slices.Contains(queue, next) {
				queue = append(queue, next)
			}
		}
	}
	return nearest
}

// ownerIn is projectOf, but for a file that is left to a config to which none refers.
func (r *Resolver) ownerIn(s *scope, file string) *tsconfig.Config {
	config := r.projectOf(s.nearest, file)
	if len(s.variants) == 0 || config.Dir != "" && config.Includes(file) {
		return config
	}
	for _, variant := range s.variants {
		if other := r.tsconfig(variant); other.Includes(file) {
			return other
		}
	}
	return config
}

// outreachingConfigs lists the configs that include files outside their own folders.
func (r *Resolver) outreachingConfigs() []*tsconfig.Config {
	if r.outreaching != nil {
		return r.outreaching
	}
	var files []string
	for _, file := range r.paths {
		if strings.HasSuffix(file, ".json") && project.IsTSConfig(file) && dirOf(file) != "." && !isFixture(file) {
			files = append(files, file)
		}
	}
	r.load(files...)
	r.outreaching = []*tsconfig.Config{}
	for _, file := range files {
		if strings.Contains(r.text(file), "..") && reachesOut(r.tsconfig(file)) {
			r.outreaching = append(r.outreaching, r.tsconfig(file))
		}
	}
	return r.outreaching
}

// variantsAbove lists, nearest first, the configs with longer names in the folders from dir up to top.
func (r *Resolver) variantsAbove(dir, top string) []string {
	var variants []string
	for dir := range upwards(dir) {
		for _, prefix := range []string{"tsconfig", "jsconfig"} {
			for _, file := range r.startingWith(child(dir, prefix)) {
				if dirOf(file) == dir && project.IsTSConfig(file) && path.Base(file) != prefix+".json" {
					variants = append(variants, file)
				}
			}
		}
		if dir == top {
			break
		}
	}
	return variants
}

// otherOwners yields the configs, besides the importer's own project, that include the importer and have
// a place for a module: those above it, nearest first, and then the rest.
func (q request) otherOwners(spec string) iter.Seq[*tsconfig.Config] {
	return func(yield func(*tsconfig.Config) bool) {
		for _, config := range q.candidateOwners() {
			if config == q.config || !config.Includes(q.from) {
				continue
			}
			if places, _ := config.Places(spec); len(places) > 0 && !yield(config) {
				return
			}
		}
	}
}

// candidateOwners lists the configs that could own a file in the importer's folder.
func (q request) candidateOwners() []*tsconfig.Config {
	s := q.scopes[dirOf(q.from)]
	if s.candidates != nil {
		return s.candidates
	}
	s.candidates = []*tsconfig.Config{}
	for dir := range upwards(dirOf(q.from)) {
		if file := q.firstIn(dir, project.TSConfig, project.JSConfig); file != "" {
			s.candidates = append(s.candidates, q.tsconfig(file))
		}
		for _, file := range q.variantsAbove(dir, dir) {
			s.candidates = append(s.candidates, q.tsconfig(file))
		}
	}
	s.candidates = append(s.candidates, q.outreachingConfigs()...)
	return s.candidates
}

// reachesOut reports whether a config includes files outside its own folder.
func reachesOut(config *tsconfig.Config) bool {
	return slices.ContainsFunc(slices.Concat(config.Include, config.Files), func(pattern string) bool {
		_, inside := below(config.Dir, config.Expand(pattern)+"/")
		return !inside
	})
}
