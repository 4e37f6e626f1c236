package command

import "github.com/gatepost/gatepost/internal/project"

// program is a checker whose inputs we can name: the snapshot, the installed packages, its own
// files and what is listed here.
type program struct {
	// subcommands, if any, are the only first arguments with which that holds.
	subcommands []string
	// variables are the prefixes of the environment variables that it reads.
	variables []string
	// toolchain is a command whose output identifies the compiler behind it.
	toolchain []string
	// helpers are other programs that it starts if they are installed.
	helpers []string
	// usesGit is set if its settings can limit it to what git says has changed.
	usesGit bool
}

var (
	nodeVariables   = []string{"NODE_", "ESLINT_", "PRETTIER_", "TSC_"}
	pythonVariables = []string{"PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX", "MYPY", "PYLINT", "PYRIGHT_", "BLACK_"}
	goToolchain     = []string{"go", "env", "GOVERSION", "GOOS", "GOARCH", "GOFLAGS", "GOEXPERIMENT", "CGO_ENABLED", "CGO_CFLAGS", "CC"}
	goVariables     = []string{"GOTOOLCHAIN", "GOWORK"}
)

// usualIn is what a linter of an ecosystem reads, if it is not among the programs.
var usualIn = map[project.Ecosystem]program{
	project.NPM:       {variables: nodeVariables},
	project.PyPI:      {variables: pythonVariables},
	project.GoModules: {variables: goVariables, toolchain: goToolchain},
}

// programs are the known ones, by name.
var programs = map[string]program{
	// It reads nothing, and stands in for a command that is switched off.
	"true": {},

	"tsc":               {variables: nodeVariables},
	"tsgo":              {variables: nodeVariables},
	"vue-tsc":           {variables: nodeVariables},
	"eslint":            {variables: nodeVariables},
	"prettier":          {variables: nodeVariables},
	"stylelint":         {variables: nodeVariables},
	"markdownlint-cli2": {variables: nodeVariables},
	"oxlint":            {variables: []string{"NODE_", "OXLINT_", "OXC_"}},
	"biome":             {subcommands: []string{"check", "ci", "lint", "format"}, variables: []string{"BIOME_"}, usesGit: true},

	"ruff":     {subcommands: []string{"check", "format"}, variables: []string{"RUFF_"}},
	"mypy":     {variables: pythonVariables, helpers: []string{"python", "python3"}},
	"pyright":  {variables: pythonVariables, helpers: []string{"python", "python3"}},
	"flake8":   {variables: pythonVariables},
	"pylint":   {variables: pythonVariables},
	"black":    {variables: pythonVariables},
	"yamllint": {variables: []string{"PYTHON", "YAMLLINT_"}},

	"go":            {subcommands: []string{"build", "vet"}, variables: goVariables, toolchain: goToolchain},
	"staticcheck":   {variables: goVariables, toolchain: goToolchain},
	"golangci-lint": {subcommands: []string{"run"}, variables: goVariables, toolchain: goToolchain, usesGit: true},
	"cargo": {
		subcommands: []string{"check", "clippy"}, variables: []string{"CARGO_", "RUST", "CLIPPY_"},
		toolchain: []string{"cargo", "--version"}, usesGit: true,
	},

	"shellcheck": {variables: []string{"SHELLCHECK_"}},
	"actionlint": {variables: []string{"SHELLCHECK_"}, helpers: []string{"shellcheck", "pyflakes"}},
}
