package lexer

import (
	"strings"
	"testing"
)

// In each sample «» is around a comment and ‹› around a string's inside.
var samples = map[string][]string{
	"a.tsx": {
		`a("‹b\"›") «// c "d"»`, "a «/* b\n*/» c", `a = /‹'[/]›/; b / c / d`, `return /‹"›/.test(x), y => /‹'›/`,
		"`‹a ›${f({b: `‹c›${d}`}) «/* } */»}‹ e›`", "<p>it's {f(1)} or it's not, at http://a.b {g()}</p>", "a = \"open\nb «// c»",
		`import'‹a›'`, "'‹a\\\nb›'",
	},
	"a.vue": {
		"<p>it's \"a\"</p>«<!-- b -->»<script generic=\"T extends A<B>\">«// c»\nf('‹d›')</script><style>«/* e */»</style>",
		"<script src=\"a\"/>// b",
	},
	"a.astro":    {"---\n«// a»\n---\n// b"},
	"a.py":       {"\"\"\"‹a\n# b›\"\"\" «# c»", `f"‹a {{ ›{b["‹c›"]}‹ d›" + "‹{e}›"`, `r'‹\'›'`},
	"a.rb":       {`"‹a›#{b}" «# c»`, "a(<<~EOS, 1)\n‹  # b\n›  EOS\n«# c»", "«=begin\na\n=end»\nb <<C\n«# d»"},
	"a.go":       {"`‹a\\›` + '‹\"›' «// b»"},
	"a.rs":       {`fn f<'a>(b: &'a str) { '‹"›'; r#"‹"\›"#; «/* /* c */ d */» }`},
	"a.cpp":      {`R"x(‹a)"b›)x" + 1'000'000 «// c»`},
	"a.cs":       {`@"‹a\›" + $"‹b›{c}"`},
	"a.swift":    {`"‹a›\(f(b))‹c›"`},
	"a.php":      {"#[A] «# b»\n<<<'X'\n‹// c\n›X;\n"},
	"a.sh":       {`echo $# ${#a} \' "‹b›$(c "‹d›")" '‹\›' «# e»`, "cat <<EOF\n‹it's\n›EOF\n«# a»"},
	"a.yml":      {"a: it's b#c «# it's»\nd: '‹# e›'"},
	"a.sql":      {"'‹a--›' «-- b»"},
	"Dockerfile": {"«# a»\nFROM b"},
}

var unmark = strings.NewReplacer("«", "", "»", "", "‹", "", "›", "")

func marked(file, source string) string {
	marks := map[Kind][2]string{Comment: {"«", "»"}, String: {"‹", "›"}}
	var out strings.Builder
	at := 0
	for _, s := range For(file).Spans([]byte(source)) {
		out.WriteString(source[at:s.Start] + marks[s.Kind][0] + source[s.Start:s.End] + marks[s.Kind][1])
		at = s.End
	}
	return out.String() + source[at:]
}

func TestSpans(t *testing.T) {
	for file, sources := range samples {
		for _, source := range sources {
			for _, want := range []string{source, strings.ReplaceAll(source, "\n", "\r\n")} {
				if got := marked(file, unmark.Replace(want)); got != want {
					t.Errorf("%s:\n got %q\nwant %q", file, got, want)
				}
			}
		}
	}
}

func TestKeepAndKindAt(t *testing.T) {
	source := []byte("a('b') /* c\r\n*/ d")
	for kinds, want := range map[Kind]string{
		Code: "a(' ')     \r\n   d", Comment: "       /* c\r\n*/  ", Code | String: "a('b')     \r\n   d",
	} {
		if got := string(javaScript.Keep(source, kinds)); got != want {
			t.Errorf("keeping %b gives %q, want %q", kinds, got, want)
		}
	}
	spans := javaScript.Spans(source)
	for offset, want := range map[int]Kind{2: Code, 3: String, 4: Code, 7: Comment, 14: Comment, 15: Code} {
		if got := KindAt(spans, offset); got != want {
			t.Errorf("the kind at %d is %b, want %b", offset, got, want)
		}
	}
	if For("notes.md") != nil {
		t.Error("Markdown has a language")
	}
}

func FuzzSpans(f *testing.F) {
	for file, sources := range samples {
		f.Add(file, unmark.Replace(strings.Join(sources, "\n")))
	}
	f.Fuzz(func(t *testing.T, file, source string) {
		if For(file) == nil {
			return
		}
		// Every cut leaves something open.
		for end := range min(len(source), 500) + 1 {
			at := 0
			for _, s := range For(file).Spans([]byte(source[:end])) {
				if s.Start < at || s.End <= s.Start || s.End > end {
					t.Fatalf("%q has the span %v after offset %d", source[:end], s, at)
				}
				at = s.End
			}
		}
	})
}
