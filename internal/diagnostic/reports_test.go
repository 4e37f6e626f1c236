package diagnostic

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// originOf commits files and returns them as the place where a tool ran.
func originOf(t testing.TB, files map[string]string) Origin {
	t.Helper()
	repo := testenv.NewRepo(t)
	repo.Commit(files)
	c, err := change.Open(t.Context(), change.Spec{Dir: repo.Dir, Comparison: change.Commits})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return Origin{Root: repo.Dir, Snapshot: c.Head}
}

// brief spells a finding on one line.
func brief(f finding.Finding) string {
	s := fmt.Sprintf("%s:%d:%d %s [%s] %s", f.File, f.Line, f.Column, f.Severity, f.Rule, f.Title)
	if f.EndLine > 0 {
		s += fmt.Sprintf(" to %d", f.EndLine)
	}
	if f.Suggestion != nil {
		s += fmt.Sprintf(" => %q", *f.Suggestion)
	}
	if f.Status != "" {
		s += fmt.Sprintf(" (%s)", f.Reason)
	}
	return s
}

func expect(t *testing.T, origin Origin, format, report string, want ...string) Output {
	t.Helper()
	out, err := Read(t.Context(), []byte(report), format, origin)
	if err != nil {
		t.Fatalf("%v in %s", err, report)
	}
	var got []string
	for _, f := range append(out.Findings, out.Suppressed...) {
		got = append(got, brief(f))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
	return out
}

// samples holds a small report in each format, and the one finding in it.
var samples = []struct{ file, source, want string }{
	{"report.sarif", "lint-tool", `src/a.js:2:1 major [no-var] Use let => "let b = 2;"`},
	{"report.rdjson", "lint", `src/a.js:2:1 major [no-var] Use let => "let b = 2;"`},
	{"report.rdjsonl", "rdjsonl", `src/a.js:2:1 major [no-var] Use let`},
	{"checkstyle.xml", "checkstyle", `src/a.js:2:1 major [no-var] Use let`},
	{"eslint.json", "eslint", `src/a.js:2:1 major [no-var] Use let => "let b = 2;"`},
	{"golangci.json", "golangci-lint", `src/a.js:2:1 major [no-var] Use let => "let b = 2;"`},
	{"report.txt", "text", `src/a.js:2:1 major [no-var] Use let`},
	{"report.diff", "diff", `src/a.js:2:0 minor [] Suggested change => "let b = 2;"`},
	{"result.json", "bans", `src/a.js:2:0 major [no-var] Use let`},
	{"review.json", "review", `src/a.js:2:0 major [potential-issue] Use let`},
	{"auditor.json", "auditor", `:0:0 major [style] Use let`},
	{"audit.json", "audit", `src/a.js:0:0 major [audit] Use let`},
}

var sampleTree = map[string]string{"src/a.js": "let a = 1;\nvar b = 2;\nlet c = 3;\n"}

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEachFormatIsRecognisedHoweverItWasSaved(t *testing.T) {
	origin := originOf(t, sampleTree)
	for _, s := range samples {
		t.Run(s.file, func(t *testing.T) {
			clean := sample(t, s.file)
			crlf := strings.ReplaceAll(clean, "\n", "\r\n")
			powerShell, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
			for _, saved := range []string{clean, crlf, "\ufeff" + clean, powerShell, "\n> app@1.0.0 lint\n> lint .\n\n" + clean} {
				expect(t, origin, "", saved, s.want)
			}
			if runs, _ := Parse([]byte(clean), ""); runs[0].Source != s.source {
				t.Errorf("source %q, want %q", runs[0].Source, s.source)
			}
		})
	}
}

func failed(runs []*Run, err error) bool {
	return err != nil || runs[0].Failure != nil || runs[0].Unread != ""
}

func TestNoCutOffReportReadsAsComplete(t *testing.T) {
	for _, s := range samples {
		whole := strings.TrimSpace(sample(t, s.file))
		// A line of text cut in its message, or a diff in its last line, is still well formed.
		switch s.source {
		case "text":
			whole = whole[:strings.Index(whole, " ")]
		case "diff":
			whole = whole[:strings.LastIndex(whole, "\n")+1]
		}
		for n := range len(whole) {
			if runs, err := Parse([]byte(whole[:n]), ""); !failed(runs, err) {
				t.Errorf("%s cut to %q reads as complete", s.file, whole[:n])
			}
		}
	}
}

func TestOnlyALineFormatIsCleanWhenEmpty(t *testing.T) {
	clean := map[string]bool{"text": true, "tsc": true, "rdjsonl": true, "diff": true, "mypy": true, "github": true, "stylish": true, "errorformat=%f:%l: %m": true}
	names := []string{"", "errorformat=%f:%l: %m"}
	for _, f := range formats() {
		names = append(names, f.name)
	}
	for _, name := range names {
		for _, blank := range []string{"", "\r\n", "\xff\xfe"} {
			if runs, err := Parse([]byte(blank), name); failed(runs, err) == clean[name] {
				t.Errorf("%q as %q: error %v", blank, name, err)
			}
		}
	}
}

func TestAReportNeverPassesForAnotherFormat(t *testing.T) {
	for _, s := range samples {
		for _, f := range formats() {
			if runs, err := Parse([]byte(sample(t, s.file)), f.name); !failed(runs, err) && runs[0].Empty() {
				t.Errorf("%s is a clean report in the format %s", s.file, f.name)
			}
		}
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	for _, c := range []struct{ format, report, want string }{
		{"", `{"runs": [{"results": [{"mess`, "cut off"},
		{"", "{\n\"runs\": [,]}", "invalid JSON on line 2"},
		{"", `{"runs": [{"results": {}}]}`, "runs.results is a JSON object, want a list"},
		{"", `{"version": "1.0.0", "runs": [{}]}`, "only 2.1.0"},
		{"", `{"name": "app", "private": true}`, "no known format (its keys: name, private)"},
		{"", "{}", "name its format"},
		{"", "a\x00b\x00", "not text"},
		{"", `<?xml version="1.0"?><testsuites/>`, "<checkstyle>"},
		{"", `<checkstyle><file name="a">`, "cut off"},
		{"", `<checkstyle><file name="A.java"><exception>parse error</exception></file></checkstyle>`, "failed on A.java: parse error"},
		{"", `{"Issues": [], "Report": {"Error": "timeout exceeded"}}`, "failed: timeout exceeded"},
		{"", `{"Issues": []} {"Issues": []}`, "invalid JSON"},
		{"", "{\"message\": \"a\", \"severity\": 1}\n{\"mess", "cut off"},
		{"", "a.go:1:2: wrong\nb.go:1", `cut off: it ends in "b.go:1"`},
		{"", "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n-a\n", "cut off"},
		{"", `{"version": 2, "checks": [], "findings": []}`, "upgrade Gatepost"},
		{"", strings.Replace(sample(t, "review.json"), `"major"`, `"huge"`, 1), "defects[0].severity"},
		{"", `{"verdict": "APPROVE", "risk_score": 1}`, `verdict is "APPROVE"`},
		{"", strings.Replace(sample(t, "audit.json"), "0.9", "9", 1), "audit.confidence-out-of-range"},
		{"serif", "x", `unknown format "serif": use sarif,`},
		{"errorformat=%f:%", "x", "middle of a % item"},
		{"errorformat=plain", "x", "needs %f or %m"},
	} {
		if _, err := Read(t.Context(), []byte(c.report), c.format, Origin{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: error %v, want %q", c.report, err, c.want)
		}
	}
}

func TestAFileOverTheLimitIsRefusedUnread(t *testing.T) {
	name := filepath.Join(t.TempDir(), "huge.sarif")
	if err := errors.Join(os.WriteFile(name, nil, 0o666), os.Truncate(name, maxSize+1)); err != nil {
		t.Fatal(err)
	}
	if data, err := ReadFile(name, nil); !errors.Is(err, errTooLarge) || data != nil {
		t.Errorf("error %v with %d bytes read", err, len(data))
	}
}

func TestSubjectHasNoPositions(t *testing.T) {
	for message, want := range map[string]string{
		"'x' is already declared on line 12 column 3.":       "'x' is already declared on line column.",
		"x redeclared, see /repo/src/a.go:10:6":              "x redeclared, see src/a.go",
		"3-20 lines are duplicate of `b.go:30-47`":           "lines are duplicate of `b.go`",
		"Expected 2 arguments, but got 3 from localhost:808": "Expected 2 arguments, but got 3 from localhost:808",
	} {
		out, _ := Read(t.Context(), []byte("a.go:1: "+message), "text", Origin{Root: "/repo"})
		if got := out.Findings[0].Subject; got != want {
			t.Errorf("subject %q, want %q", got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, s := range samples {
		f.Add(sample(f, s.file), "", sampleTree["src/a.js"])
	}
	f.Add(sample(f, "eslint.json"), "eslint", "\ufeff😀é\r\n\r\nvar b")
	f.Add("a b.c:1: x\n y\n", "errorformat=%E%f:%l: %m,%C %m,%-G%.%#", "")
	f.Fuzz(readsSoundly)
}

func readsSoundly(t *testing.T, report, format, file string) {
	runs, err := Parse([]byte(report), format)
	if err == nil && len(runs) == 0 {
		t.Fatal("neither a run nor an error")
	}
	for _, run := range runs {
		findings, _ := run.Locate(t.Context(), Origin{Root: "/repo"})
		for i := range findings {
			src, got := newSource([]byte(file)), &findings[i]
			src.place(got, run.diagnostics[i].at)
			src.suggest(got, run.diagnostics[i].fix)
			if run.diagnostics[i].ready == nil && (got.Line < 0 || got.Title == "" || strings.HasPrefix(got.File, "../") || strings.HasPrefix(got.File, "/")) {
				t.Fatalf("bad finding %s", brief(*got))
			}
		}
	}
}

func TestAFindingWithoutALevelIsAnError(t *testing.T) {
	for _, report := range []string{
		`[{"filePath": "a", "messages": [{"message": "m"}]}]`,
		`{"diagnostics": [{"message": "m", "location": {"path": "a"}}]}`,
		`<checkstyle><file name="a"><error line="undefined" message="m"/></file></checkstyle>`,
	} {
		expect(t, Origin{}, "", report, "a:0:0 major [] m")
	}
}

func TestAnUnknownLevelIsNoted(t *testing.T) {
	for level, notes := range map[string]int{"severe": 1, "INFO": 0} {
		runs, err := Parse([]byte(`{"diagnostics": [{"message": "m", "severity": "`+level+`"}]}`), "")
		if err != nil || len(runs[0].Notes) != notes {
			t.Errorf("%s: %v, %v", level, runs, err)
		}
	}
}
