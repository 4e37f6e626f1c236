package resolve

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// configDir stands, in an inherited path, for the folder of the tsconfig that inherits it.
const configDir = "${configDir}"

// tsconfigFile is a tsconfig.json or jsconfig.json as written.
type tsconfigFile struct {
	Extends                 stringList
	Files, Include, Exclude []string
	References              []struct{ Path string }
	CompilerOptions         struct {
		BaseURL, OutDir, RootDir                   *string
		Paths                                      map[string][]string
		RootDirs, ModuleSuffixes, CustomConditions []string
		VerbatimModuleSyntax, PreserveValueImports *bool
		ImportsNotUsedAsValues                     string
	}
}

// tsconfig is a project's settings with all that it extends applied. Its paths start at the repository's
// root or at configDir, except the targets of aliases, which are as written.
type tsconfig struct {
	dir                      string
	baseURL, outDir, rootDir string
	aliases                  map[string][]string
	aliasKeys                []string
	aliasDir                 string // of the file that set the aliases
	rootDirs                 []string
	suffixes, conditions     []string
	keepsUnused              *bool
	files, include, exclude  []string
	references               []string
}

func (r *Resolver) tsconfig(file string) *tsconfig {
	if config, ok := r.tsconfigs[file]; ok {
		return config
	}
	// Registered before it is filled in, so that files that extend each other come to an end.
	config := &tsconfig{dir: dirOf(file)}
	r.tsconfigs[file] = config
	written := readJSON[tsconfigFile](r, file)
	for _, name := range written.Extends {
		if parent := r.findTSConfig(config.dir, name); parent != "" {
			config.overlay(r.tsconfig(parent))
		}
	}
	config.overlay(written.anchored(config.dir))
	config.aliasKeys = slices.Sorted(maps.Keys(config.aliases))
	for _, reference := range written.References {
		if found := r.tsconfigAt(path.Join(config.dir, slashes(reference.Path))); found != "" {
			config.references = append(config.references, found)
		}
	}
	return config
}

func slashes(written string) string { return strings.ReplaceAll(written, `\`, "/") }

// anchored returns the file's own settings, with its relative paths joined to its folder.
func (f *tsconfigFile) anchored(dir string) *tsconfig {
	one := func(written *string) string {
		if written == nil {
			return ""
		}
		if strings.HasPrefix(*written, configDir) {
			return *written
		}
		return path.Join(dir, slashes(*written))
	}
	all := func(written []string) []string {
		for i := range written {
			written[i] = one(&written[i])
		}
		return written
	}
	o := f.CompilerOptions
	config := &tsconfig{
		baseURL: one(o.BaseURL), outDir: one(o.OutDir), rootDir: one(o.RootDir), rootDirs: all(o.RootDirs),
		aliases: o.Paths, aliasDir: dir, suffixes: o.ModuleSuffixes, conditions: o.CustomConditions,
		keepsUnused: cmp.Or(o.VerbatimModuleSyntax, o.PreserveValueImports),
		files:       all(f.Files), include: all(f.Include), exclude: all(f.Exclude),
	}
	if o.ImportsNotUsedAsValues != "" && config.keepsUnused == nil {
		config.keepsUnused = new(o.ImportsNotUsedAsValues != "remove")
	}
	return config
}

// overlay takes over every setting that other has.
func (c *tsconfig) overlay(other *tsconfig) {
	c.baseURL, c.outDir = cmp.Or(other.baseURL, c.baseURL), cmp.Or(other.outDir, c.outDir)
	c.rootDir, c.keepsUnused = cmp.Or(other.rootDir, c.rootDir), cmp.Or(other.keepsUnused, c.keepsUnused)
	if other.aliases != nil {
		c.aliases, c.aliasDir = other.aliases, other.aliasDir
	}
	for own, theirs := range map[*[]string][]string{
		&c.rootDirs: other.rootDirs, &c.suffixes: other.suffixes, &c.conditions: other.conditions,
		&c.files: other.files, &c.include: other.include, &c.exclude: other.exclude,
	} {
		if theirs != nil {
			*own = theirs
		}
	}
}

// expand fills in configDir.
func (c *tsconfig) expand(setting string) string {
	if rest, ok := strings.CutPrefix(setting, configDir); ok {
		return path.Join(c.dir, slashes(rest))
	}
	return setting
}

// findTSConfig follows an "extends". One that is installed or generated is not in the repository.
func (r *Resolver) findTSConfig(dir, name string) string {
	if name = slashes(name); isRelative(name) {
		return r.tsconfigAt(path.Join(dir, name))
	}
	pkg, subpath := r.localPackage(dir, name)
	if pkg == nil {
		return ""
	}
	candidates := pkg.Exports.lookup(subpath, func(string) bool { return true })
	for _, candidate := range append(candidates, subpath) {
		if found := r.tsconfigAt(path.Join(pkg.dir, candidate)); found != "" {
			return found
		}
	}
	return ""
}

func (r *Resolver) tsconfigAt(name string) string {
	for _, file := range []string{name, name + ".json", child(name, "tsconfig.json")} {
		if r.has(file) && (file != name || path.Ext(name) != "") {
			return file
		}
	}
	return ""
}

// projectOf picks the settings that govern a file: those of the nearest tsconfig or, if that does not
// include the file, of a project that it refers to and that does.
func (r *Resolver) projectOf(nearest *tsconfig, file string) *tsconfig {
	if len(nearest.references) == 0 {
		return nearest
	}
	queue := []*tsconfig{nearest}
	for i := 0; i < len(queue); i++ {
		if queue[i].includes(file) {
			return queue[i]
		}
		r.load(queue[i].references...)
		for _, reference := range queue[i].references {
			if next := r.tsconfig(reference); !slices.Contains(queue, next) {
				queue = append(queue, next)
			}
		}
	}
	return nearest
}

func (c *tsconfig) includes(file string) bool {
	matches := func(pattern string) bool {
		pattern = c.expand(pattern)
		if _, ok := below(pattern, file); ok || pattern == file {
			return true
		}
		return strings.ContainsAny(pattern, "*?") &&
			(doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file))
	}
	include := c.include
	if include == nil && c.files == nil {
		include = []string{c.dir}
	}
	return slices.ContainsFunc(c.files, matches) || slices.ContainsFunc(include, matches) && !slices.ContainsFunc(c.exclude, matches)
}

// aliased lists the places that "paths" gives for a module, and the pattern that matched.
func (c *tsconfig) aliased(spec string) (places []string, pattern string) {
	best, star := bestPattern(c.aliasKeys, spec)
	if best < 0 {
		return nil, ""
	}
	pattern = c.aliasKeys[best]
	for _, written := range c.aliases[pattern] {
		place := strings.Replace(slashes(written), "*", star, 1)
		if !strings.HasPrefix(place, configDir) {
			place = path.Join(cmp.Or(c.expand(c.baseURL), c.aliasDir), place)
		}
		places = append(places, c.expand(place))
	}
	return places, pattern
}

// bestPattern finds the key that equals name or else the one with a "*" that matches the longest start
// of it, and what the "*" stands for. It returns -1 if none matches.
func bestPattern(keys []string, name string) (best int, star string) {
	best, longest := -1, -1
	for i, key := range keys {
		prefix, suffix, wild := strings.Cut(key, "*")
		if !wild && key == name {
			return i, ""
		}
		rest, hasPrefix := strings.CutPrefix(name, prefix)
		rest, hasSuffix := strings.CutSuffix(rest, suffix)
		longer := len(prefix) > longest || len(prefix) == longest && len(key) > len(keys[best])
		if wild && hasPrefix && hasSuffix && longer {
			best, longest, star = i, len(prefix), rest
		}
	}
	return best, star
}
