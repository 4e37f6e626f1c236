package diagnostic

import (
	"strings"
	"testing"
)

var mentionTree = map[string]string{
	"old.py": "", "new.py": "", "my dir/a b.py": "", "app/(shop)/[id].ts": "", "web/index.js": "", "Makefile": "", "test": "", "pyproject.toml": "",
}

const oldFinding = "old.py:1:8: F401 os is not used\n"

func TestAnUnreadLineMattersIfItNamesAFileOrACrash(t *testing.T) {
	origin := originOf(t, mentionTree)
	for line, want := range map[string]string{
		"Problem in new.py on line 1: total is not defined": "about new.py",
		"  Skipping 'new.py'.":                              "about new.py",
		"new.py":                                            "about new.py",
		"cannot open (" + origin.Root + "/web/index.js)":    "about web/index.js",
		`bad file C:\work\web\index.js`:                     "about web/index.js",
		"bad file my dir/a b.py here":                       "about my dir/a b.py",
		"bad file app/(shop)/[id].ts":                       "about app/(shop)/[id].ts",
		"Makefile has a problem":                            "about Makefile",
		"fatal: out of memory, 1 of 2 files checked":        "broke down",
		"Traceback (most recent call last):":                "broke down",
		"TypeError: x is not a function":                    "broke down",
		"thread 'main' panicked at 'x', src/a.rs:2:5: oh":   "broke down",
		"lint.sh: line 3: 4242 Killed      flake8":          "broke down",
		"sh: 1: eslint: not found":                          "broke down",

		"Checked 3 files":                                "",
		"Ran 1 test in renew.py":                         "",
		"loaded node_modules/x/index.js":                 "",
		"see https://example.com/web/index.js":           "",
		"$ lint new.py":                                  "",
		`new.py: note: In function "f":`:                 "",
		"  3 | import 'web/index.js' // out of memory":   "",
		"open('new.py')\n     ^":                         "",
		"new.py\n  new.py:1:1 - error: m":                "",
		"Found 1 error in new.py:3":                      "",
		"warning: `x` is deprecated in `pyproject.toml`": "",
		"make: *** [Makefile:3: lint] Error 1":           "",
		"new.py:1:1: E1 may run out of memory":           "",
	} {
		out, err := Read(t.Context(), []byte(oldFinding+line+"\n"), "text", origin)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) || len(out.Findings) == 0 {
			t.Errorf("%q: error %v with %d findings, want %q", line, err, len(out.Findings), want)
		}
	}
}

func TestEveryLineFormatKeepsWhatItCannotRead(t *testing.T) {
	origin := originOf(t, mentionTree)
	const unread = "error: cannot format new.py\n"
	for format, report := range map[string]string{
		"errorformat=%f:%l:%c: %m": oldFinding + unread,
		"diff":                     "--- old.py\n+++ old.py\n@@ -1 +1 @@\n-a\n+b\n" + unread,
		"github":                   "::error file=old.py,line=1::m\n" + unread,
		"stylish":                  "old.py\n  1:1  error  m  rule\n" + unread,
		"text":                     unread + "All checks passed!\n",
	} {
		if _, err := Read(t.Context(), []byte(report), format, origin); err == nil || !strings.Contains(err.Error(), "about new.py") {
			t.Errorf("%s: error %v", format, err)
		}
	}
}

func TestStandardErrorIsReadToo(t *testing.T) {
	origin := originOf(t, mentionTree)
	for _, c := range []struct {
		stdout, stderr string
		findings       int
		fails          bool
	}{
		{oldFinding, "new.py:1:1: E1 m\n", 2, false},
		{"", "new.py:1:1: E1 m\n", 1, false},
		{"[]", "warning: Failed to lint new.py\n", 0, true},
		{"[]", "Segmentation fault\n", 0, true},
		{"[]", "Using pyproject.toml\n", 0, false},
		{"tests in new.py passed\n", "", 0, false},
		{"new.py\n", "", 0, true},
	} {
		out, err := ReadStreams(t.Context(), []byte(c.stdout), []byte(c.stderr), "", origin)
		if len(out.Findings) != c.findings || (err != nil || out.Complaint != nil) != c.fails {
			t.Errorf("%q and %q: %d findings, %v, %v", c.stdout, c.stderr, len(out.Findings), err, out.Complaint)
		}
	}
}
