package shell

import (
	"path/filepath"
	"strings"
	"testing"
)

// lastCommand spells the folder and the arguments of a script's last command, with ? for Unknown.
func lastCommand(t *testing.T, script string) string {
	t.Helper()
	commands, err := Trace(script, "/r", nil)
	if err != nil || len(commands) == 0 {
		t.Fatalf("%s: %v, %v", script, commands, err)
	}
	last := commands[len(commands)-1]
	return strings.ReplaceAll(filepath.ToSlash(last.Dir)+" "+strings.Join(last.Args, "|"), Unknown, "?")
}

func TestTrace(t *testing.T) {
	for script, want := range map[string]string{
		`a 'b c' "d\"\e" f\ g $'h\n' ""`:        "/r a|b c|d\"\\e|f g|h\n|",
		`V='1  2'; a $V "$V" x${V}y ${V:-z}`:    "/r a|1|2|1  2|x1|2y|?",
		`E=; a $E "$NOT_SET_ANYWHERE" -m"$(b)"`: "/r a|?|-m?",
		`a {b,c} {}`:                            "/r a|?|{}",
		`cd x && cd ../y; a`:                    "/r/y a",
		`(cd x); cd y | b; a`:                   "/r a",
		`pushd x; pushd y; popd; a`:             "/r/x a",
		`cd x || exit; a "$(pwd)" $PWD`:         "/r/x a|/r/x|/r/x",
		`if b; then cd x; fi; a`:                "? a",
		`cd $(b); cd ..; a`:                     "?/.. a",
		`sudo -u git env -C x A=1 git status`:   "/r/x git|status",
		`bash -euo pipefail -c "cd x; a $(b)"`:  "/r/x a|?",
		`sh script.sh`:                          "/r sh|script.sh",
		`npm test`:                              "/r npm|test",
		`f() { a "$2" "$@"; }; f 1 2`:           "/r a|2|1|2",
		`a ${(U)V}`:                             "/r a|?",
	} {
		if got := lastCommand(t, script); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestScriptsPastTheLimitsAreRefused(t *testing.T) {
	for _, script := range []string{
		strings.Repeat("(", 1<<20), strings.Repeat("a;", maxSteps+1), `f() { f; f; }; f`, `S='eval $S'; eval $S`,
	} {
		if _, err := Trace(script, "/r", nil); err == nil {
			t.Errorf("%.40s was traced", script)
		}
	}
}

func FuzzTrace(f *testing.F) {
	f.Add(`for f in a b; do (cd $f && X=1 git -C . commit -m "$(cat <<EOF` + "\nx\nEOF\n" + `)"); done 2>&1 >log`)
	f.Add(`declare -x A=1 B; f() { eval "$@"; }; case $1 in a) f env -C x sh -c 'git add {a,b}';; esac; [[ $(a) ]]`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, script string) {
		commands, _ := Trace(script, dir, nil)
		for _, c := range commands {
			if g := c.Git(); g != nil && Known(g.Dir) && !filepath.IsAbs(g.Dir) {
				t.Fatalf("%q runs in the relative folder %q", c.Args, g.Dir)
			}
		}
	})
}
