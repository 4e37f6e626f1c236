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
	var roots []string
	switch {
	case !strings.Contains(standardLibrary, " "+top+" "):
		roots = r.pythonRoots(dirOf(from))
	case r.shadowsLibrary(top):
		roots = []string{"."}
	}
	missing := false
	for _, root := range roots {
		place := child(root, top)
		if place+".py" == from {
			continue // a file named after the library that it wraps
		}
		if files, _ := r.importPython(from, root, module, name); len(files) > 0 {
			return Result{Files: files}
		}
		// Only a regular package is known to be all here; a namespace package may go on elsewhere.
		if r.has(child(place, "__init__.py")) {
			if _, found := r.importPython(from, root, module, name); found {
				return Result{}
			}
			missing = true
		}
	}
	return Result{Missing: missing}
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
// folder at or above it that is not part of a regular package, then the repository's other projects.
func (r *Resolver) pythonRoots(dir string) []string {
	roots, ok := r.pyRoots[dir]
	if ok {
		return roots
	}
	for dir := range upwards(dir) {
		switch {
		case dir != "." && r.has(child(dir, "__init__.py")) && !r.has(child(dir, project.PyProject)):
		case len(r.under(child(dir, "src"))) > 0:
			roots = append(roots, dir, child(dir, "src"))
		default:
			roots = append(roots, dir)
		}
	}
	// A namespace folder inside a regular package is no root, though a folder of scripts there can be.
	if len(roots) > 1 && roots[0] == dir && r.nearest(dirOf(dir), "__init__.py") != "" {
		roots = append(roots[1:], dir)
	}
	for _, root := range r.pythonProjects() {
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	r.pyRoots[dir] = roots
	return roots
}

func isProjectFile(file string) bool { return project.ManifestOf(file) == project.PyPI }

// pythonProjects lists the source folders of every project that could be installed.
func (r *Resolver) pythonProjects() []string {
	if r.pyProjects != nil {
		return r.pyProjects
	}
	r.pyProjects = []string{}
	for _, file := range r.paths {
		dir := dirOf(file)
		if !isProjectFile(file) || r.has(child(dir, "__init__.py")) || isFixture(file) {
			continue
		}
		for _, root := range []string{child(dir, "src"), child(dir, "lib"), child(dir, "python"), dir} {
			if len(r.under(root)) > 0 && !r.has(child(root, "__init__.py")) && !slices.Contains(r.pyProjects, root) {
				r.pyProjects = append(r.pyProjects, root)
			}
		}
	}
	return r.pyProjects
}

func isFixture(file string) bool {
	return project.InTestFolder(file) || project.IsFixture(file) || project.IsInstalled(file) || inFolder(file, "fixtures")
}
