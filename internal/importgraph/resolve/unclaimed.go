package resolve

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// nodeModules holds the modules that Node has built in, each between spaces.
const nodeModules = " assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel" +
	" dns domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline" +
	" repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib "

// nodeSubpaths is the same for what may follow one of those after a slash.
const nodeSubpaths = " consumers posix promises strict types web win32 "

// isBuiltIn reports whether a runtime or a bundler provides a module, as with fs, node:fs and virtual:icons.
func isBuiltIn(spec string) bool {
	name, subpath, hasSubpath := strings.Cut(spec, "/")
	isNode := strings.Contains(nodeModules, " "+name+" ") && (!hasSubpath || strings.Contains(nodeSubpaths, " "+subpath+" "))
	return isNode || strings.Contains(name, ":")
}

// isUnclaimed reports whether a name is neither built in nor that of an installed package.
func (q request) isUnclaimed(spec string) bool {
	return !isBuiltIn(spec) && !q.Declared(q.from, spec)
}

// inAMDBase finds an AMD module by its id, which starts at the loader's baseUrl. That is set at run time,
// and is nearly always a folder above the importer.
func (q request) inAMDBase(id string) string {
	for dir := range upwards(dirOf(q.from)) {
		if file := path.Join(dir, id) + ".js"; file != q.from && q.has(file) {
			return file
		}
	}
	return ""
}

// looksLocal reports whether an unclaimed name seems to mean a file of the repository, as it would through
// an alias that is set in a bundler's config.
func (q request) looksLocal(spec string) bool {
	first, rest, hasSlash := strings.Cut(spec, "/")
	if q.config.BaseURL != "" && hasSlash && first != "" && len(q.under(path.Join(q.config.Expand(q.config.BaseURL), first))) > 0 {
		return true
	}
	name := strings.TrimLeft(spec, "@~$/")
	if name == "" || name == spec && !hasSlash {
		return false
	}
	names := []string{name}
	if name != spec && rest != "" && first != "$app" && first != "$env" { // those two are SvelteKit's own
		names = append(names, rest)
	}
	for dir := range upwards(dirOf(q.from)) {
		isThere := func(name string) bool {
			file := cmp.Or(q.asFileOrIndex(path.Join(dir, name)), q.asFileOrIndex(path.Join(dir, "src", name)))
			return file != "" && file != q.from
		}
		if slices.ContainsFunc(names, isThere) {
			return true
		}
	}
	return false
}
