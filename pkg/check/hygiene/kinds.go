package hygiene

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// The tables of ordinary files. All are in lower case.
var (
	// sampleFolders hold tests' inputs and expected outputs, beside those that project.IsFixture knows.
	sampleFolders = []string{"fixture", "fixtures", "test-fixtures", "test_fixtures", "test-data", "test_data", "_testdata", "__snapshots__", "snapshots", "golden"}
	// verbatimEndings are of files in which white space is data, or that a program writes.
	verbatimEndings = []string{
		".patch", ".diff", ".rej", ".snap", ".ambr", ".golden", ".expected", ".stdout", ".stderr", ".txtar",
		".csv", ".tsv", ".eml", ".mbox", ".ics", ".vcf", ".asc", ".sig", ".pdf", ".rtf", ".eps", ".svg", ".map", ".lock",
	}
	markdownEndings = []string{".md", ".markdown", ".mdx", ".mdc", ".rmd", ".qmd"}
	// unrunnableEndings are of files whose #! line is meant for what is built from them.
	unrunnableEndings = []string{".in", ".tmpl", ".tpl", ".template", ".j2", ".jinja", ".erb", ".ejs", ".sample", ".example", ".txt", ".ts", ".mts", ".cts"}
	// commentedJSON are the files whose readers allow comments and trailing commas.
	commentedJSON = []string{
		"**/*.{jsonc,code-workspace,code-snippets}", "**/*{ts,js}config*.json", "**/{tsconfig,tsconfigs,typescript-config}/*.json",
		"**/{.vscode,.vscode-*,.devcontainer,.zed,.cursor,.gemini,.theia,common/config}/**", "**/{code,vscode}/user/*.json", "**/snippets/*.json",
		"**/{,.}{devcontainer,devcontainer-feature,eslintrc,jshintrc,markdownlint,oxlintrc,oxfmtrc,mocharc,cspell,swcrc}.json",
		"**/{deno,biome,turbo,nx,project,angular,rush,tslint,tsdoc,typedoc,wrangler,dprint,knip,pyrightconfig,opencode,bun}.json",
		"**/{api-extractor,api-documenter,appsettings,launchsettings,local.settings}*.json", "**/{global,omnisharp,keybindings}.json",
		"**/*{language-configuration,color-theme,icon-theme,.eslintrc}.json", "**/.{eslintrc,jshintrc,swcrc}",
	}
	// json5 are the files named .json whose readers take JSON5, which is not parsed here.
	json5 = []string{"**/{.babelrc,babel.config,renovate,.renovaterc}.json"}
)

var (
	saysBroken = lazy.Regexp(`(^|[^a-z])(invalid|bad|broken|malformed|corrupt(ed)?|duplicates?|dup|errors?|fail(ing|ure)?|empty)([^a-z]|$)`)
	// templateTag is a tag of Go's templates, Jinja or ERB where data should stand: opening a line, or as a bare value.
	templateTag = lazy.Regexp(`(?m)^\s*(\{\{.*\}\}|\{%.*%\}|\{#.*#\}|<%)|[:=-] +(\{\{-? *([.$]|include |cookiecutter)|\{%|<%)`)
	anyTag      = lazy.Regexp(`(^|[^$])\{\{|\{%|<%`)
	// scriptComment is a comment of JavaScript's that does not touch the text before it, as the slashes of a URL do.
	scriptComment = lazy.Regexp(`(?m)(?:^|[ \t])(?://.*|/\*(?s:.*?)\*/)`)
	// opensBlock is a line of YAML that the text of a block scalar follows.
	opensBlock = lazy.Regexp(`[:-] +(?:[!&]\S+ +)*[|>][-+\d]*\s*(?:#.*\s*)?$`)
)

func ending(file string) string { return strings.ToLower(path.Ext(file)) }

// isSample reports whether a file is data for a test, which may be wrong on purpose.
func isSample(file string) bool {
	file = strings.ToLower(file)
	inSampleFolder := slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
		return slices.Contains(sampleFolders, folder)
	})
	isCode := project.LanguageOf(file) != ""
	return project.IsFixture(file) || inSampleFolder || !isCode && project.InTestFolder(file) && saysBroken().MatchString(file)
}

// isVerbatim reports whether a file's white space is not its author's to tidy.
func isVerbatim(file string, content []byte) bool {
	return project.SaysGenerated(content) || project.IsMinified(file) || slices.Contains(verbatimEndings, ending(file))
}

// isTemplate reports whether a data file is only parsed once a template engine has filled it in.
func isTemplate(file string, content []byte) bool {
	lower := strings.ToLower(file)
	amongTemplates := strings.Contains(lower, "template") || strings.Contains(lower, "{{")
	return templateTag().Match(content) || amongTemplates && anyTag().Match(content)
}

func isLFSPointer(content []byte) bool {
	return bytes.HasPrefix(content, []byte("version https://git-lfs.github.com/spec/"))
}

func isNamed(patterns []string, file string) bool { return glob.Any(patterns, strings.ToLower(file)) }
