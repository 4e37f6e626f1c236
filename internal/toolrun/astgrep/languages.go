package astgrep

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// language is one of ast-grep's, with the endings of its files. ast-grep knows the first ending.
type language struct {
	name    string
	endings []string
}

var languages = []language{
	{"typescript", []string{".ts", ".mts", ".cts"}},
	{"python", project.Endings(project.Python)},
	{"go", project.Endings(project.Go)},
	{"rust", project.Endings(project.Rust)},
	{"ruby", project.Endings(project.Ruby)},
	{"tsx", []string{".tsx"}},
	{"javascript", project.Endings(project.JavaScript)},
	{"java", []string{".java"}},
	{"kotlin", []string{".kt", ".kts"}},
	{"scala", []string{".scala"}},
	{"swift", []string{".swift"}},
	{"c", []string{".c", ".h"}},
	{"cpp", []string{".cpp", ".cc", ".cxx", ".hpp", ".hh"}},
	{"csharp", []string{".cs"}},
	{"php", []string{".php"}},
	{"lua", []string{".lua"}},
	{"elixir", []string{".ex", ".exs"}},
	{"bash", []string{".sh", ".bash"}},
	{"css", []string{".css"}},
}

// Reads reports whether ast-grep has a parser for a file, or for its scripts.
func Reads(file string) bool { return languagesOf(file) != nil }

func holdsScripts(file string) bool {
	isComponent := slices.Contains([]project.Language{project.Vue, project.Svelte, project.Astro}, project.LanguageOf(file))
	return isComponent || strings.EqualFold(path.Ext(file), ".html")
}

func languageOf(file string) (language, bool) {
	ending := strings.ToLower(path.Ext(file))
	for _, l := range languages {
		if slices.Contains(l.endings, ending) {
			return l, true
		}
	}
	return language{}, false
}

func languagesOf(file string) []string {
	if holdsScripts(file) {
		return []string{"javascript", "typescript", "tsx"}
	}
	if l, ok := languageOf(file); ok {
		return []string{l.name}
	}
	return nil
}

// copiesOf returns what to give ast-grep for a file, by ending. It finds the scripts in HTML itself.
func copiesOf(file string, content []byte) map[string][]byte {
	if l, ok := languageOf(file); ok {
		return map[string][]byte{l.endings[0]: content}
	}
	copies := map[string][]byte{".html": content}
	rest, hasFence := bytes.CutPrefix(content, []byte("---"))
	if hasFence && project.LanguageOf(file) == project.Astro {
		script, _, _ := bytes.Cut(rest, []byte("\n---"))
		copies[".ts"] = append([]byte("   "), script...)
	}
	return copies
}

// rule is an entry of ast-grep's rule file.
type rule struct {
	ID       string  `json:"id"`
	Language string  `json:"language"`
	Fix      *string `json:"fix,omitempty"`
	Rule     struct {
		Pattern struct {
			Context  string `json:"context"`
			Selector string `json:"selector,omitempty"`
		} `json:"pattern"`
	} `json:"rule"`
}

// aroundCall holds, for the languages whose parsers take a lone call for a type, code to put it in.
var aroundCall = map[string]string{"go": "func f() { %s }", "c": "void f() { %s; }", "cpp": "void f() { %s; }"}

func ruleFor(q query, p Pattern) rule {
	r := rule{ID: fmt.Sprintf("%d-%s", q.pattern, q.language), Language: q.language, Fix: p.Replace}
	code := strings.TrimSpace(p.Code)
	r.Rule.Pattern.Context = code
	if around, ok := aroundCall[q.language]; ok && isCall(code) {
		r.Rule.Pattern.Context = fmt.Sprintf(around, code)
		r.Rule.Pattern.Selector = "call_expression"
	}
	return r
}

var (
	innerBrackets = lazy.Regexp(`\([^()]*\)`)
	callChain     = lazy.Regexp(`^[\w$][\w$.:§]*§$`)
)

// isCall reports whether code is a call and nothing else, such as a.b(c).d(e).
func isCall(code string) bool {
	for innerBrackets().MatchString(code) {
		code = innerBrackets().ReplaceAllString(code, "§")
	}
	return callChain().MatchString(code)
}
