package shell

import (
	"strings"
	"testing"
)

// powerShellScripts maps a script to its calls of git, each with its folder and its HUSKY.
var powerShellScripts = map[string]string{
	`git commit --no-verify -m 'it is'`:                              "/r  commit|--no-verify|-m|it is;",
	"git commit `\r\n  -n # why":                                     "/r  commit|-n;",
	`$env:husky = "0"; & "C:\Program Files\Git\git.exe" commit`:      "/r 0 commit;",
	`Set-Location -Path sub; git add a\b; if ($?) { git commit -n }`: "/r/sub  add|a\\b;/r/sub  commit|-n;",
	"git commit -m @'\nDon't git push\n'@ 2>&1 | Out-Null":           "/r  commit|-m|Don't git push;",
	`$f = '-n'; try{git commit $F}catch{}`:                           "/r  commit|-n;",
	"git commit -m \"a `\"b`\" $(git log)\" >$null":                  "/r  log;/r  commit|-m|a \"b\" \x00;",
	`iex "git commit -n"; cmd /c "git push"`:                         "/r  commit|-n;/r  push;",
	`Start-Process git -ArgumentList 'commit','-n' -Wait`:            "/r  commit|-n;",
	`$out = git show HEAD@{1} && git commit @flags`:                  "/r  show|HEAD@{1};/r  commit|\x00;",
	`Write-Host "git commit -n"; <# git commit #> 'git commit'`:      "",
	`git commit -m "open`:                                            "error",
}

func TestPowerShell(t *testing.T) {
	for script, want := range powerShellScripts {
		commands, err := TracePowerShell(script, "/r")
		got := ""
		for _, c := range commands {
			if c.Name() == "git" {
				got += c.Dir + " " + c.Env["HUSKY"] + " " + strings.Join(c.Args[1:], "|") + ";"
			}
		}
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%s: %q, %v, want %q", script, got, err, want)
		}
	}
}

func FuzzPowerShell(f *testing.F) {
	for script := range powerShellScripts {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		posix, err := fromPowerShell(script)
		if err == nil && posix == "" {
			t.Errorf("%q became nothing", script)
		}
	})
}
