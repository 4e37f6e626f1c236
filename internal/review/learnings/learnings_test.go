package learnings

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

const sample = `# Learnings

## store-checks — The store validates its input
- Scope: src/store/**
- Rule: Do not ask callers
  to validate first.
- Why: One enforcer
- Origin: pr:312
`

func TestParseAsPeopleTypeIt(t *testing.T) {
	want := []Learning{{"store-checks", "The store validates its input", "src/store/**", "Do not ask callers to validate first.", "One enforcer", "pr:312"}}
	for name, content := range map[string]string{
		"plain":     sample,
		"windows":   "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"returns":   strings.ReplaceAll(sample, "\n", "\r"),
		"hyphen":    strings.Replace(sample, "—", "-", 1),
		"bold":      strings.NewReplacer("- Scope:", "* **scope:**", "- Why:", "- **WHY**:").Replace(sample),
		"preamble":  "## How to add one\n\n```\n## ID — rule\n- Scope: [\n```\n" + sample,
		"rewritten": want[0].String(),
	} {
		got, err := Parse(File, []byte(content))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestVersion1Opens(t *testing.T) {
	stored, err := os.ReadFile("testdata/v1.md")
	if err != nil {
		t.Fatal(err)
	}
	want := []Learning{
		{"1faf88e2e1106233", "Discounts belong to checkout", "src/**", "Discounts belong to checkout", "Checkout applies it", "main, 2026-01-02"},
		{"no-orm", "Queries are plain SQL", "api/**, **/*.{sql,prisma}", "Do not suggest an ORM.", "We tune every query.", "pr:312"},
	}
	got, err := Parse(File, stored)
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
	if written := "# Learnings\n\n" + want[0].String() + "\n" + want[1].String(); written != string(stored) {
		t.Errorf("the format has changed:\n%s", written)
	}
}

func TestUnusableScopeIsAnError(t *testing.T) {
	for _, scope := range []string{"", "- Scope: src/[\n"} {
		_, err := Parse(File, []byte(strings.Replace(sample, "- Scope: src/store/**\n", scope, 1)))
		if err == nil || !strings.HasPrefix(err.Error(), File+":3: learning store-checks: ") {
			t.Errorf("scope %q: error %v", scope, err)
		}
	}
}

func TestLoadAndScope(t *testing.T) {
	files := fstest.MapFS{
		File:       {Data: []byte(sample)},
		Files()[1]: {Data: []byte(sample + strings.Replace(sample, "src/store/**", "`**/*.{sql,prisma}`, `db/`", 1))},
	}
	all, err := Load(func(path string) ([]byte, error) { return fs.ReadFile(files, path) })
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{"src/store/a.ts": "store-checks", "x/a.prisma": "store-checks-2", "db/a": "store-checks-2", "src/a.ts": ""} {
		got := ""
		for _, l := range InScope(all, []string{path}) {
			got += l.ID
		}
		if got != want {
			t.Errorf("%s: in scope %q, want %q", path, got, want)
		}
	}
}

func FuzzAnEntryStaysOneEntry(f *testing.F) {
	f.Add("a\n## b — c\n- Scope: **", "```\n")
	f.Fuzz(func(t *testing.T, rule, why string) {
		_, _ = Parse(File, []byte(rule))
		got, err := Parse(File, []byte(Learning{ID: "id", Scope: "src/**", Rule: rule, Why: why}.String()+sample))
		if err != nil || len(got) != 2 || got[0].ID != "id" || got[0].Scope != "src/**" {
			t.Errorf("%+v, %v", got, err)
		}
	})
}
