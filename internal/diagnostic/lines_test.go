package diagnostic

import (
	"strings"
	"testing"
)

func TestTextLines(t *testing.T) {
	for line, want := range map[string]string{
		"./a.go:3:7: undefined: x":                                          "a.go:3:7 major [] undefined: x",
		"a.py:3: warning: Unused  [unused-ignore]":                          "a.py:3:0 minor [unused-ignore] Unused",
		"a.py:3:1:4:9: note: See the docs":                                  "a.py:3:1 trivial [] See the docs",
		"a.py:1:8: F401 [*] `os` imported but unused":                       "a.py:1:8 major [F401] `os` imported but unused",
		"a.py: error: Duplicate module":                                     "a.py:0:0 major [] Duplicate module",
		"a.go:7:11: Not checked (errcheck)":                                 "a.go:7:11 major [errcheck] Not checked",
		"a.yml:2:1: [warning] too many blanks (blanks)":                     "a.yml:2:1 minor [blanks] too many blanks",
		"src/a.rs:2:5: error[E0308]: mismatched types":                      "src/a.rs:2:5 major [E0308] mismatched types",
		"app/(shop)/[id].ts(4,2): error TS2322: Wrong":                      "app/(shop)/[id].ts:4:2 major [TS2322] Wrong",
		"error TS18003: No inputs were found":                               ":0:0 major [TS18003] No inputs were found",
		`C:\repo\my dir\a.c:1:2: fatal error: no x.h`:                       "my dir/a.c:1:2 major [] no x.h",
		"\x1b[1mMakefile:4:\x1b[0m missing separator":                       "Makefile:4:0 major [] missing separator",
		"README.md:3:1 MD022 Headings need blank lines":                     "README.md:3:1 major [MD022] Headings need blank lines",
		"50% done\ra.js:3: m":                                               "a.js:3:0 major [] m",
		"::ERROR title=A rule,file=a%2Cb.js,line=3::5%25 :: m":              "a,b.js:3:0 major [] 5% :: m",
		"error[E0308]: mismatched types\n --> a.rs:2:5\n  |\n2 | a.rs:1: x": "a.rs:2:5 major [E0308] mismatched types",
		"a.js:3:console.log(1)":                                             "a.js:3:0 major [] console.log(1)",
		"a.ts:1:2 - error TS1005: ';' expected.\n  Really.":                 "a.ts:1:2 major [TS1005] ';' expected.",
	} {
		expect(t, Origin{Root: `c:\Repo`}, "text", line+"\n", want)
	}
}

func TestTextThatIsNoFinding(t *testing.T) {
	for _, line := range []string{
		"2026-01-02T10:20:30 started", "10:20:30: started", "listening on http://localhost:8080: ok", "\tx := a[1:2:3]",
		"sh: 1: eslint: not found", `  File "a.py", line 3, in main`, "    at run (/app/node_modules/x/index.js:10:5)",
	} {
		if out := expect(t, Origin{}, "text", line+"\n"); out.Unread != strings.TrimSpace(line) {
			t.Errorf("%q: unread %q", line, out.Unread)
		}
	}
	for _, line := range []string{"Success: no issues found in 3 source files", "All checks passed!", "0 issues."} {
		if out := expect(t, Origin{}, "text", line+"\n"); out.Unread != "" {
			t.Errorf("%q is not taken as clean", line)
		}
	}
}

func TestErrorformat(t *testing.T) {
	expect(t, Origin{}, "errorformat=%f(%l,%c) %t%n %m", "noise\nmy dir/a.x(3,4) W12 loose\nb.x(1,1) E7 broken\n",
		"my dir/a.x:3:4 minor [W12] loose", "b.x:1:1 major [E7] broken")
	for _, separator := range []string{",", "\n"} {
		pattern := strings.Join([]string{"%EIn %f line %l:", "%Z  %m", "%-G%.%#"}, separator)
		expect(t, Origin{}, "errorformat="+pattern, "In a.sh line 2:\n  quote it\nDone\n", "a.sh:2:0 major [] quote it")
		if out := expect(t, Origin{}, "errorformat="+pattern, "Done\n"); out.Unread != "" {
			t.Errorf("a line that the pattern ignores is unread: %q", out.Unread)
		}
	}
	if out := expect(t, Origin{}, "errorformat=%f:%l: %m", "Segmentation fault\n"); out.Unread == "" {
		t.Error("a crash reads as clean")
	}
	expect(t, Origin{}, "errorformat=%f:%l: %m", "a.x:1: "+strings.Repeat("x", 100_000)+"\nb.x:2: after\n",
		"a.x:1:0 major [] "+strings.Repeat("x", maxTitle-1)+"…", "b.x:2:0 major [] after")
}

func TestDiffs(t *testing.T) {
	origin := originOf(t, map[string]string{"é.go": "a\nb\nc\n-- d\ne\n", "crlf.go": "a\r\nb"})
	const change = " minor [] Suggested change"
	for _, header := range []string{
		"diff --git \"a/\\303\\251.go\" \"b/\\303\\251.go\"\nindex 1..2\n--- \"a/\\303\\251.go\"\n+++ \"b/\\303\\251.go\"\n",
		"diff é.go.orig é.go\n--- é.go.orig\n+++ é.go\n",
		"--- é.go\t2026-01-01\n+++ é.go\t2026-01-02\n",
		"--- a/é.go \n+++ b/é.go \n",
		"--- i/é.go\n+++ w/é.go\n",
	} {
		expect(t, origin, "", header+"@@ -1,5 +1,6 @@\n+top\n a\n+below a\n b\n-c\n--- d\n+++ cd\n e\n",
			"é.go:1:0"+change+` => "top\na"`, "é.go:1:0"+change+` => "a\nbelow a"`, "é.go:3:0"+change+` to 4 => "++ cd"`)
	}
	const header = "--- a/é.go\n+++ b/é.go\n"
	expect(t, origin, "", header+"@@ -2 +1,0 @@\n-b\n@@ -5,0 +5 @@\n+f\n", "é.go:2:0"+change+` => ""`, "é.go:5:0"+change+` => "e\nf"`)
	expect(t, origin, "", header+"@@ -2 +2 @@\n-stale\n+B\n", "é.go:2:0"+change)
	expect(t, origin, "", "--- a/crlf.go\n+++ b/crlf.go\n@@ -1,2 +1,2 @@\n-a\r\n-b\n\\ No newline at end of file\n+A\r\n+B\r\n",
		"crlf.go:1:0"+change+` to 2 => "A\nB"`)
}
