package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph/imports"
	"github.com/gatepost/gatepost/internal/project"
)

// standardLibrary holds the top-level modules of Python's own library that a project might also name a
// file after, each between spaces.
const standardLibrary = " abc argparse array ast asyncio atexit base64 bisect builtins calendar cmd code codecs" +
	" collections compression concurrent configparser contextlib contextvars copy csv ctypes dataclasses datetime" +
	" dbm decimal difflib dis doctest email encodings enum errno fnmatch fractions functools gc getpass gettext" +
	" glob gzip hashlib heapq hmac html http importlib inspect io ipaddress itertools json keyword locale logging" +
	" mailbox math mimetypes multiprocessing numbers operator os pathlib pdb pickle platform pprint profile queue" +
	" random re resource sched secrets select selectors shelve shlex shutil signal site socket sqlite3 ssl stat" +
	" statistics string struct subprocess sys sysconfig tarfile tempfile textwrap threading time timeit token" +
	" tokenize tomllib trace traceback types typing unicodedata unittest urllib uuid venv warnings wave weakref" +
	" xml zipfile zlib zoneinfo "

// preloaded are the modules among those that Python has before it looks at sys.path.
const preloaded = " abc atexit builtins codecs encodings errno gc io itertools os site stat sys time "

// shadowsLibrary reports whether the root holds a module that takes the place of one of Python's own.
// Only the folder that a program starts in comes before the library, and the root is the one that is known.
func (r *Resolver) shadowsLibrary(top string) bool {
	return (r.has(top+".py") || r.has(child(top, "__init__.py"))) && !r.has("__init__.py") && !strings.Contains(preloaded, " "+top+" ")
}

func (r *Resolver) resolvePython(from string, imp imports.Import) Result {
	name := strings.TrimLeft(imp.Spec, ".")
	module := strings.ReplaceAll(name, ".", "/")
	result := Result{}
	if dots := len(imp.Spec) - len(name); dots > 0 {
		root := path.Join(dirOf(from), strings.Repeat("../", dots-1))
		var found bool
		result.Files, found = r.importPython(from, root, module, imp.Name)
		result.Missing = !found && !r.opaque(path.Join(root, module, "__init__.py"))
	} else {
		result = r.searchPython(from, module, imp.Name)
	}
	result.Kind = imp.Kind
	return result
}

// searchPython follows an absolute import through the folders that may be on the importer's sys.path.
func (r *Resolver) searchPython(from, module, name string) Result {
	top, _, _ := strings.Cut(module, "/")
	var roots []pyRoot
	inLibrary := strings.Contains(standardLibrary, " "+top+" ")
	switch {
	case !inLibrary:
		roots = r.pythonRoots(dirOf(from))
	case r.shadowsLibrary(top):
		roots = []pyRoot{{dir: "."}}
	}
	missing := false
	for _, root := range roots {
		dir, inDir, ok := root.locate(module)
		taken := name
		if !ok && name != "" && root.name == module+"/"+name { // from a import b, where a.b has a folder of its own
			dir, inDir, ok = root.locate(root.name)
			taken = ""
		}
		outermost, _, _ := strings.Cut(inDir, "/")
		place := path.Join(dir, outermost)
		if !ok || place+".py" == from {
			continue // the second is a file named after the library that it wraps
		}
		files, found := r.importPython(from, dir, inDir, taken)
		if len(files) > 0 {
			return Result{Files: files}
		}
		// Only a regular package is known to be all here; a namespace package may go on elsewhere.
		if r.has(child(place, "__init__.py")) {
			if found {
				return Result{}
			}
			missing = true
		}
	}
	if !missing && !inLibrary && r.liesOffPath(from, module, name) {
		return Result{Missing: true, onlySeems: true}
	}
	return Result{Missing: missing}
}

// liesOffPath reports whether a module is in one of the repository's packages that no known root leads to.
func (r *Resolver) liesOffPath(from, module, name string) bool {
	top, _, _ := strings.Cut(module, "/")
	return slices.ContainsFunc(r.packageParents()[top], func(parent string) bool {
		files, _ := r.importPython(from, parent, module, name)
		return len(files) > 0
	})
}

// packageParents maps the name of each folder that could be a top-level package to the folders that hold one.
func (r *Resolver) packageParents() map[string][]string {
	if r.pyParents != nil {
		return r.pyParents
	}
	r.pyParents = map[string][]string{}
	seen := map[string]bool{".": true}
	for _, file := range r.paths {
		if !strings.HasSuffix(file, ".py") || seen[dirOf(file)] || isFixture(file) || project.IsForeign(file) {
			continue
		}
		for dir := dirOf(file); !seen[dir]; dir = dirOf(dir) {
			seen[dir] = true
			if parent := dirOf(dir); r.nearest(parent, "__init__.py") == "" {
				r.pyParents[path.Base(dir)] = append(r.pyParents[path.Base(dir)], parent)
			}
		}
	}
	return r.pyParents
}

// importPython lists the files that run for "from module import name" below root: the module or its
// submodule, and each package on the way that the importer is not already inside.
func (r *Resolver) importPython(from, root, module, name string) (files []string, found bool) {
	place := path.Join(root, module)
	file := ""
	if name != "" {
		file, found = r.pythonModule(child(place, name))
		if found {
			place = child(place, name)
		}
	}
	if !found {
		file, found = r.pythonModule(place)
		if module == "" && file != child(place, "__init__.py") {
			return nil, false // "from . import" never means a file beside the folder
		}
	}
	if !found {
		return nil, false
	}
	if file != "" && file != from {
		files = append(files, file)
	}
	for dir := range upwards(dirOf(place)) {
		if _, inside := below(dir, from); inside || len(dir) <= len(root) && root != "." {
			break
		}
		if init := child(dir, "__init__.py"); r.has(init) {
			files = append(files, init)
		}
	}
	return files, true
}

// pythonModule finds the module at a path without an ending. A namespace package and a compiled module
// are found, but have no file to read.
func (r *Resolver) pythonModule(place string) (file string, found bool) {
	file = child(place, "__init__.py")
	if r.has(file) {
		return file, true
	}
	file = place + ".py"
	if r.has(file) {
		return file, true
	}
	return "", r.has(place+".pyi") || r.has(place+".pyx") || len(r.under(place)) > 0
}

// pythonRoots lists where the absolute imports of a folder's files are looked for, nearest first: each
// folder at or above it that is not part of a regular package, with the roots that it declares, then the
// repository's other projects.
func (r *Resolver) pythonRoots(dir string) []pyRoot {
	roots, ok := r.pyRoots[dir]
	if ok {
		return roots
	}
	for dir := range upwards(dir) {
		inPackage := dir != "." && r.has(child(dir, "__init__.py")) && !r.has(child(dir, project.PyProject))
		if inPackage {
			continue
		}
		roots = append(roots, pyRoot{dir: dir})
		roots = append(roots, r.declaredRoots(dir)...)
		if src := child(dir, "src"); len(r.under(src)) > 0 {
			roots = append(roots, pyRoot{dir: src})
		}
	}
	// A namespace folder inside a regular package is no root, though a folder of scripts there can be.
	if len(roots) > 1 && roots[0].dir == dir && r.nearest(dirOf(dir), "__init__.py") != "" {
		roots = append(roots[1:], roots[0])
	}
	own := len(roots)
	for _, root := range r.pythonProjects() {
		if !slices.Contains(roots[:own], root) {
			roots = append(roots, root)
		}
	}
	r.pyRoots[dir] = roots
	return roots
}

// pythonProjects lists the source folders of every project that could be installed.
func (r *Resolver) pythonProjects() []pyRoot {
	if r.pyProjects != nil {
		return r.pyProjects
	}
	var manifests []string
	for _, file := range r.paths {
		if project.ManifestOf(file) == project.PyPI && !isFixture(file) {
			manifests = append(manifests, file)
		}
	}
	r.load(manifests...)
	r.pyProjects = []pyRoot{}
	for _, file := range manifests {
		dir := dirOf(file)
		roots := slices.Clone(r.declaredRoots(dir))
		for _, usual := range []string{child(dir, "src"), child(dir, "lib"), child(dir, "python"), dir} {
			if len(r.under(usual)) > 0 && !r.has(child(usual, "__init__.py")) && !r.has(child(dir, "__init__.py")) {
				roots = append(roots, pyRoot{dir: usual})
			}
		}
		for _, root := range roots {
			if !slices.Contains(r.pyProjects, root) {
				r.pyProjects = append(r.pyProjects, root)
			}
		}
	}
	return r.pyProjects
}

func isFixture(file string) bool {
	return project.InTestFolder(file) || project.IsFixture(file) || project.IsInstalled(file) || inFolder(file, "fixtures")
}
