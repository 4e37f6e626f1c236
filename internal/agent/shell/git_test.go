package shell

import (
	"fmt"
	"testing"
)

func TestGitReadsGlobalOptions(t *testing.T) {
	for script, want := range map[string]string{
		`git -C a -C b -c Core.Editor=x commit -m y`: "/r/a/b commit [-m y] map[core.editor:x] false",
		`git --git-dir x add .`:                      "/r add [.] map[] true",
		`GIT_INDEX_FILE=x git status`:                "/r status [] map[] true",
		`git --help commit`:                          "/r  [] map[] false",
		`$(which git) commit`:                        "/r commit [] map[] false",
		`$(which git) status`:                        "not git",
		`ls commit`:                                  "not git",
	} {
		commands, err := Trace(script, "/r", nil)
		if err != nil {
			t.Fatal(err)
		}
		got := "not git"
		g := commands[len(commands)-1].Git()
		if g != nil {
			got = fmt.Sprintf("%s %s %v %v %t", g.Dir, g.Subcommand, g.Args, g.Settings, g.Relocated)
		}
		if got != want {
			t.Errorf("%s: %q, want %q", script, got, want)
		}
	}
}

func TestAlwaysRunsBefore(t *testing.T) {
	for script, want := range map[string]bool{
		`x; a; b`:                     true,
		`x && a && b`:                 true,
		`x || a; b`:                   false,
		`if x; then a; b; fi`:         true,
		`if x; then a; fi; b`:         false,
		`if x; then a; else b; fi`:    false,
		`x; a; case 1 in 1) b;; esac`: true,
	} {
		commands, err := Trace(script, "/r", nil)
		if err != nil || len(commands) != 3 {
			t.Fatalf("%s: %v, %v", script, commands, err)
		}
		if commands[1].AlwaysRunsBefore(commands[2]) != want {
			t.Errorf("%s: want %t", script, want)
		}
	}
}
