package lane

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOnlyVersionsAreLeftOutOfTheCount(t *testing.T) {
	for _, tc := range []struct {
		file, old, now string
		lines          int
	}{
		{".github/workflows/ci.yaml", "  - uses: a/b@5a095e7a # v7.3.1", "  - uses: a/b@cec20831 # v8.0.0", 0},
		{".github/workflows/ci.yml", "  uses: 'a/b/c@v4'", "  uses: 'a/b/c@v5'", 0},
		{".github/workflows/ci.yml", "  - uses: a/b@v4", "  - uses: other/b@v4", 2},
		{".github/workflows/ci.yml", "  - run: sleep 1.5", "  - run: sleep 2.5", 2},
		{".github/workflows/ci.yml", "  node-version: 20", "  node-version: '22.x'", 0},
		{".pre-commit-config.yaml", "  rev: b969e285  # frozen: v0.15.5", "  rev: c60c980e  # frozen: v0.15.9", 0},
		{"web/Dockerfile", "FROM node:20-slim AS build", "FROM node:22-slim@sha256:ab12 AS build", 0},
		{"Dockerfile", "FROM node:20", "FROM bun:20", 2},
		{"compose.yaml", "  image: postgres:16", "  image: postgres:17", 0},
		{"compose.yaml", "  image: host:5000/a:1", "  image: host:5000/b:1", 2},
		{".tool-versions", "nodejs 20.1.0", "nodejs 22.0.0", 0},
		{"gradle/libs.versions.toml", `okio = "3.1.0"`, `okio = "3.2.0"`, 0},
		{"Cargo.toml", `serde = "1"`, `serde = "2.1"`, 0},
		{"package.json", `{"dependencies": {"a": "^18"}}`, `{"dependencies": {"a": "^19"}}`, 0},
		{"pyproject.toml", `project.dependencies = ["a<9"]`, `project.dependencies = ["a<10"]`, 0},
		{"rates.py", "rate = 1.5", "rate = 2.5", 2},
	} {
		f := change.File{Old: change.Entry{Path: tc.file, ID: "1"}, New: change.Entry{Path: tc.file, ID: "2"}}
		e, err := measureFile(f, change.Content{Data: []byte(tc.old + "\n")}, change.Content{Data: []byte(tc.now + "\n")})
		if err != nil || e.lines != tc.lines {
			t.Errorf("%s: %q counts %d lines, %v; want %d", tc.file, tc.now, e.lines, err, tc.lines)
		}
	}
}

func TestAssess(t *testing.T) {
	type files = map[string]string
	lines := func(n int) string { return strings.Repeat("x\n", n) }
	manifest := func(version, more string) string {
		var b strings.Builder
		for i := range 12 {
			fmt.Fprintf(&b, "\"p%d\": %q,\n", i, version)
		}
		return `{"dependencies": {` + "\n" + b.String() + more + `"z": "1"}}`
	}
	r := testenv.NewRepo(t)
	r.Commit(files{".gatepost.yml": "sensitive: [auth]\n", "a.go": "", "auth/a.go": "", "package.json": manifest("1.0.0", "")})
	for _, tc := range []struct {
		edit    files
		reason  string
		fitsFix bool
	}{
		{files{"a.go": lines(19), "yarn.lock": lines(99), "logo.png": "\x00" + lines(99)}, "", true},
		{files{"a.go": lines(20)}, "20 changed lines: trivial is under 20", true},
		{files{"CHANGELOG.md": lines(30)}, "30 changed lines: trivial is under 20", true},
		{files{"package.json": manifest("^2.1.0-rc.1", ""), "CHANGELOG.md": lines(30)}, "", true},
		{files{"package.json": manifest("1.0.0", `"left-pad": "1",`)}, "new dependency: left-pad in package.json", false},
		{files{"requirements.txt": "six==1.0\n"}, "new dependency: six in requirements.txt", false},
		{files{"B.java": "x\n"}, "new source file: B.java", true},
		{files{"auth/a.go": "x\n", ".gatepost.yml": "sensitive: []\n"}, "sensitive path: auth/a.go", true},
		{files{"db/schema.prisma": "x\n"}, "schema change: db/schema.prisma", false},
		{files{"model.json": "x\n", ".gatepost.yml": "workflow: {schema: model.json}\n"}, "schema change: model.json", false},
	} {
		r.Stage(tc.edit)
		c, err := change.Open(t.Context(), change.Spec{Dir: r.Dir})
		if err != nil {
			t.Fatal(err)
		}
		cfg, err := config.Load(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		a, err := Assess(t.Context(), c, c.Files, cfg)
		c.Close()
		got := strings.Join(a.Misfits(Trivial), "; ")
		fitsFix := len(a.Misfits(StabilityFix)) == 0
		if err != nil || got != tc.reason || fitsFix != tc.fitsFix {
			t.Errorf("%q, fits a fix: %t, %v; want %q, %t", got, fitsFix, err, tc.reason, tc.fitsFix)
		}
		r.Git("reset", "--hard")
	}
}
