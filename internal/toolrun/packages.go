package toolrun

import (
	"slices"

	"github.com/gatepost/gatepost/internal/project"
)

// Packages says which installed packages a tool reads. The base runs with those that the head asks for, so
// an error that an upgrade causes shows on both sides, and this tells the engine where that can happen.
//
// The zero value reads no packages, and its old findings are always subtracted. Go and Cargo need no
// mention either: their tools fetch what each snapshot's own lock file names.
type Packages struct {
	// Of are the ecosystems whose packages it reads.
	Of []project.Ecosystem
	// Tools name the packages that bear on every file: the tool, its plugins, ambient types and stubs.
	// A * stands for any text.
	Tools []string
	// Settings are globs for its config files. A package that one of them loads is among the Tools.
	Settings []string
	// IgnoresImports is set if it reads the Tools alone, and not the packages that a file imports.
	IgnoresImports bool
}

var (
	fromNPM  = []project.Ecosystem{project.NPM}
	fromPyPI = []project.Ecosystem{project.PyPI}
	// fromAnywhere are the ecosystems whose packages are installed ahead of a run.
	fromAnywhere = []project.Ecosystem{
		project.NPM, project.PyPI, project.RubyGems, project.Composer, project.Hex, project.Pub, project.Gradle, project.NuGet,
	}

	typescriptPackages = Packages{
		Of: fromNPM, Tools: []string{"typescript", "@typescript/*", "vue-tsc", "tslib", "@types/*"}, Settings: []string{"**/tsconfig*.json"},
	}
	pythonSettings = []string{"**/{mypy.ini,.mypy.ini,setup.cfg,pyproject.toml,pylintrc,.pylintrc}"}
)

// packagesByProgram has the well-known programs that read packages.
var packagesByProgram = map[string]Packages{
	"tsc":     typescriptPackages,
	"tsgo":    typescriptPackages,
	"vue-tsc": typescriptPackages,
	"eslint": {
		Of: fromNPM, Tools: []string{"*eslint*", "typescript", "@types/*"},
		Settings: []string{"**/{eslint.config.*,.eslintrc*,tsconfig*.json}"},
	},
	"oxlint": {Of: fromNPM, Tools: []string{"*oxlint*"}, Settings: []string{"**/{.oxlintrc*,oxlint.config.*}"}},
	"biome":  {Of: fromNPM, Tools: []string{"@biomejs/*"}, Settings: []string{"**/biome.json*"}},
	"stylelint": {
		Of: fromNPM, Tools: []string{"*stylelint*"}, Settings: []string{"**/{stylelint.config.*,.stylelintrc*}"}, IgnoresImports: true,
	},
	"prettier": {
		Of: fromNPM, Tools: []string{"*prettier*"}, Settings: []string{"**/{prettier.config.*,.prettierrc*}"}, IgnoresImports: true,
	},

	"mypy":    {Of: fromPyPI, Tools: []string{"*mypy*", "types-*", "*-stubs"}, Settings: pythonSettings},
	"pyright": {Of: fromPyPI, Tools: []string{"*pyright", "types-*", "*-stubs"}},
	"pylint":  {Of: fromPyPI, Tools: []string{"pylint*"}, Settings: pythonSettings},
	"flake8":  {Of: fromPyPI, Tools: []string{"*flake8*", "pep8-naming"}, IgnoresImports: true},
}

// selfContained are well-known programs that read no installed packages.
var selfContained = []string{
	"actionlint", "ast-grep", "awk", "black", "cargo", "cat", "cd", "codespell", "cut", "diff", "echo", "egrep", "exit", "false", "fgrep",
	"gitleaks", "go", "gofmt", "golangci-lint", "grep", "hadolint", "head", "jq", "markdownlint", "markdownlint-cli2", "printf", "rg",
	"ruff", "sed", "semgrep", "shellcheck", "shfmt", "sort", "staticcheck", "tail", "test", "tr", "true", "typos", "uniq", "wc", "yamllint",
}

// PackagesOf returns what the programs read between them. One that is not well known may read the packages
// of any ecosystem, and may start any of the well-known tools.
func PackagesOf(programs ...string) Packages {
	all := Packages{IgnoresImports: true}
	for _, program := range programs {
		known, ok := packagesByProgram[program]
		switch {
		case ok:
			all.add(known)
		case !slices.Contains(selfContained, program):
			all.add(Packages{Of: fromAnywhere, Tools: []string{program}})
			for _, known := range packagesByProgram {
				all.add(known)
			}
		}
	}
	return all
}

func (p *Packages) add(more Packages) {
	p.Of = union(p.Of, more.Of)
	p.Tools = union(p.Tools, more.Tools)
	p.Settings = union(p.Settings, more.Settings)
	p.IgnoresImports = p.IgnoresImports && more.IgnoresImports
}

func union[T ~string](a, b []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// reads reports whether a lock file of an ecosystem can make the base unfit to compare with.
func (p *Packages) reads(ecosystem project.Ecosystem) bool {
	return slices.Contains(fromAnywhere, ecosystem) && slices.Contains(p.Of, ecosystem)
}
