package markdown

import (
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestRendering(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Text("a | b\n<c> @d"), `a \| b &lt;c&gt; @&#8203;d`},
		{Text("1. first"), `1\. first`},
		{Prose("call `a<b>` *now*"), "call `a<b>` \\*now\\*"},
		{Prose("a ` b"), "a \\` b"},
		{Code("a`b"), "`` a`b ``"},
		{Fence("suggestion", "```\n\tx"), "````suggestion\n```\n\tx\n````"},
		{Fence("suggestion", ""), "```suggestion\n```"},
		{Paragraphs("Why:\n* one\n```suggestion\n@x"), "Why:\n- one\n\n```\n@x\n```"},
		{Link("rule", "https://example.com/a(b)"), "[rule](https://example.com/a%28b%29)"},
		{Link("rule", "javascript:alert(1)"), "rule"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
	if !Exact("\ta `b`\n") || Exact("a\x1b") || Exact("<!-- gatepost:fp:") {
		t.Error("Exact misjudges what a fence keeps")
	}
}

func TestLaidOut(t *testing.T) {
	for s, want := range map[string]bool{
		"Types differ.\n  string is not number.": true, "\thave (int)": true, "One.\n \nTwo.": false,
		"- one\n  more": false, "Try:\n```\n  x\n```": false, "": false,
	} {
		if LaidOut(s) != want {
			t.Errorf("%q: want %t", s, want)
		}
	}
}

var hostile = []string{
	"`", "``", "```", "~~~", "\n", "\n\n", "\r", " ", "    ", "\t", "\\", "|", "*", "_", "-", "---", "===", "1.", "+", ">", "#", "# ", "#1",
	"@all", "&#64;all", "<b>", "<!--", "-->", "<img src=x>", "[a](b)", "![a](b)", "[^1]", "[a]: b", "https://example.com/", "www.example.com",
	"a@example.com", "mailto:", "word", "<!-- gatepost:fp:0 v1 key= x -->", "```suggestion\n", "\x00", "\u202e",
}

// TestTextStaysText puts random hostile text through GitHub's own Markdown parser.
func TestTextStaysText(t *testing.T) {
	testenv.Need(t, "cmark-gfm")
	random := rand.New(rand.NewPCG(1, 2))
	const cases, separator = 3000, "<hr />\n"
	var inputs, sources []string
	for range cases {
		var s string
		for range 1 + random.IntN(8) {
			s += hostile[random.IntN(len(hostile))]
		}
		inputs = append(inputs, s)
		sources = append(sources, "x "+Text(s)+"\n\n"+Prose(s)+" · "+Code(s)+"\n\n"+Paragraphs(s)+"\n\n"+Fence("", s))
	}
	result, err := proc.Run(t.Context(), proc.Command{
		Args:  strings.Fields("cmark-gfm --unsafe -e table -e autolink -e strikethrough -e tasklist -e footnotes"),
		Stdin: strings.NewReader(strings.Join(sources, "\n\n***\n\n")),
	})
	pages := strings.Split(string(result.Stdout), separator)
	if err != nil || len(pages) != cases {
		t.Fatalf("%d of %d cases came out: %v", len(pages), cases, err)
	}
	code, allowed := regexp.MustCompile(`(?s)<code>.*?</code>`), regexp.MustCompile(`</?(p|pre|ul|li)>`)
	for i, page := range pages {
		outside := allowed.ReplaceAllString(code.ReplaceAllString(page, " "), "")
		if strings.Contains(outside, "<") || regexp.MustCompile(`[@#]\w`).MatchString(html.UnescapeString(outside)) ||
			strings.Contains(sources[i], "<!-- gatepost") {
			t.Errorf("%q became\n%s", inputs[i], page)
		}
		first, _, _ := strings.Cut(strings.TrimPrefix(page, "<p>x"), "</p>")
		if got := strings.TrimSpace(strings.ReplaceAll(html.UnescapeString(first), "\u200b", "")); got != oneLine(inputs[i]) {
			t.Errorf("%q reads as %q", inputs[i], got)
		}
	}
}
