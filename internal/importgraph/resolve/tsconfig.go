package resolve

import (
	"path"
	"slices"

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
