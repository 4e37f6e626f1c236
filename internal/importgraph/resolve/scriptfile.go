package resolve

import (
	"cmp"
	"path"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
)

// The endings to try on a path that has none, for an importer in TypeScript and in JavaScript.
// Declarations come last: they stand in for a file only where that is not in the repository.
var (
	typedEndings = []string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".vue", ".svelte", ".d.ts"}
	plainEndings = []string{".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".vue", ".svelte", ".d.ts"}
)

// sourceEndings lists the endings of the files that TypeScript compiles into one with the given ending.
func sourceEndings(ending string) []string {
	switch ending {
	case ".js":
		return []string{".ts", ".tsx", ".js", ".jsx", ".d.ts"}
	case ".jsx":
		return []string{".tsx", ".ts", ".jsx", ".d.ts"}
	case ".mjs":
		return []string{".mts", ".mjs", ".d.mts"}
	case ".cjs":
		return []string{".cts", ".cjs", ".d.cts"}
	}
	return nil
}

// at finds the module at a path, be it a file or a folder.
func (q request) at(place string) string {
	if file := q.asFile(place); file != "" {
		return file
	}
	return q.asFolder(place)
}

// forPlatform finds a module that exists only in React Native's variants, such as Button.ios.tsx.
func (q request) forPlatform(place string) (file string) {
	for _, platform := range []string{".native", ".ios", ".android", ".web"} {
		file = cmp.Or(file, q.asFile(place+platform), q.asFile(child(place, "index"+platform)))
	}
	return file
}

func (q request) asFile(place string) string {
	ending := path.Ext(place)
	sources := sourceEndings(ending)
	if ending != "" && (q.plain || sources == nil) && q.has(place) {
		return place
	}
	if file := q.withEnding(strings.TrimSuffix(place, ending), sources); file != "" {
		return file
	}
	if q.plain {
		return q.withEnding(place, plainEndings)
	}
	return q.withEnding(place, typedEndings)
}

func (q request) withEnding(stem string, endings []string) string {
	suffixes := q.config.Suffixes
	if len(suffixes) == 0 {
		suffixes = []string{""}
	}
	for _, ending := range endings {
		for _, suffix := range suffixes {
			if file := q.find(stem + suffix + ending); file != "" {
				return file
			}
		}
	}
	return ""
}

func (q request) asFolder(dir string) string {
	if pkg := q.manifest(dir); pkg != nil {
		return q.firstEntry(pkg, []string{pkg.Module, pkg.Main, pkg.Types, "index"})
	}
	return q.asFile(child(dir, "index"))
}

func (q request) asFileOrIndex(place string) string {
	return cmp.Or(q.asFile(place), q.asFile(child(place, "index")))
}

// sourceOf finds the file that a package builds into output: by its tsconfig's outDir and rootDir, or
// else by the custom that dist/esm/a.js comes from src/a.ts.
func (q request) sourceOf(pkgDir, output string) string {
	stem := output
	for _, ending := range []string{".d.ts", ".d.mts", ".d.cts", ".js", ".mjs", ".cjs", ".jsx"} {
		if rest, ok := strings.CutSuffix(output, ending); ok {
			stem = rest
			break
		}
	}
	var places []string
	if file := child(pkgDir, project.TSConfig); q.has(file) {
		config := q.tsconfig(file)
		if rest, ok := below(config.Expand(config.OutDir), stem); ok {
			places = append(places, child(cmp.Or(config.Expand(config.RootDir), child(pkgDir, "src")), rest))
		}
	}
	rest, _ := below(pkgDir, stem)
	places = append(places, path.Join(pkgDir, "src", rest))
	for folder, inner, _ := strings.Cut(rest, "/"); isOutputFolder(folder); folder, inner, _ = strings.Cut(inner, "/") {
		places = append(places, path.Join(pkgDir, "src", inner), path.Join(pkgDir, "src/lib", inner), path.Join(pkgDir, inner))
	}
	for _, place := range places {
		if file := q.asFileOrIndex(place); file != "" {
			return file
		}
	}
	return ""
}

func isOutputFolder(name string) bool {
	switch name {
	case "dist", "build", "lib", "out", "esm", "cjs", "es", "types":
		return true
	}
	return false
}
