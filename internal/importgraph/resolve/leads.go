package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph/imports"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/tsconfig"
)

// Leads is all that an import may depend on, where a Result is the one file that it loads today. It covers
// files that were deleted, declarations beside a module, and search paths that the repository does not state.
type Leads struct {
	// Places are paths at which a script's module may be, with any ending, or anywhere below.
	Places []string
	// Names are those of Python modules and Go packages, in the form that Resolver.Names gives for a file.
	Names []string
	// Unknown is set if the module should be in the repository and is not. It may be generated, and then
	// import any file.
	Unknown bool
}

// Leads lists where an import may lead. Extra are further places that the caller knows of.
func (r *Resolver) Leads(from string, imp imports.Import, extra []string) Leads {
	result := r.Resolve(from, imp)
	var leads Leads
	switch imports.LanguageOf(from).Family() {
	case imports.Python:
		leads = pythonLeads(from, imp, result)
	case imports.Go:
		leads.Unknown = result.Missing
		for _, file := range result.Files {
			leads.Names = append(leads.Names, goPackageName(file))
		}
	default:
		q := r.newRequest(from, imp)
		leads = q.leads(imp.Spec, result, extra)
	}
	// A reference may be no more than words in a comment.
	leads.Unknown = leads.Unknown && imp.Kind != imports.Reference
	return leads
}

// Names lists the names under which Leads may ask for a file. The file need not exist.
func (r *Resolver) Names(file string) []string {
	switch imports.LanguageOf(file).Family() {
	case imports.Python:
		return r.pythonNames(file)
	case imports.Go:
		return []string{goPeerName(file)}
	}
	return nil
}

// Stem drops the endings that an import of a script may leave out or spell otherwise.
func Stem(file string) string {
	ending := path.Ext(file)
	if ending != ".json" && project.LanguageOf(file).Ecosystem() != project.NPM {
		return file
	}
	return strings.TrimSuffix(strings.TrimSuffix(file, ending), ".d")
}

func (q request) leads(written string, result Result, extra []string) Leads {
	spec, _, _ := strings.Cut(slashes(written), "?")
	places := slices.Concat(result.Files, extra)
	if tsconfig.IsRelative(spec) {
		places = append(places, q.relativePlaces(spec)...)
	} else {
		places = append(places, q.barePlaces(spec)...)
	}
	leads := Leads{Places: places}
	for _, place := range places {
		for _, suffix := range q.config.Suffixes {
			leads.Places = append(leads.Places, Stem(place)+suffix)
		}
	}
	switch {
	case !tsconfig.IsRelative(spec) && slices.ContainsFunc(q.config.Sources, q.hasProblem):
		leads.Unknown = true // it may be an alias
	case result.Missing && !result.onlySeems && !isAsset(spec) && !slices.ContainsFunc(places, q.holdsModule):
		builders := q.buildersOf(places)
		leads.Places = append(leads.Places, builders...)
		leads.Unknown = len(builders) == 0
	}
	return leads
}

func (r *Resolver) hasProblem(file string) bool { return r.problems[file] != "" }

// holdsModule reports whether a place is a module of the repository, or a package whose entry is built.
func (q request) holdsModule(place string) bool {
	return q.manifest(place) != nil || q.at(place) != ""
}

// buildersOf lists the packages in whose build output the places lie.
func (q request) buildersOf(places []string) []string {
	var dirs []string
	for _, place := range places {
		for dir := range upwards(place) {
			isOutput := isOutputFolder(path.Base(dir)) && len(q.under(dir)) == 0
			if isOutput && q.firstIn(dirOf(dir), project.PackageJSON, project.TSConfig) != "" {
				dirs = append(dirs, dirOf(dir))
			}
		}
	}
	return dirs
}

func (q request) relativePlaces(spec string) []string {
	place := path.Join(dirOf(q.from), spec)
	return append([]string{place}, q.inRootDirs(place)...)
}

func (q request) barePlaces(spec string) []string {
	dir := dirOf(q.from)
	places, _ := q.aliased(spec)
	if q.isUnclaimed(spec) {
		for other := range q.otherOwners(spec) {
			more, _ := other.Places(spec)
			places = append(places, more...)
		}
	}
	specs := []string{spec}
	if owner := q.ownPackage(); owner != nil && strings.HasPrefix(spec, "#") {
		specs = owner.Imports.lookup(spec, anyCondition)
		for _, target := range specs {
			if tsconfig.IsRelative(target) {
				places = append(places, path.Join(owner.dir, target))
			}
		}
	}
	for _, spec := range specs {
		for _, name := range []string{spec, typesPackage(spec)} {
			if pkg, _ := q.localPackage(dir, name); pkg != nil {
				places = append(places, pkg.dir)
			}
		}
	}
	return places
}

// typesPackage names the package in which TypeScript looks for a module's declarations if it has none.
func typesPackage(spec string) string {
	if scoped, ok := strings.CutPrefix(spec, "@"); ok {
		spec = strings.Replace(scoped, "/", "__", 1)
	}
	return "@types/" + spec
}

// A Python module's name is its dotted name with slashes, or its path after "/" for a relative import.
// These endings make a name stand for a package's own modules, and for all below it.
const (
	anyChild      = "/*"
	anyDescendant = "/**"
)

func pythonLeads(from string, imp imports.Import, result Result) Leads {
	dotted := strings.TrimLeft(imp.Spec, ".")
	module := strings.ReplaceAll(dotted, ".", "/")
	leads := Leads{Unknown: result.Missing && !result.onlySeems}
	root := "."
	if dots := len(imp.Spec) - len(dotted); dots > 0 {
		root = path.Join("/", dirOf(from), strings.Repeat("../", dots-1))
	} else if len(result.Files) == 0 {
		top, _, _ := strings.Cut(module, "/")
		leads.Names = append(leads.Names, top+anyDescendant)
	}
	// A declared package may lie in a folder of another name.
	for _, file := range result.Files {
		leads.Names = append(leads.Names, path.Join("/", strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__")))
	}
	name := path.Join(root, module)
	if imp.Name != "" {
		leads.Names = append(leads.Names, path.Join(name, imp.Name))
	} else {
		leads.Names = append(leads.Names, name+anyChild)
	}
	// Each package on the way is imported too.
	leads.Names = append(leads.Names, name)
	for name != root && path.Dir(name) != root && path.Dir(name) != name {
		name = path.Dir(name)
		leads.Names = append(leads.Names, name)
	}
	return leads
}

// pythonNames has a name for each folder that could be on the search path: the one above the outermost
// regular package, and every folder above that, which makes a namespace package of those between.
func (r *Resolver) pythonNames(file string) []string {
	module := strings.TrimSuffix(file, path.Ext(file))
	top := module
	for dir := dirOf(file); dir != "." && r.firstIn(dir, "__init__.py", "__init__.pyi") != ""; dir = dirOf(dir) {
		top = dir
	}
	if path.Base(module) == "__init__" {
		module = dirOf(module)
	}
	absolute := path.Join("/", module)
	names := []string{absolute, path.Dir(absolute) + anyChild}
	for root := range upwards(dirOf(top)) {
		name, ok := below(root, module)
		if !ok {
			continue
		}
		name = strings.Replace(name, "-stubs", "", 1)
		first, _, _ := strings.Cut(name, "/")
		names = append(names, name, dirOf(name)+anyChild, first+anyDescendant)
	}
	return names
}

func goPackageName(file string) string { return "go:" + dirOf(file) }

// goPeerName is the name that a Go file shares with those that can use it without an import: the files of
// its package or, for a test, the package's other tests.
func goPeerName(file string) string {
	if project.IsGoTest(file) {
		return goPackageName(file) + " test"
	}
	return goPackageName(file)
}

// GoOwnNames lists the names that a Go file depends on without an import.
func GoOwnNames(file string) []string {
	return slices.Compact([]string{goPackageName(file), goPeerName(file)})
}
