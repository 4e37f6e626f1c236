package project

import (
	"path"
	"slices"
	"strings"
)

// otherSourceEndings are those of programming languages about which nothing else is known here.
var otherSourceEndings = []string{
	".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".m", ".mm", ".swift", ".java", ".kt", ".kts", ".scala", ".groovy", ".clj",
	".cs", ".fs", ".vb", ".php", ".pl", ".pm", ".lua", ".dart", ".ex", ".exs", ".erl", ".hs", ".ml", ".elm", ".zig", ".nim",
	".r", ".jl", ".sh", ".bash", ".bats", ".zsh", ".ps1", ".sol", ".tf", ".sql", ".proto",
}

// IsSource reports whether a file is code, in a known Language or any other common one.
func IsSource(file string) bool {
	return LanguageOf(file) != "" || slices.Contains(otherSourceEndings, strings.ToLower(path.Ext(file)))
}

// IsTestMaterial reports whether a file exists only for tests: a test in any language, or its data,
// snapshots or mocks.
func IsTestMaterial(file string) bool {
	if IsTest(file) || InTestFolder(file) || IsFixture(file) || inFolder(file, "__snapshots__", "__mocks__") {
		return true
	}
	if LanguageOf(file) != "" || !IsSource(file) {
		return path.Ext(file) == ".snap"
	}
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return stem == "test" || strings.HasPrefix(stem, "test_") || hasAnySuffix(stem, "_test", ".test", "Test", "Tests") || path.Ext(file) == ".bats"
}

// IsDataSchema reports whether a file is named as those that define or migrate a database are.
func IsDataSchema(file string) bool {
	if IsTestMaterial(file) || IsForeign(file) {
		return false
	}
	file = strings.ToLower(file)
	if hasAnySuffix(file, ".md", ".mdx", ".rst", ".txt") {
		return false
	}
	inMigrations := inFolder(file, "migrations") || strings.Contains("/"+file, "/db/migrate/") ||
		strings.Contains("/"+file, "/db/migration/") || strings.Contains("/"+file, "/alembic/versions/")
	isSchemaModule := hasAnySuffix("/"+file, "/db/schema.rb", "/db/schema.ts", "/db/schema.js")
	return inMigrations || isSchemaModule || hasAnySuffix(file, ".sql", ".prisma", ".dbml")
}
