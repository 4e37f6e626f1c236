package proc

import (
	"os"
	"slices"
	"strings"
)

// repositoryVariables tie a git process to one repository: `git rev-parse --local-env-vars`.
// A hook inherits some, and a child that ran git elsewhere with them would write to our index.
var repositoryVariables = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIR", "GIT_GRAFT_FILE",
	"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NAMESPACE", "GIT_NO_REPLACE_OBJECTS",
	"GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE",
}

// withheldVariables may carry a GitHub token, or let a child write the job's outputs.
var withheldVariables = []string{
	"ACTIONS_ID_TOKEN_REQUEST_TOKEN", "ACTIONS_RUNTIME_TOKEN", "GH_ENTERPRISE_TOKEN", "GH_TOKEN",
	"GITHUB_ENTERPRISE_TOKEN", "GITHUB_TOKEN", "INPUT_TOKEN", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS",
	"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY",
}

// ToolEnv is our environment for someone else's program: without git's repository variables and
// without GitHub tokens, under their usual names or any other.
func ToolEnv() []string {
	var tokens []string
	for _, name := range withheldVariables {
		if value := os.Getenv(name); len(value) >= 8 && strings.HasSuffix(name, "_TOKEN") {
			tokens = append(tokens, value)
		}
	}
	return slices.DeleteFunc(OutsideRepository(os.Environ()), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return slices.Contains(withheldVariables, strings.ToUpper(name)) || strings.HasPrefix(name, "GIT_CONFIG_VALUE_") ||
			slices.Contains(tokens, value)
	})
}

// colorVariables turn colour on even in a pipe. Some programs take any value for a yes, 0 too.
var colorVariables = []string{"FORCE_COLOR", "CLICOLOR_FORCE", "PY_COLORS", "MYPY_FORCE_COLOR", "CARGO_TERM_COLOR"}

// PlainToolEnv is ToolEnv for a program whose output we read, which must have no colours.
func PlainToolEnv() []string {
	env := slices.DeleteFunc(ToolEnv(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(colorVariables, strings.ToUpper(name))
	})
	return append(env, "NO_COLOR=1")
}

// OutsideRepository returns env without git's repository variables.
func OutsideRepository(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, strings.ToUpper(name))
	})
}
