package diagnostic

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

var update = flag.Bool("update", false, "rewrite testdata/recorded.golden")

// recordings names the files in testdata/recorded. Each is what a real program printed for the
// files in testdata/recorded/tree, with their folder renamed to /repo.
func recordings(t testing.TB, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join("testdata", "recorded", pattern))
	if err != nil || len(files) == 0 {
		t.Fatalf("no recording matches %s: %v", pattern, err)
	}
	for i, file := range files {
		files[i], _ = filepath.Rel("testdata", file)
	}
	return files
}

func recordedOrigin(t *testing.T) Origin {
	tree := map[string]string{}
	for _, file := range recordings(t, "tree/*") {
		tree[strings.TrimSuffix(filepath.Base(file), ".txt")] = sample(t, file)
	}
	return originOf(t, tree)
}

// describe spells all that is read from a report.
func describe(t *testing.T, origin Origin, format, report string) string {
	t.Helper()
	out, err := Read(t.Context(), []byte(report), format, origin)
	if err != nil {
		t.Error(err)
	}
	var b strings.Builder
	for _, f := range out.Findings {
		fmt.Fprintln(&b, brief(f))
		if f.Body != "" {
			fmt.Fprintf(&b, "    %q\n", f.Body)
		}
	}
	for _, stop := range out.Stops {
		fmt.Fprintf(&b, "stops in %s\n", out.Findings[stop.Index].File)
	}
	return b.String()
}

func TestRecordedOutputHoweverItWasSaved(t *testing.T) {
	origin := recordedOrigin(t)
	var all strings.Builder
	for _, file := range recordings(t, "*.*") {
		clean := sample(t, file)
		runs, err := Parse([]byte(clean), "")
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		want := describe(t, origin, "", clean)
		fmt.Fprintf(&all, "== %s is %s\n%s", filepath.Base(file), runs[0].Source, want)
		crlf := strings.ReplaceAll(clean, "\n", "\r\n")
		powerShell, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		for _, saved := range []string{crlf, "\ufeff" + clean, powerShell, "\n> app@1.0.0 lint\n> lint shop.js\n\n" + clean} {
			if diff := cmp.Diff(want, describe(t, origin, "", saved)); diff != "" {
				t.Errorf("%s, saved otherwise:\n%s", file, diff)
			}
		}
	}
	if *update {
		if err := os.WriteFile(filepath.Join("testdata", "recorded.golden"), []byte(all.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(sample(t, "recorded.golden"), all.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRecordedOutputIsCleanInNoFormat(t *testing.T) {
	for _, file := range recordings(t, "*.*") {
		report := []byte(sample(t, file))
		isRDJSON := strings.HasSuffix(file, ".rdjson")
		for _, f := range formats() {
			runs, err := Parse(report, f.name)
			if failed(runs, err) {
				continue
			}
			if runs[0].Empty() || strings.HasPrefix(f.name, "rdjson") && !isRDJSON {
				t.Errorf("%s passes for %s", file, f.name)
			}
		}
	}
}

func TestAToolsNameStandsForItsTextToo(t *testing.T) {
	for format, file := range map[string]string{"ruff": "ruff.full", "eslint": "eslint.stylish", "mypy": "mypy.txt", "github": "biome.github"} {
		report := sample(t, filepath.Join("recorded", file))
		if diff := cmp.Diff(describe(t, Origin{}, "", report), describe(t, Origin{}, format, report)); diff != "" {
			t.Errorf("%s:\n%s", format, diff)
		}
	}
}

func TestOtherJSONIsNeverTakenForRDJSON(t *testing.T) {
	for _, report := range []string{
		`{"message": "m", "severity": "error", "file": "a.py", "line": 1}`,
		`{"message": "m", "severity": "error", "location": {"file": "a.py", "row": 1}}`,
		"{\"message\": \"m\", \"severity\": 1}\n{\"message\": \"m\", \"path\": \"a.py\"}",
		`{"diagnostics": [{"message": "m", "severity": "error", "filename": "a.js"}]}`,
		`{"diagnostics": [], "valid": false}`,
		`{"message": "Bad credentials", "status": "401"}`,
	} {
		for _, format := range []string{"", "rdjson", "rdjsonl"} {
			if runs, err := Parse([]byte(report), format); !failed(runs, err) {
				t.Errorf("%s is read as %q", report, format)
			}
		}
	}
}

// fuzzReader holds a format's reader to findings that are well formed, whatever it is given.
func fuzzReader(f *testing.F, format string, seeds ...string) {
	for _, pattern := range seeds {
		for _, file := range recordings(f, pattern) {
			f.Add(sample(f, file), "#!/bin/sh\r\n\techo \"é😀\" $1\n")
		}
	}
	f.Fuzz(func(t *testing.T, report, file string) { readsSoundly(t, report, format, file) })
}

func FuzzRuff(f *testing.F)        { fuzzReader(f, "ruff", "ruff.json*") }
func FuzzBiome(f *testing.F)       { fuzzReader(f, "biome", "biome.json") }
func FuzzShellcheck(f *testing.F)  { fuzzReader(f, "shellcheck", "shellcheck.json*") }
func FuzzMypy(f *testing.F)        { fuzzReader(f, "mypy", "mypy.json") }
func FuzzPyright(f *testing.F)     { fuzzReader(f, "pyright", "pyright.json") }
func FuzzCodeClimate(f *testing.F) { fuzzReader(f, "codeclimate", "*.gitlab") }
func FuzzText(f *testing.F) {
	fuzzReader(f, "text", "*.txt", "*.github", "*.stylish", "*.full", "*.concise", "*.grouped")
}
