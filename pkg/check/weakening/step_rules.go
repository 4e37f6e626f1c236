package weakening

import "github.com/gatepost/gatepost/internal/text/lazy"

// The files that run checks, as globs in lower case.
const (
	lefthookFiles = "{.,}lefthook.{yml,yaml,toml,json,jsonc}"
	workflowFiles = ".github/workflows/*.{yml,yaml}"
	hookScripts   = "**/{.husky,.githooks,githooks,.hooks,.vite-hooks}/{pre-commit,pre-push,commit-msg,pre-merge-commit}"
	hookSettings  = "{" + lefthookFiles + ",.pre-commit-config.{yml,yaml},.gitlab-ci.yml,.github/actions/**/action.{yml,yaml}," +
		".claude/settings.json,.codex/hooks.json,.cursor/hooks.json,.gemini/settings.json,.github/hooks/*.json}"
	taskFiles = "**/{package.json,.lintstagedrc*,makefile}"
)

// commandKeys are the keys whose values are commands, or name hooks and actions.
const commandKeys = "{**/{run,uses,entry,command,script,bash},repos/hooks/id,{lint_staged,simple_git_hooks,husky}/**," +
	"scripts/{test,lint,check,typecheck,type_check,ci,verify,precommit}}"

// purposes says what a command checks, by the first row that has one of its words. One command may take
// the place of another with the same purpose.
var purposes = []struct{ name, words string }{
	{"Gatepost", "gatepost"},
	{"type check", "tsc tsgo typecheck typing mypy pyright basedpyright"},
	{"tests", "test tests pytest jest vitest mocha nextest gotestsum tox nox unittest playwright cypress e2e"},
	{"lint", "lint eslint oxlint biome ruff flake8 pylint golangci staticcheck vet clippy shellcheck actionlint check lefthook prek"},
	{"security check", "audit govulncheck gitleaks semgrep bandit zizmor codeql"},
}

// switches are the keys and values that keep the commands beside and below them from failing.
var switches = []struct{ key, values string }{
	{"continue-on-error", "true ${{true}}"},
	{"if", "false ${{false}} 0"},
	{"skip", "true"},
	{"stages", "manual"},
	{"allow_failure", "true"},
	{"when", "manual never"},
	{"disableAllHooks", "true"},
}

var (
	// preparation matches a command that only names a checker.
	preparation = lazy.Regexp(`^(?:@?echo|printf|cd|mkdir|rm|cp|mv|cat|export|test|if|\[|git|curl|chmod|\.PHONY)\b|\b(?:install|add|sync|setup|upload|download)\b|^[\w-]+:`)
	// cannotFail matches a command line whose failure goes unnoticed.
	cannotFail = lazy.Regexp(`(?:\|\||;) *(?:true|:|exit 0|echo)(?:\s|$)|--exit-zero|--issues-exit-code[ =]0|^-[a-z$]`)
	// picksTests matches a command that runs only the tests that it names, or none.
	picksTests = lazy.Regexp(`\b(?:go test|gotestsum)\b.* --?(?:test\.)?(?:run|list)[ =]["']?(?:[^."' ]|\.[^*"' ])` +
		`|\bpytest\b.* (?:-[km] ?["']?\w|--co(?:llect-only)?(?: |$))` +
		`|\b(?:jest|vitest|mocha|playwright|(?:npm|pnpm|yarn|bun|node) .*test)\b.* (?:-t|-g|--f?grep|--testNamePattern|--test-name-pattern)[ =]` +
		`|\bcargo (?:test|nextest run)(?: --(?:workspace|all|all-features|all-targets|locked|release|lib))*(?: --)? (?:[a-zA-Z_]|--no-run)`)
	// leavesEarly matches a line after which no failure counts.
	leavesEarly = lazy.Regexp(`^(?:exit 0|exit|set \+e)\s*(?:#.*)?$`)
)
