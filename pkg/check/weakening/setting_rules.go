package weakening

import (
	"regexp"

	"github.com/gatepost/gatepost/internal/text/lazy"
)

// source says where a tool's settings are. File names and keys are matched as globs, in lower case, and
// keys with "_" for "-".
type source struct {
	tool, files string
	// section is the start of the keys that are the tool's. Empty is the whole file.
	section string
}

const (
	scripts   = "{js,cjs,mjs,ts,cts,mts}"
	pythonINI = "{setup.cfg,tox.ini}"
)

var sources = []source{
	{"tsc", "{ts,js}config*.json", ""},
	{"eslint", "{.eslintrc,.eslintrc.*,eslint.config.*,.eslintignore,.oxlintrc.json,oxlint.config.*}", ""},
	{"eslint", "package.json", "eslintconfig"},
	{"eslint", "vite.config." + scripts, "**/lint"},
	{"biome", "biome.{json,jsonc}", ""},
	{"jest", "jest.config.*", ""},
	{"jest", "package.json", "jest"},
	{"vitest", "{vitest,vite}.config." + scripts, ""},
	{"nyc", "{.nycrc,.c8rc}{,.json,.yml,.yaml}", ""},
	{"nyc", "package.json", "{nyc,c8}"},
	{"mypy", "{mypy.ini,.mypy.ini,setup.cfg}", "mypy*"},
	{"mypy", "pyproject.toml", "tool/mypy"},
	{"pyright", "pyrightconfig.json", ""},
	{"pyright", "pyproject.toml", "tool/{based,}pyright"},
	{"ruff", "{.,}ruff.toml", ""},
	{"ruff", "pyproject.toml", "tool/ruff"},
	{"flake8", "{.flake8," + pythonINI + "}", "flake8"},
	{"pylint", "{.,}pylintrc", ""},
	{"pylint", "pyproject.toml", "tool/pylint"},
	{"pytest", "{pytest.ini," + pythonINI + "}", "{tool:,}pytest"},
	{"pytest", "pyproject.toml", "tool/pytest"},
	{"coverage", ".coveragerc", "*"},
	{"coverage", pythonINI, "coverage:*"},
	{"coverage", "pyproject.toml", "tool/coverage/*"},
	{"golangci-lint", ".golangci.{yml,yaml,toml,json}", ""},
	{"go-test-coverage", ".testcoverage.{yml,yaml}", ""},
	{"cargo", "cargo.toml", "{workspace/,}lints"},
	{"clippy", "{.,}clippy.toml", ""},
	{"tarpaulin", "{.,}tarpaulin.toml", ""},
	{"codecov", "{.,}codecov.{yml,yaml}", ""},
	{"pre-commit", ".pre-commit-config.{yml,yaml}", ""},
	{"lefthook", lefthookFiles, ""},
}

// The tools whose files are not known by name alone.
const (
	workflow    = "workflow"
	commandLine = "command line"
	rustSource  = "rustc"
)

// direction says which change to a setting loosens it.
type direction int

const (
	ranked  direction = iota // a value earlier in its scale
	floor                    // a lower number
	ceiling                  // a higher number
	exempts                  // an entry added to the list
	selects                  // an entry taken from the list
)

// settingRule is one kind of setting that can be loosened.
type settingRule struct {
	tools, keys string
	direction   direction
	// scale has the values from loosest to strictest, with "|" between equals. For a list, it has the
	// only entries that matter, if not all do.
	scale string
	// unset is the value where the key is absent. "=strict" is the value of the key strict.
	unset string
	// rule is the finding's, if not that of a loosened setting.
	rule string
}

const (
	onIsStrict  = "false|0|no|off true|1|yes|on"
	offIsStrict = "true|1|yes|on false|0|no|off"
	lintLevels  = "off|0|allow|none|false|ignore info|information|hint warn|1|warning error|2|deny|true|on forbid"
	metrics     = "{lines,branches,functions,statements}"
)

var settingRules = []settingRule{
	{"tsc", "compileroptions/{strict,nounusedlocals,nounusedparameters,noimplicitreturns,noimplicitoverride,nofallthroughcasesinswitch," +
		"nouncheckedindexedaccess,nouncheckedsideeffectimports,nopropertyaccessfromindexsignature,exactoptionalpropertytypes,checkjs," +
		"noemitonerror}", ranked, onIsStrict, "false", ""},
	{"tsc", "compileroptions/{strict?*,noimplicitany,noimplicitthis,useunknownincatchvariables,alwaysstrict}", ranked, onIsStrict, "=compilerOptions/strict", ""},
	{"tsc", "compileroptions/forceconsistentcasinginfilenames", ranked, onIsStrict, "true", ""},
	{"tsc", "compileroptions/{nocheck,skiplibcheck,allowunreachablecode,allowunusedlabels,suppress*,nostrictgenericchecks}", ranked, offIsStrict, "false", ""},
	{"tsc", "exclude", exempts, "", "", ""},
	{"tsc", "include", selects, "", "", ""},

	{"eslint", "**/rules/*", ranked, lintLevels, "warn", ""},
	{"eslint", "categories/*", ranked, lintLevels, "warn", ""},
	{"eslint", "**/{ignores,ignorepatterns,globalignores}", exempts, "", "", ""},
	{"eslint", "shared config", ranked, "none recommended strict all", "none", ""},
	{"biome", "**/linter/{enabled,rules/recommended,rules/*/recommended}", ranked, onIsStrict, "true", ""},
	{"biome", "**/linter/rules/*/*{,/level}", ranked, lintLevels, "warn", ""},
	{"biome", "{files,linter}/ignore", exempts, "", "", ""},
	{"jest", "**/coveragethreshold/*/" + metrics, floor, "", "0", ruleCoverageLowered},
	{"jest", "**/{testpathignorepatterns,coveragepathignorepatterns}", exempts, "", "", ""},
	{"vitest", "**/coverage/{thresholds/,thresholds/*/,}" + metrics, floor, "", "0", ruleCoverageLowered},
	{"vitest", "**/test/{coverage/,}exclude", exempts, "", "", ""},
	{"{jest,vitest}", "**/{passwithnotests,dangerouslyignoreunhandlederrors}", ranked, offIsStrict, "false", ""},
	{"nyc", metrics, floor, "", "0", ruleCoverageLowered},
	{"nyc", "check_coverage", ranked, onIsStrict, "false", ruleCoverageLowered},

	{"mypy", "**/{strict,warn_unreachable,disallow_any_{expr,explicit,decorated,unimported}}", ranked, onIsStrict, "false", ""},
	{"mypy", "**/{disallow_*,check_untyped_defs,warn_{return_any,unused_ignores,redundant_casts},strict_equality,no_implicit_reexport}", ranked, onIsStrict, "=strict", ""},
	{"mypy", "**/{strict_optional,warn_no_return,no_implicit_optional}", ranked, onIsStrict, "true", ""},
	{"mypy", "**/{ignore_errors,ignore_missing_imports,implicit_optional,allow_*}", ranked, offIsStrict, "false", ""},
	{"mypy", "**/follow_imports", ranked, "skip silent normal error", "normal", ""},
	{"mypy", "**/{disable_error_code,exclude}", exempts, "", "", ""},
	{"mypy", "**/{enable_error_code,files}", selects, "", "", ""},
	{"pyright", "typecheckingmode", ranked, "off basic standard strict|recommended all", "standard", ""},
	{"pyright", "**/report*", ranked, lintLevels, "warn", ""},
	{"pyright", "{exclude,ignore}", exempts, "", "", ""},
	{"pyright", "{strict,include}", selects, "", "", ""},
	{"{ruff,flake8}", "{lint/,}{extend_,}select", selects, "", "", ""},
	{"{ruff,flake8}", "{lint/,}{extend_,}{ignore,exclude,per_file_ignores/*}", exempts, "", "", ""},
	{"flake8", "per_file_ignores", exempts, "", "", ""},
	{"{ruff,flake8}", "**/max_complexity", ceiling, "", "", ""},
	{"pylint", "**/{disable,ignore,ignore_paths,ignore_patterns}", exempts, "", "", ""},
	{"pylint", "**/fail_under", floor, "", "10", ""},
	{"pytest", "**/filterwarnings", selects, "error", "", ""},
	{"pytest", "**/{xfail_strict,strict}", ranked, onIsStrict, "false", ""},
	{"pytest", "**/norecursedirs", exempts, "", "", ""},
	{"pytest", "**/testpaths", selects, "", "", ""},
	{"{coverage,tarpaulin}", "**/fail_under", floor, "", "0", ruleCoverageLowered},
	{"coverage", "omit", exempts, "", "", ruleCoverageLowered},

	{"golangci-lint", "{linters,formatters}/enable", selects, "", "", ""},
	// Version 1 wrote "default: none" as "disable-all: true".
	{"golangci-lint", "linters/default", ranked, "none|true fast standard|false all", "=linters/disable-all", ""},
	{"golangci-lint", "linters/enable_all", ranked, onIsStrict, "false", ""},
	{"golangci-lint", "linters/disable_all", ranked, offIsStrict, "false", ""},
	{"golangci-lint", "run/tests", ranked, onIsStrict, "true", ""},
	{"golangci-lint", "run/issues_exit_code", ranked, "0 1", "1", ""},
	{"golangci-lint", "{linters/disable,linters/exclusions/{paths,presets,rules/linters,rules/path},issues/exclude{,_dirs,_files,_rules/linters,_rules/path}," +
		"run/skip_{dirs,files},**/{disable,disabled_checks,excludes,exclude_functions}}", exempts, "", "", ""},
	{"golangci-lint", "**/{min,max}_complexity", ceiling, "", "", ""},
	{"go-test-coverage", "threshold/*", floor, "", "0", ruleCoverageLowered},
	{"cargo", "*/*{,/level}", ranked, lintLevels, "warn", ""},
	{"clippy", "*_threshold", ceiling, "", "", ""},
	{rustSource, "*", ranked, lintLevels, "warn", ""},
	{"codecov", "coverage/status/**/target", floor, "", "0", ruleCoverageLowered},
	{"codecov", "coverage/status/**/threshold", ceiling, "", "0", ruleCoverageLowered},
	{"codecov", "coverage/status/**/informational", ranked, offIsStrict, "false", ruleCoverageLowered},

	{"pre-commit", "{exclude,repos/hooks/exclude,ci/skip}", exempts, "", "", ruleGateLoosened},
	{"lefthook", "**/{exclude,exclude_tags}", exempts, "", "", ruleGateLoosened},
	{workflow, "on", selects, "pull_request merge_group", "", ruleGateLoosened},
	{workflow, "on/pull_request/{paths_ignore,branches_ignore}", exempts, "", "", ruleGateLoosened},
	{commandLine, "coverage threshold", floor, "", "0", ruleCoverageLowered},
	{commandLine, "__max_warnings", ceiling, "", "1e9", ""},
	{commandLine, "strictness", selects, "", "", ""},
	{commandLine, "tests left out", exempts, "", "", ""},
	{commandLine, "fail_on", ranked, "none critical major minor trivial", "major", ruleGateLoosened},
	{commandLine, "bypass", exempts, "", "", ruleGateLoosened},
}

// textSetting is a setting that is found in a file's text, not in its structure. Its group is the value.
type textSetting struct {
	tool, key, literal string
	pattern            func() *regexp.Regexp
}

var textSettings = []textSetting{
	{"eslint", "shared config", "", lazy.Regexp(`(?:configs(?:\.|\[['"])|\w[:/])(recommended|strict|all)`)},
	{commandLine, "coverage threshold", "fail-under", lazy.Regexp(`--(?:cov-)?fail-under(?:-lines)?["', =]+([\d.]+)`)},
	{commandLine, "--max-warnings", "--max-warnings", lazy.Regexp(`--max-warnings["', =]+(\d+)`)},
	{commandLine, "strictness", "warnings", lazy.Regexp(`(-D ?warnings|--deny[ =]warnings|--error-on-warnings)\b`)},
	{commandLine, "strictness", "--strict", lazy.Regexp(`\b(?:mypy|tsc)\b.* (--strict)(?:[^\w-]|$)`)},
	{commandLine, "tests left out", "test", lazy.Regexp(`(?:pytest|addopts|go test|cargo test|jest)\b.*?[ "'](--(?:deselect|ignore|ignore-glob|skip|testPathIgnorePatterns)[ =][^\s"']+|-skip[ =]\S+|-k ["']not [^"']+)`)},
	{commandLine, "fail-on", "fail-on", lazy.Regexp(`fail-on["':= ]+(\w+)`)},
	{commandLine, "bypass", "GATEPOST_SKIP", lazy.Regexp(`(GATEPOST_SKIP["':= ]+[\w,]+)`)},
	{commandLine, "bypass", "gatepost check", lazy.Regexp(`(gatepost check) [a-z]`)},
}

var (
	// rustLints matches a crate's or a module's own levels. Its allows are suppressions.
	rustLints = lazy.Regexp(`#!\[(deny|forbid|warn)\(([^)]*)\)`)
	// retiredLinter matches those that golangci-lint has dropped or folded into others.
	retiredLinter = lazy.Regexp(`^(?:typecheck|gosimple|stylecheck|tenv|deadcode|varcheck|structcheck|golint|exportloopref|scopelint|maligned|interfacer|ifshort|execinquery|gomnd|nosnakecase)$`)
	// buildOutput matches a path that holds nothing of the project's own, so that exempting it loses nothing.
	buildOutput = lazy.Regexp(`(?:^|[/^])\.?(?:node_modules|dist|build|out|coverage|target|vendor|venv|git|tox|cache|te?mp|next|nuxt|__pycache__)(?:[/$]|$)|^\.\.\.|^!`)
)
