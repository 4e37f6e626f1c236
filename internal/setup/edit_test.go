package setup

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook/managers"
	"github.com/gatepost/gatepost/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var usersFiles = map[string][]string{
	"lefthook.yml": {
		"# only a comment\n",
		"---\nmin_version: 1.0.0\n\n",
		"pre-commit:\n  jobs:\n  - run: a # why\n  - run: |\n      commands:\n\n# pre-push:\n",
		"\"pre-commit\":   # ours\n   commands:\n\n      # first\n      a: {run: a}\npre-push:\n   parallel: true\n",
		"base: &base\n  run: a\npre-commit:\n  commands:\n    a:\n      <<: *base\ncommit-msg:\n",
	},
	".lefthook.toml":        {"# ours\n[pre-commit]\nparallel = true\n[pre-commit.commands.a]\nrun = 'a'\n"},
	"lefthook.json":         {"{\"pre-commit\":{\"commands\":{\"a\":{\"run\":\"a\"}}}}\n"},
	".husky/pre-commit":     {"npm test\n", "#!/bin/sh\n. \"$(dirname \"$0\")/_/husky.sh\"\n\ncd web\nexec npm test\n"},
	".claude/settings.json": {"{\n    \"a\": [1e999, \"\\u00e9,:\"],\n    \"hooks\": {\"Notification\": []}\n}\n"},
}

// However a file was saved, a second install changes nothing and uninstall gives its bytes back.
func TestInstallIsUndoneExactly(t *testing.T) {
	r := testenv.NewRepo(t)
	repo, err := git.Open(t.Context(), r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	in := &Installer{Repo: repo, Say: func(string) {}, Warn: func(string) {}}
	for name, contents := range usersFiles {
		targets := Targets{Git: true, Manager: managers.Lefthook}
		if strings.Contains(name, "husky") {
			targets.Manager = managers.Husky
		} else if name == claude.File {
			targets = Targets{Agents: []Agent{claude}}
		}
		path := filepath.Join(r.Dir, name)
		after := func(err error) string {
			t.Helper()
			data, _ := os.ReadFile(path)
			if err != nil {
				t.Errorf("%v in\n%s", err, data)
			}
			return string(data)
		}
		for _, clean := range contents {
			for _, saved := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimRight(clean, "\n")} {
				r.Write(map[string]string{name: saved})
				installed := after(in.Install(t.Context(), targets))
				if !strings.Contains(installed, "gatepost") || strings.Contains(saved, "\r") && strings.Count(installed, "\r\n") != strings.Count(installed, "\n") {
					t.Errorf("%s: %q became %q", name, saved, installed)
				}
				if again := after(in.Install(t.Context(), targets)); again != installed {
					t.Errorf("%s: a second install made %q of %q", name, again, installed)
				}
				if removed := after(in.Remove(t.Context(), targets)); removed != saved {
					t.Errorf("%s: %q came back as %q", name, saved, removed)
				}
			}
		}
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhatTheUserAddedToOursStays(t *testing.T) {
	content, _ := insertYAML("", "pre-push", []setting{{"run", `"gatepost"`}})
	got := newOutline(content + "    # mine:" + addedMark + "\n    test:\n      run: a\n").remove(commandName).String()
	if want := "pre-push:\n  commands:\n    # mine:" + addedMark + "\n    test:\n      run: a\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	doc, err := parseJSON(`{"hooks":{"PostToolUse":[{"hooks":[{"command":"gatepost-agent"},{"command":"mine"}]}]}}`)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := doc.remove(withItsGroup(findEntry(doc, "PostToolUse", agentBinary))), `{"hooks":{"PostToolUse":[{"hooks":[{"command":"mine"}]}]}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnEditThatWouldChangeTheMeaningIsRefused(t *testing.T) {
	for _, content := range []string{
		"base: &base\n  commands: {a: {run: a}}\npre-commit:\n  <<: *base\n",
		"pre-commit: &hook\n  parallel: true\npre-push: *hook\n",
		"pre-commit: {parallel: true}\n",
		"pre-commit:\n  commands:\n  - a\n",
		"pre-commit: [\n",
		"just words\n",
	} {
		if got, err := lefthookFormatOf(".yml").addCommand(content, "pre-commit", []setting{{"run", `"a"`}}); err == nil {
			t.Errorf("%q became %q", content, got)
		}
	}
	for _, content := range []string{`[]`, `{"hooks": []}`, `{"hooks": {"PreToolUse": {}}}`, `{"hooks": null}`, `{} {}`} {
		if got, err := claude.addHooks(content, agentEvents); err == nil {
			t.Errorf("%q became %q", content, got)
		}
	}
}

func FuzzAgentFile(f *testing.F) {
	f.Add(usersFiles[claude.File][0])
	f.Add(`{"hooks":{"PreToolUse":[1,{"hooks":[[]]}]},"hooks":{ }}`)
	f.Fuzz(func(t *testing.T, content string) {
		added, err := claude.addHooks(content, agentEvents)
		if err != nil {
			return
		}
		doc, err := parseJSON(added)
		if again, _ := claude.addHooks(added, agentEvents); err != nil || again != added {
			t.Fatalf("%q became %q and then %q", content, added, again)
		}
		if chain := findEntry(doc, "PreToolUse", eitherGuard); chain != nil {
			if rest := doc.remove(chain); !json.Valid([]byte(rest)) {
				t.Errorf("%q was cut to %q", added, rest)
			}
		}
	})
}

func FuzzOutline(f *testing.F) {
	for _, content := range usersFiles["lefthook.yml"] {
		f.Add(content)
	}
	f.Add(" indented: 1")
	f.Fuzz(func(t *testing.T, content string) {
		if content += "\n"; strings.Contains(content, commandName) {
			return
		}
		added, _ := insertYAML(content, "pre-commit", []setting{{"run", `"a"`}})
		if back := newOutline(added).remove(commandName).String(); back != content {
			t.Errorf("%q came back as %q", content, back)
		}
	})
}
