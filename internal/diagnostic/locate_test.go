package diagnostic

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatepost/gatepost/internal/testenv/property"
	"github.com/gatepost/gatepost/pkg/finding"
)

func TestPathsResolveToTheRepository(t *testing.T) {
	origin := originOf(t, map[string]string{
		"index.js": "", "web/index.js": "", "web/src/My File.js": "", "api/only.go": "", "api/twin.go": "", "cli/twin.go": "",
		"web/built.js": "", ".gitignore": "/built.js", "built.js": "",
	})
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(origin.Root, link); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"", "./index.js", "index.js"},
		{"web", "index.js", "web/index.js"},
		{origin.Root + "/web", "../index.js", "index.js"},
		{"web", "api/only.go", "api/only.go"},
		{"", "../" + filepath.Base(origin.Root) + "/index.js", "index.js"},
		{"", origin.Root + "/web/index.js", "web/index.js"},
		{"", link + "/built.js", "built.js"},
		{"", "file://" + origin.Root + "/web/src/My%20File.js", "web/src/My File.js"},
		{"", "file://localhost" + origin.Root + "/index.js", "index.js"},
		{"", "web/src/My%20File.js", "web/src/My File.js"},
		{"", `web\src\My File.js`, "web/src/My File.js"},
		{"", `D:\a\app\app\WEB\index.js`, "web/index.js"},
		{"", "file:///d%3A/a/app/web/index.js", "web/index.js"},
		{"", "/github/workspace/web/index.js", "web/index.js"},
		{"", "only.go", "api/only.go"},
		{"", "twin.go", "twin.go"},
		{"", "built.js", "built.js"},
		{"", "node_modules/x/index.js", "node_modules/x/index.js"},
		{"", "/opt/node_modules/x/index.js", ""},
		{"", "../../elsewhere.js", ""},
		{"", origin.Root, ""},
	} {
		origin.Dir = c[0]
		if got := newResolver(t.Context(), origin).resolve(c[1]); got != c[2] {
			t.Errorf("%q in %q is %q, want %q", c[1], c[0], got, c[2])
		}
	}
}

func TestAFindingOutsideTheRepositoryNamesItsFile(t *testing.T) {
	out := expect(t, Origin{Root: "/repo"}, "text", "/usr/include/x.h:4:1: broken\n", ":0:0 major [] broken")
	if body := out.Findings[0].Body; !strings.Contains(body, "/usr/include/x.h:4") {
		t.Errorf("body %q", body)
	}
}

func TestFixesBecomeWholeLines(t *testing.T) {
	origin := originOf(t, map[string]string{"a.js": "\ufefff('😀')\r\nvar b\r\nc\r\n"})
	for _, c := range []struct {
		line, from, to int
		text, want     string
	}{
		{1, 7, 7, ";", ` => "f('😀');"`},
		{2, 9, 12, "let", ` => "let b"`},
		{2, 9, 16, "", ` => ""`},
		{2, 9, 14, "", ` to 3 => "\nc"`},
		{2, 14, 16, ", ", ` to 3 => "var b, c"`},
		{2, 0, 0, "import x\n", ""},
		{1, 4, 5, "x", ""},
		{2, 9, 99, "x", ""},
		{2, 9, 12, "var", ""},
	} {
		report := fmt.Sprintf(`[{"filePath": "a.js", "messages": [{"severity": 1, "message": "m", "line": %d, "fix": {"range": [%d, %d], "text": %q}}]}]`,
			c.line, c.from, c.to, c.text)
		expect(t, origin, "", report, fmt.Sprintf("a.js:%d:0 minor [] m%s", c.line, c.want))
	}
}

func TestTakingASuggestionEqualsApplyingItsFix(t *testing.T) {
	piece := rapid.StringOfN(rapid.SampledFrom([]rune("ab é😀\n")), 0, 8, -1)
	property.Check(t, func(t *rapid.T) {
		before, old, now := piece.Draw(t, "before"), piece.Draw(t, "old"), piece.Draw(t, "now")
		after := piece.Draw(t, "after") + "\n"
		u := rapid.SampledFrom([]unit{characters, utf8Bytes, utf16Units}).Draw(t, "unit")
		length := func(s string) (n int) {
			for _, r := range s {
				n += u.width(r, len(string(r)))
			}
			return n
		}
		f := finding.Finding{Line: rapid.IntRange(1, 1+strings.Count(before, "\n")).Draw(t, "line")}
		newSource([]byte(before+old+after)).suggest(&f, []edit{{span: span{atOffset(length(before)), atOffset(length(before + old)), u}, text: now}})
		if f.Suggestion == nil {
			if old != now && strings.Trim(now, "\n") != "" {
				t.Fatal("no suggestion")
			}
			return
		}
		lines := strings.SplitAfter(before+old+after, "\n")
		replacement := strings.TrimPrefix(*f.Suggestion+"\n", map[bool]string{true: "\n"}[*f.Suggestion == ""])
		if got := strings.Join(slices.Replace(lines, f.Line-1, max(f.Line, f.EndLine), replacement), ""); got != before+now+after {
			t.Fatalf("got %q, want %q", got, before+now+after)
		}
	})
}

func TestOlderGolangciReplacements(t *testing.T) {
	origin := originOf(t, map[string]string{"a.go": "one two\nthree\nfour\n"})
	for fields, want := range map[string]string{
		`"Replacement": {"Inline": {"StartCol": 4, "Length": 3, "NewString": "2"}}`: ` => "one 2"`,
		`"Replacement": {"NewLines": ["x", "y"]}, "LineRange": {"To": 2}`:           ` to 2 => "x\ny"`,
		`"Replacement": {"NeedOnlyDelete": true}`:                                   ` => ""`,
	} {
		expect(t, origin, "", `{"Issues": [{"Text": "m", "Pos": {"Filename": "a.go", "Line": 1}, `+fields+`}]}`, "a.go:1:0 major [] m"+want)
	}
}
