package catalog

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// call is a place where the project's own hooks or CI run a linter.
type call struct {
	// where says for people what was found.
	where string
	// isHook is set for a hook of the pre-commit framework. Any other call is read from a script.
	isHook bool
	// isCI is set for a call in a workflow, which developers need not be able to make.
	isCI bool
	args []string
	// paths are globs for its files. The files must also match all of only, and none of except.
	paths        []string
	only, except []*regexp.Regexp
}

func (c call) covers(file string) bool {
	matches := func(re *regexp.Regexp) bool { return re.MatchString(file) }
	misses := func(re *regexp.Regexp) bool { return !re.MatchString(file) }
	isListed := len(c.paths) == 0 || glob.Any(c.paths, file)
	return isListed && !slices.ContainsFunc(c.only, misses) && !slices.ContainsFunc(c.except, matches)
}

const preCommitConfig = ".pre-commit-config.yaml"

func isWorkflow(file string) bool { return strings.HasPrefix(file, ".github/workflows/") }

// holdsCalls reports whether a file is a workflow, or holds the hooks of pre-commit, lefthook or husky.
func holdsCalls(file string) bool {
	switch strings.TrimPrefix(file, ".") {
	case preCommitConfig[1:], "lefthook.yml", "lefthook.yaml", "husky/pre-commit", "husky/pre-push":
		return true
	}
	return isWorkflow(file) && (strings.HasSuffix(file, ".yml") || strings.HasSuffix(file, ".yaml"))
}

// findCalls returns the calls in the files that hold some, by linter, with hooks first. Beside an
// error, the hooks are missing.
func findCalls(texts map[string]string) (map[string][]call, error) {
	calls, err := hookCalls(texts[preCommitConfig])
	for _, file := range slices.Sorted(maps.Keys(texts)) {
		if !holdsCalls(file) || file == preCommitConfig {
			continue
		}
		for _, l := range All() {
			calls[l.Name] = append(calls[l.Name], l.callsIn(file, texts[file])...)
		}
	}
	return calls, err
}

// fileFilter is how the pre-commit framework chooses files.
type fileFilter struct {
	Files   string `yaml:"files"`
	Exclude string `yaml:"exclude"`
}

// preCommitHook is a hook of the pre-commit framework.
type preCommitHook struct {
	Filter fileFilter `yaml:",inline"`
	ID     string     `yaml:"id"`
	Entry  string     `yaml:"entry"`
	Args   []string   `yaml:"args"`
	Stages []string   `yaml:"stages"`
}

// linter returns the one that the hook runs, or nil, and the call as far as its entry gives it. A project's own
// hook may have any id, so the entry comes first.
func (h preCommitHook) linter() (*Linter, call) {
	for _, l := range All() {
		if calls := l.callsIn(preCommitConfig, h.Entry); len(calls) > 0 {
			return l, calls[0]
		}
	}
	for _, l := range All() {
		if slices.Contains(l.Hooks, h.ID) {
			return l, call{}
		}
	}
	return nil, call{}
}

// hookCalls reads the pre-commit framework's config.
func hookCalls(content string) (map[string][]call, error) {
	var config struct {
		Filter fileFilter `yaml:",inline"`
		Repos  []struct {
			Hooks []preCommitHook `yaml:"hooks"`
		} `yaml:"repos"`
	}
	calls := map[string][]call{}
	isMentioned := func(name string) bool { return strings.Contains(content, name) }
	mayBeRun := func(l *Linter) bool {
		return slices.ContainsFunc(l.Hooks, isMentioned) || isMentioned(strings.Join(l.Call(), " "))
	}
	if !slices.ContainsFunc(All(), mayBeRun) {
		return calls, nil
	}
	if err := yaml.UnmarshalWithOptions([]byte(content), &config, yaml.AllowDuplicateMapKey()); err != nil {
		return calls, fmt.Errorf("%s cannot be read, so the linters that it names may not run: %s", preCommitConfig, yaml.FormatError(err, false, false))
	}
	runsOnFiles := func(stage string) bool { return strings.HasSuffix(stage, "commit") || strings.HasSuffix(stage, "push") }
	for _, repo := range config.Repos {
		for _, hook := range repo.Hooks {
			l, entry := hook.linter()
			if l == nil || len(hook.Stages) > 0 && !slices.ContainsFunc(hook.Stages, runsOnFiles) {
				continue
			}
			calls[l.Name] = append(calls[l.Name], call{
				where: "the hook " + hook.ID + " in " + preCommitConfig, isHook: true,
				args: slices.Concat(entry.args, l.kept(hook.Args)), paths: entry.paths,
				only:   pythonPatterns(config.Filter.Files, hook.Filter.Files),
				except: pythonPatterns(config.Filter.Exclude, hook.Filter.Exclude),
			})
		}
	}
	return calls, nil
}

// verbosePart matches, in a verbose pattern of Python's, an escape or a class, or else what is only there to be read.
var verbosePart = lazy.Regexp(`(\\.|\[[^\]]*\])|#.*|\s+`)

// pythonPatterns compiles those of the patterns that Go can. Leaving one out only has more files checked.
func pythonPatterns(patterns ...string) (compiled []*regexp.Regexp) {
	for _, pattern := range patterns {
		if rest, isVerbose := strings.CutPrefix(strings.TrimSpace(pattern), "(?x)"); isVerbose {
			pattern = verbosePart().ReplaceAllString(rest, "$1")
		}
		re, err := regexp.Compile(pattern)
		if pattern != "" && err == nil {
			compiled = append(compiled, re)
		}
	}
	return compiled
}

// launchers are the words that may stand before a program's name on a line of a script or a workflow.
var launchers = []string{
	"-", "run:", "npx", "--no-install", "pnpm", "yarn", "bunx", "exec", "uv", "uvx", "poetry", "pipx", "run", "python", "python3", "-m",
}

// callsIn finds the lines that use one of the linter's Actions, or are one plain call of it.
func (l *Linter) callsIn(file, content string) (calls []call) {
	isUsed := func(action string) bool {
		return strings.Contains(content, action) && Pattern(`^[ -]*uses: *["']?`+regexp.QuoteMeta(action)+`[@:]`).Matches(content)
	}
	if slices.ContainsFunc(l.Actions, isUsed) {
		calls = append(calls, call{where: "its Action in " + file, isCI: true})
	}
	name := l.Call()
	start := strings.Join(name, " ")
	if !strings.Contains(content, start) {
		return calls
	}
	for line := range strings.Lines(content) {
		words := strings.Fields(line)
		// A name alone after a dash is an item of some list.
		if !strings.Contains(line, start) || words[0] == "-" && words[1] != "run:" {
			continue
		}
		for len(words) > len(name) && slices.Contains(launchers, words[0]) {
			words = words[1:]
		}
		if !slices.Equal(words[:min(len(name), len(words))], name) {
			continue
		}
		if c, ok := l.plainCall(words[len(name):]); ok {
			c.where = "a command in " + file
			c.isCI = isWorkflow(file)
			calls = append(calls, c)
		}
	}
	return calls
}

// plainCall sorts a call's words into flags and paths. It gives up where that would be a guess, or
// where the call is not meant to fail.
func (l *Linter) plainCall(words []string) (c call, ok bool) {
	if slices.Contains(words, "--exit-zero") || slices.Contains(words, "--version") {
		return call{}, false
	}
	words = l.kept(words)
	mayBeValue := false
	takesAll := false
	for i, word := range words {
		isEverything := word == "." || word == "./..." || word[0] == '{' && strings.HasSuffix(word, "files}")
		switch {
		case isEverything:
			takesAll = true
		case strings.ContainsAny(word, "$`|&;<>\\'\"#{") || mayBeValue && word[0] != '-':
			return call{}, false
		case word == "--" && slices.Contains(l.Run, "--"):
			c.args = append(c.args, words[i:]...)
			return c, true
		case word == "--":
		case word[0] == '-':
			c.args = append(c.args, word)
		default:
			c.paths = append(c.paths, path.Clean(strings.TrimSuffix(word, "...")))
		}
		mayBeValue = word[0] == '-' && word != "--" && !strings.Contains(word, "=")
	}
	if takesAll {
		c.paths = nil
	}
	return c, true
}
