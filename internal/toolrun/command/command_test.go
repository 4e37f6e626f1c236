package command

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func entryFor(line string) *entry { return &entry{Tool: config.Tool{Dir: "web", Run: line}} }

func TestOnlyAPlainCallOfAKnownProgramIsCached(t *testing.T) {
	for line, want := range map[string]bool{
		"eslint -f json 'src/**'":               true,
		"go vet ./...\n":                        true,
		"eslint -c ../eslint.js .":              true,
		"eslint -c ../../eslint.js .":           false,
		"ruff check --config=/etc/r .":          false,
		"eslint ${FLAGS:-.}":                    false,
		"eslint . | tee log":                    false,
		"eslint .\nother":                       false,
		"A=1 eslint .":                          false,
		"./eslint .":                            false,
		"npx eslint .":                          false,
		"go run ./lint":                         false,
		"go vet -vettool=x ./...":               false,
		"golangci-lint run --new-from-rev=main": false,
	} {
		if _, _, got := entryFor(line).plainCall(); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func TestAShimIsNotTheProgram(t *testing.T) {
	r := testenv.NewRepo(t)
	files := map[string]string{
		"native/ruff": "\x7fELF", "manager/mise": "\x7fELF", "shims/ruff": "\x7fELF", "script/ruff": "#!/bin/sh\n",
		"node_modules/ruff/cli.js": "#!/usr/bin/env node\n", "loose/bin/ruff": "#!/usr/bin/python\n",
		"env/bin/ruff": "#!/env/bin/python\n", "env/lib/python3/site-packages/ruff-1.dist-info/RECORD": "",
	}
	r.Write(files)
	for file, want := range map[string]bool{
		"native/ruff": false, "node_modules/ruff/cli.js": false, "env/bin/ruff": false,
		"manager/mise": true, "shims/ruff": true, "script/ruff": true, "loose/bin/ruff": true, "missing": true,
	} {
		if got := isWrapper(filepath.Join(r.Dir, file), "ruff"); got != want {
			t.Errorf("%s: got %v", file, got)
		}
	}
}

func TestCachesAreThoseInTheRepository(t *testing.T) {
	got := entryFor("eslint --cache-location tmp/lint --cache-dir=../c --cache-file /abs --cache-dir ../../out --cache-dir").caches()
	if !slices.Equal(got, []string{"web/tmp/lint", "c"}) {
		t.Error(got)
	}
}

func stagedRepo(t *testing.T) *testenv.Repo {
	t.Setenv("GATEPOST_CACHE", t.TempDir())
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{"a.txt": "old\n", "b.txt": "old\n", ".gitattributes": "*.txt eol=crlf\n"})
	r.Stage(map[string]string{"a.txt": "new\n"})
	return r
}

func runTool(t *testing.T, r *testenv.Repo, tool config.Tool) *verdict.Result {
	c, err := change.Open(t.Context(), change.Spec{Dir: r.Dir})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	tool.Name = "tool"
	run := func(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
		return toolrun.Check(ctx, pass, Plan(tool), "idle")
	}
	return check.Run(t.Context(), check.Pass{Change: c, Config: config.Default()}, []check.Check{{Name: tool.Name, Run: run}})
}

func TestHowACommandEnds(t *testing.T) {
	r := stagedRepo(t)
	for line, want := range map[string]string{
		"echo fine":            "",
		"touch a.txt":          "",
		"echo mended >b.txt":   "",
		"echo mended >a.txt":   "it rewrites a.txt",
		"rm a.txt; git add -A": "it rewrites a.txt",
		"no-such-linter":       "not installed",
		"echo puzzled; exit 3": "exited with code 3 and no findings that can be read\npuzzled",
		"echo a.txt:1: x; echo 'Segmentation fault' >&2; exit 1": "broke down",
	} {
		reason := runTool(t, r, config.Tool{Run: line}).Checks[0].Reason
		if !strings.Contains(reason, want) || want == "" && reason != "" {
			t.Errorf("%s: got %q, want %q", line, reason, want)
		}
	}
	if status := r.Git("status", "--porcelain"); status != "M  a.txt" {
		t.Errorf("the working tree was altered: %s", status)
	}
}

func TestVersionAndVariablesJoinTheKey(t *testing.T) {
	r := stagedRepo(t)
	log := filepath.Join(t.TempDir(), "runs")
	t.Setenv("LOG", log)
	tool := config.Tool{Run: `printf "${MODE:-x}" >>"$LOG"`}
	wantLog := func(want string) {
		t.Helper()
		runTool(t, r, tool)
		runTool(t, r, tool)
		got, _ := os.ReadFile(log)
		if string(got) != want {
			t.Errorf("the runs were %q, want %q", got, want)
		}
	}
	wantLog("xx")
	tool.Version = "echo $RELEASE; touch stray"
	wantLog("xxx")
	t.Setenv("RELEASE", "2")
	wantLog("xxxx")
	t.Setenv("MODE", "y")
	wantLog("xxxxy")
	if status := r.Git("status", "--porcelain"); status != "M  a.txt" {
		t.Errorf("the working tree was altered: %s", status)
	}

	tool.Version = "echo no such flag; exit 2"
	reason := runTool(t, r, tool).Checks[0].Reason
	if !strings.Contains(reason, "`version:` command failed: exited with code 2\nno such flag") {
		t.Error(reason)
	}
}
