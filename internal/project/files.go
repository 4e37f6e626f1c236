package project

import (
	"path"
	"slices"
	"strings"
)

// Folders, by name.
var (
	installedFolders = []string{"node_modules", "site-packages"}
	vendorFolders    = []string{"vendor", "third_party", "node_modules"}
	fixtureFolders   = []string{"testdata", "__fixtures__"}
	testFolders      = []string{"test", "tests", "__tests__"}
)

// IsInstalled reports whether a file lies where a package manager installs packages.
func IsInstalled(file string) bool { return inFolder(file, installedFolders...) }

// IsVendorFolder reports whether folders of this name hold copies of other people's code, if committed.
func IsVendorFolder(name string) bool { return slices.Contains(vendorFolders, name) }

// IsFixture reports whether a file lies in a folder of data for tests.
func IsFixture(file string) bool { return inFolder(file, fixtureFolders...) }

// IsForeign reports whether a file lies where a manifest or config marks no project of the repository's
// own: among installed packages, in a vendor folder that a package manager fills, or in data for tests.
func IsForeign(file string) bool {
	return IsInstalled(file) || inFolder(file, "vendor") || IsFixture(file)
}

// IsMinified reports whether a file is a bundler's output: a minified script or style sheet, or a source map.
func IsMinified(file string) bool {
	return hasAnySuffix(strings.ToLower(file), ".min.js", ".min.css", ".js.map", ".css.map")
}

// IsGoTest reports whether the go command takes a file for a test. No folder makes a Go file one.
func IsGoTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// InTestFolder reports whether a file lies in a folder of tests.
func InTestFolder(file string) bool { return inFolder(file, testFolders...) }

// IsTest reports whether a source file is a test or a helper of tests, by the habits of its language's
// test runners.
func IsTest(file string) bool {
	name := strings.ToLower(path.Base(file))
	stem := strings.TrimSuffix(name, path.Ext(name))
	switch LanguageOf(file).Ecosystem() {
	case GoModules:
		return IsGoTest(file)
	case NPM:
		return InTestFolder(file) || hasAnySuffix(stem, ".test", ".spec", ".test-d", ".cy")
	case PyPI:
		return InTestFolder(file) || strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test") || stem == "conftest" || stem == "tests"
	case RubyGems:
		return InTestFolder(file) || inFolder(file, "spec") || hasAnySuffix(stem, "_test", "_spec")
	case Cargo:
		return InTestFolder(file) || stem == "tests"
	}
	return false
}

// inFolder reports whether any folder on the way to a file has one of the names.
func inFolder(file string, names ...string) bool {
	for {
		folder, rest, found := strings.Cut(file, "/")
		if !found {
			return false
		}
		if slices.Contains(names, folder) {
			return true
		}
		file = rest
	}
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}
