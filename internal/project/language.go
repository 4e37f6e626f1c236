// Package project knows what repositories are made of. It answers from a path alone, and reads no file:
// which language a file is in, whether it is a test, a manifest or a lock file, and whether it is the
// repository's own.
//
// A [Language] is told by a file's ending. Languages that share a package manager and can import each
// other form an [Ecosystem], which has the manifests and lock files. All of it is tables, so a new ending
// or lock file is one more entry here, and every check learns of it.
//
// Paths start at the repository's root and use slashes.
package project

import (
	"path"
	"slices"
	"strings"
)

// Language is a programming language, or "" for a file in none that is known.
type Language string

// The known languages.
const (
	Go         Language = "go"
	JavaScript Language = "javascript"
	TypeScript Language = "typescript"
	Vue        Language = "vue"
	Svelte     Language = "svelte"
	Astro      Language = "astro"
	Python     Language = "python"
	Rust       Language = "rust"
	Ruby       Language = "ruby"
)

var languages = []struct {
	language  Language
	ecosystem Ecosystem
	endings   []string
}{
	{TypeScript, NPM, []string{".ts", ".tsx", ".mts", ".cts"}},
	{JavaScript, NPM, []string{".js", ".jsx", ".mjs", ".cjs"}},
	{Vue, NPM, []string{".vue"}},
	{Svelte, NPM, []string{".svelte"}},
	{Astro, NPM, []string{".astro"}},
	{Go, GoModules, []string{".go"}},
	{Python, PyPI, []string{".py", ".pyi", ".pyw"}},
	{Rust, Cargo, []string{".rs"}},
	{Ruby, RubyGems, []string{".rb", ".rake"}},
}

// LanguageOf tells a file's language by its ending, in any letter case. It is for checks that read the
// file themselves.
func LanguageOf(file string) Language {
	return languageByEnding(strings.ToLower(path.Ext(file)))
}

// CompiledAs is LanguageOf as compilers see it: go, tsc, mypy and cargo all pass over a file whose ending
// is not in lower case.
func CompiledAs(file string) Language {
	return languageByEnding(path.Ext(file))
}

func languageByEnding(ending string) Language {
	for _, row := range languages {
		if slices.Contains(row.endings, ending) {
			return row.language
		}
	}
	return ""
}

// Endings lists the file endings of the languages, in lower case and with their dots.
func Endings(of ...Language) []string {
	var endings []string
	for _, row := range languages {
		if slices.Contains(of, row.language) {
			endings = append(endings, row.endings...)
		}
	}
	return endings
}

// Ecosystem returns where the language's packages come from, or "" for an unknown language.
func (l Language) Ecosystem() Ecosystem {
	for _, row := range languages {
		if row.language == l {
			return row.ecosystem
		}
	}
	return ""
}

// DeclarationOf returns the path of the TypeScript declarations for a JavaScript file: a.d.mts for a.mjs.
func DeclarationOf(file string) string {
	ending := path.Ext(file)
	typed := strings.Replace(strings.TrimSuffix(ending, "x"), "js", "ts", 1)
	return strings.TrimSuffix(file, ending) + ".d" + typed
}

// IsDeclaration reports whether a file holds only types: a TypeScript .d.ts file or its kin, or a Python stub.
func IsDeclaration(file string) bool {
	ending := path.Ext(file)
	switch strings.ToLower(ending) {
	case ".ts", ".mts", ".cts":
		return strings.HasSuffix(strings.TrimSuffix(file, ending), ".d")
	case ".pyi":
		return true
	}
	return false
}
