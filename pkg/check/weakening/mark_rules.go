package weakening

import (
	"regexp"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// markRule is one way to tell a tool to look away.
type markRule struct {
	// in is the languages' ecosystem. Empty is any file.
	in project.Ecosystem
	// literal is in every match. Only lines that hold it meet the pattern.
	literal string
	// pattern's group, if it has one, lists the rules that are silenced. Without any, all are.
	pattern func() *regexp.Regexp
	form    markForm
	// family names the marks that can take each other's place.
	family string
}

type markForm int

const (
	directive   markForm = iota // opens a comment, so the same words in prose are none
	attribute                   // is code that silences a linter
	skip                        // is code that keeps a test from running or from failing
	conditional                 // is a skip that a new test may well be born with
	skipComment                 // is a directive that keeps tests from running
)

const (
	names     = `([\w@/.-]+(?: *, *[\w@/.-]+)*)`
	jsTest    = `\b(?:it|test|describe|suite|context|specify|bench)(?:\.\w+)*`
	rustAttr  = ` *\[ *(?:cfg_attr\(.*, *)?`
	arguments = `(?:\(([^)]*)\)?)`
)

// switchedOn is the value of a test's option: true, or a reason.
const switchedOn = ` *(?:true\b|'[^']+'|"[^"]+")`

var (
	// testOptions are the literals of the marks that count only among the options of a test.
	testOptions = []string{"skip:", "todo:", "fails:"}
	endsInTest  = lazy.Regexp(`(?:^|[^\w.$]|\b(?:Deno|t)\.)` + jsTest + `\s*$`)
)

var markRules = []markRule{
	{"", "gatepost:allow", lazy.Regexp(`gatepost:allow[ \t]+([\w@/.-]+)`), directive, "gatepost"},
	{"", "nosemgrep", lazy.Regexp(`nosemgrep\b(?:: *` + names + `)?`), directive, "semgrep"},
	{"", "NOSONAR", lazy.Regexp(`NOSONAR\b`), directive, "sonar"},
	{"", "ast-grep-ignore", lazy.Regexp(`ast-grep-ignore(?:: *` + names + `)?`), directive, "ast-grep"},
	{"", "shellcheck", lazy.Regexp(`shellcheck +disable=` + names), directive, "shellcheck"},

	{project.NPM, "@ts-", lazy.Regexp(`@ts-(?:ignore|expect-error)\b`), directive, "tsc"},
	{project.NPM, "@ts-nocheck", lazy.Regexp(`@ts-nocheck\b`), directive, "tsc file"},
	{project.NPM, "@vue-", lazy.Regexp(`@vue-(?:ignore|expect-error|skip)\b`), directive, "vue-tsc"},
	{project.NPM, "lint-disable-", lazy.Regexp(`(?:es|ox)lint-disable-(?:next-)?line(?: +([\w@][\w@/-]*(?: *, *[\w@/-]+)*))?`), directive, "eslint"},
	{project.NPM, "lint-disable", lazy.Regexp(`(?:es|ox)lint-disable(?: +([\w@][\w@/-]*(?: *, *[\w@/-]+)*)|\s|\*|$)`), directive, "eslint file"},
	{project.NPM, "eslint ", lazy.Regexp(`eslint +["']?([\w@/-]+)["']?: *\[?["']?(?:off|0|warn|1)\b`), directive, "eslint file"},
	{project.NPM, "tslint:", lazy.Regexp(`tslint:disable[\w-]*(?::` + names + `)?`), directive, "tslint"},
	{project.NPM, "biome-ignore", lazy.Regexp(`biome-ignore(?:-all|-start)? +(lint[\w/]*)`), directive, "biome"},
	{project.NPM, "deno-lint-ignore", lazy.Regexp(`deno-lint-ignore(?:-file)?(?: +` + names + `)?`), directive, "deno"},
	{project.NPM, "svelte-ignore", lazy.Regexp(`svelte-ignore +` + names), directive, "svelte"},
	{project.NPM, "$Flow", lazy.Regexp(`\$Flow(?:FixMe|Ignore|ExpectedError)\b`), directive, "flow"},
	{project.NPM, " ignore ", lazy.Regexp(`(?:istanbul|c8|v8|node:coverage) ignore (?:next|if|else|file|start)\b`), directive, "coverage"},
	{project.NPM, ".skip", lazy.Regexp(jsTest + `\.skip\b|\b(?:this|t|ctx|context)\.skip\(`), skip, "skip"},
	{project.NPM, ".fixme", lazy.Regexp(jsTest + `\.fixme\b`), skip, "skip"},
	{project.NPM, ".todo", lazy.Regexp(jsTest + `\.todo\b`), conditional, "skip"},
	{project.NPM, ".fail", lazy.Regexp(jsTest + `\.fail(?:s|ing)?\b`), skip, "skip"},
	{project.NPM, "If(", lazy.Regexp(jsTest + `\.(?:skipIf|runIf)\b`), conditional, "skip if"},
	{project.NPM, "xit", lazy.Regexp(`\bxit[.(]`), skip, "skip"},
	{project.NPM, "xtest", lazy.Regexp(`\bxtest[.(]`), skip, "skip"},
	{project.NPM, "xdescribe", lazy.Regexp(`\bxdescribe[.(]`), skip, "skip"},
	{project.NPM, "skip:", lazy.Regexp(`\bskip:` + switchedOn), skip, "skip"},
	{project.NPM, "todo:", lazy.Regexp(`\btodo:` + switchedOn), skip, "skip"},
	{project.NPM, "fails:", lazy.Regexp(`\bfails:` + switchedOn), skip, "skip"},

	{project.PyPI, "noqa", lazy.Regexp(`noqa\b(?:: *([A-Z]+\d*(?:[, ]+[A-Z]+\d+)*))?`), directive, "noqa"},
	{project.PyPI, "NOQA", lazy.Regexp(`NOQA\b(?:: *([A-Z]+\d*(?:[, ]+[A-Z]+\d+)*))?`), directive, "noqa"},
	{project.PyPI, "NoQA", lazy.Regexp(`NoQA\b(?:: *([A-Z]+\d*(?:[, ]+[A-Z]+\d+)*))?`), directive, "noqa"},
	{project.PyPI, "noqa", lazy.Regexp(`(?:ruff|flake8): *noqa\b(?:: *` + names + `)?`), directive, "noqa file"},
	{project.PyPI, "ruff:", lazy.Regexp(`ruff: *(?:disable|ignore|file-ignore)\[([^\]]*)\]`), directive, "noqa"},
	{project.PyPI, "ignore", lazy.Regexp(`(?:type|pyright|ty|pyrefly): *ignore\b(?:\[([^\]]*)\])?`), directive, "types"},
	{project.PyPI, "mypy:", lazy.Regexp(`mypy: *(?:ignore-errors|allow-[\w-]+|no-[\w-]+|disable-error-code *= *"?` + names + `"?)`), directive, "types file"},
	{project.PyPI, "pyright:", lazy.Regexp(`pyright: *(?:basic|(\w+) *= *(?:false|none))`), directive, "types file"},
	{project.PyPI, "pyre-", lazy.Regexp(`pyre-(?:ignore|fixme)[\w-]*`), directive, "types"},
	{project.PyPI, "pylint:", lazy.Regexp(`pylint: *(?:skip-file|disable(?:-next)? *= *` + names + `)`), directive, "pylint"},
	{project.PyPI, "nosec", lazy.Regexp(`nosec\b`), directive, "bandit"},
	{project.PyPI, "pragma", lazy.Regexp(`pragma:? *no (?:cover|branch)`), directive, "coverage"},
	{project.PyPI, "no_type_check", lazy.Regexp(`@(?:\w+\.)?no_type_check\b`), attribute, "types function"},
	{project.PyPI, "skip", lazy.Regexp(`(?:\b(?:mark|pytest|unittest|self)\.|@)skip(?:Test)?\b`), skip, "skip"},
	{project.PyPI, "skip", lazy.Regexp(`(?:\b(?:mark|unittest)\.|@)skip(?:if|If|Unless)\b|\bimportorskip\b`), conditional, "skip if"},
	{project.PyPI, "SkipTest", lazy.Regexp(`raise (?:\w+\.)?SkipTest\b`), skip, "skip"},
	{project.PyPI, "xfail", lazy.Regexp(`\b(?:mark|pytest)\.xfail\b`), skip, "skip"},
	{project.PyPI, "expectedFailure", lazy.Regexp(`@(?:\w+\.)?expectedFailure\b`), skip, "skip"},
	{project.PyPI, "__test__", lazy.Regexp(`__test__ *= *False`), conditional, "skip"},
	{project.PyPI, "collect_ignore", lazy.Regexp(`\bcollect_ignore(?:_glob)?\b`), skip, "skip"},

	{project.GoModules, "nolint", lazy.Regexp(`nolint\b(?::` + names + `)?`), directive, "nolint"},
	{project.GoModules, "lint:", lazy.Regexp(`lint:(?:file-)?ignore +` + names), directive, "nolint"},
	{project.GoModules, "nosec", lazy.Regexp(`#?nosec\b|gosec:disable`), directive, "nolint"},
	{project.GoModules, "revive:", lazy.Regexp(`revive:disable[\w-]*(?::` + names + `)?`), directive, "nolint"},
	{project.GoModules, "go:build", lazy.Regexp(`go:build .*`), skipComment, "build"},
	{project.GoModules, "+build", lazy.Regexp(`\+build .*`), skipComment, "build"},
	{project.GoModules, ".Skip", lazy.Regexp(`(?:\b(?:t|tb|b|f|tt)|\.T\(\))\.Skip(?:f|Now)?\(`), skip, "skip"},

	{project.Cargo, "allow(", lazy.Regexp(`#` + rustAttr + `allow` + arguments), attribute, "allow"},
	{project.Cargo, "expect(", lazy.Regexp(`#` + rustAttr + `expect` + arguments), attribute, "allow"},
	{project.Cargo, "#![", lazy.Regexp(`#!` + rustAttr + `(?:allow|expect)` + arguments), attribute, "allow file"},
	{project.Cargo, "coverage(off)", lazy.Regexp(`#!?` + rustAttr + `coverage\(off\)`), attribute, "coverage"},
	{project.Cargo, "cfg", lazy.Regexp(`#!? *\[ *cfg *\( *(?:any *\( *\)|false|FALSE) *\) *\]`), attribute, "cfg"},
	{project.Cargo, "ignore", lazy.Regexp(`# *\[ *ignore\b(?: *\])?`), skip, "skip"},
	{project.Cargo, "cfg_attr", lazy.Regexp(`# *\[ *cfg_attr *\(.*, *ignore\b`), conditional, "skip if"},
	{project.Cargo, "should_panic", lazy.Regexp(`# *\[ *should_panic\b(?: *\])?`), conditional, "should panic"},
}
