package agent

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/agent/shell"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func trace(t *testing.T, script, dir string) []shell.Command {
	t.Helper()
	commands, err := shell.Trace(script, dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	return commands
}

func TestCommitOptions(t *testing.T) {
	for line, want := range map[string]string{
		"-m -n":              "map[message:-n] []",
		"-anmtext a":         "map[all:true message:text verify:false] [a]",
		"--no-veri --mess=x": "map[message:x verify:false] []",
		"-n --verify":        "map[verify:true] []",
		"-Sn -- -n":          "map[] [-n]",
	} {
		o := commitGrammar().parse(strings.Fields(line))
		got := fmt.Sprint(o.values, o.operands)
		if got != want {
			t.Errorf("%s: %s, want %s", line, got, want)
		}
	}
}

func TestBypasses(t *testing.T) {
	for script, want := range map[string]string{
		"git commit -n":                           "it has --no-verify (-n)",
		"git merge --no-verify topic":             "it has --no-verify (-n)",
		"git -c core.hooksPath=x commit":          "it sets core.hooksPath",
		"export HUSKY=0; git commit":              "it sets HUSKY",
		"git commit-tree HEAD":                    "git commit-tree runs no hook",
		"rm -r .git/hooks; git commit":            "`rm -r .git/hooks` alters the hooks in the same command",
		"git config core.hooksPath x; git commit": "`git config core.hooksPath x` alters the hooks in the same command",
		"npx lefthook uninstall; git commit":      "`npx lefthook uninstall` alters the hooks in the same command",
		"true >.husky/pre-commit; git commit":     "the write to /r/.husky/pre-commit alters the hooks in the same command",
		"prek uninstall; git commit":              "`prek uninstall` alters the hooks in the same command",
		"find .git/hooks -delete; git commit":     "`find .git/hooks -delete` alters the hooks in the same command",
		"perl -pi x .husky/pre-push; git push":    "`perl -pi x .husky/pre-push` alters the hooks in the same command",
		"git push --no-veri origin x":             "it has --no-verify (-n)",
		"LEFTHOOK=0 git push":                     "it sets LEFTHOOK",
		"rm .git/hooks/pre-push; git push":        "`rm .git/hooks/pre-push` alters the hooks in the same command",
		"git send-pack origin x":                  "git send-pack runs no hook",
		"git am -3n a.patch":                      "it has --no-verify (-n)",
		"git rebase -x 'git commit --amend -n' x": "it has --no-verify (-n)",
		"git push -n; git rebase -n x":            "",
		"git cherry-pick -n x":                    "",
		"git merge -n topic":                      "",
		"git commit -n --dry-run":                 "",
		"git config core.hooksPath; git commit":   "",
		"cat .git/hooks/a; HUSKY=1 git commit":    "",
	} {
		_, err := findCalls(trace(t, script, "/r"))
		got := ""
		if bypass, ok := errors.AsType[*bypassError](err); ok {
			got = bypass.how
		}
		if got != want {
			t.Errorf("%s: %q, want %q", script, got, want)
		}
	}
}

// replayed returns the paths that the last commit of a script would hold, or the error's text.
func replayed(t *testing.T, repo *git.Repo, script string) string {
	t.Helper()
	commands, err := expandAliases(t.Context(), trace(t, script, repo.Root), 0)
	if err != nil {
		return err.Error()
	}
	commits, err := findCalls(commands)
	if err != nil || len(commits) == 0 {
		t.Fatalf("%s: %v, %v", script, commits, err)
	}
	scratch, err := commits[len(commits)-1].replay(t.Context(), repo)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), ". Run that first")
		return reason
	}
	defer scratch.Close()
	result, err := proc.Run(t.Context(), proc.Command{
		Args: []string{"git", "diff", "--cached", "--name-only"}, Dir: scratch.Root, Env: scratch.Environ(),
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(string(result.Stdout)), " ")
}

func TestReplayPredictsTheIndexAndLeavesTheRealOne(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{"edited": "1", "clean": "2"})
	r.Stage(map[string]string{"staged": "3"})
	r.Write(map[string]string{"edited": "4", "untracked": "5"})
	r.Git("config", "alias.save", "!git add untracked && git commit")
	r.Git("config", "alias.loop", "loop")
	repo, err := git.Open(t.Context(), r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	before := r.Git("status", "--short")
	for script, want := range map[string]string{
		"git commit":                          "staged",
		"git commit -a":                       "edited staged",
		"git commit edited":                   "edited",
		"git rm clean; git add .; git commit": "clean edited staged untracked",
		"git save":                            "staged untracked",
		"git loop":                            `the git alias "loop" calls itself`,
		"make; git add .; git commit":         "`make` may change files before they are staged",
		"false || git add .; git commit":      "`git add .` may or may not run",
		"git add -p; git commit":              "`git add -p` stages what only running it would tell",
		"git reset; git commit":               "`git reset` may change what is staged",
	} {
		got := replayed(t, repo, script)
		if got != want {
			t.Errorf("%s: %q, want %q", script, got, want)
		}
	}
	after := r.Git("status", "--short")
	if after != before {
		t.Errorf("the status went from %q to %q", before, after)
	}
}

func TestAnEditIsBlamedOnlyForNewFindings(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{".gatepost.yml": "bans: [{id: no-bad, text: BAD}]\n", ".gitignore": "*.log\n", "old.txt": "BAD\n"})
	r.Write(map[string]string{"old.txt": "fine\nBAD\n", "new.txt": "fine\nBAD too\n", "a.log": "BAD\n"})
	answerFor := func(file string) string {
		payload := fmt.Sprintf(`{"hook_event_name": "PostToolUse", "cwd": %q, "tool_name": "Write", "tool_input": {"file_path": %q}}`, r.Dir, file)
		var said strings.Builder
		Serve(t.Context(), terminal.Streams{In: strings.NewReader(payload), Out: &said, Err: &said}, 0)
		return said.String()
	}
	for _, file := range []string{"old.txt", "a.log", "missing.txt"} {
		got := answerFor(file)
		if got != "" {
			t.Errorf("%s: %s", file, got)
		}
	}
	got := answerFor("new.txt")
	if !strings.Contains(got, "new.txt:2:1") || !strings.Contains(got, "no-bad") {
		t.Errorf("new.txt: %q", got)
	}
}
