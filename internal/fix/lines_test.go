package fix

import "testing"

func turn(before, after string) rewriting { return rewriting{[]byte(before), []byte(after)} }

func TestOnlyChangedLinesAreFormatted(t *testing.T) {
	for name, c := range map[string]struct {
		base, head rewriting
		want       string
	}{
		"broken up beside a debt": {
			turn("f(a,b)\n", "f(\n  a,\n  b,\n);\n"),
			turn("f(a,b)\ng('c',d)\n", "f(\n  a,\n  b,\n);\ng(\n  \"c\",\n  d,\n);\n"),
			"f(a,b)\ng(\n  \"c\",\n  d,\n);\n",
		},
		"joined with formatted lines": {
			turn("x=1\nf(\n  long,\n);\n", "x = 1;\nf(\n  long,\n);\n"),
			turn("x=1\nf(\n  s,\n);\n", "x = 1;\nf(s);\n"),
			"x=1\nf(s);\n",
		},
		"joined with a debt": {
			turn("f(a,\nb)\n", "f(a, b);\n"), turn("f(a,\nc)\n", "f(a, c);\n"), "f(a,\nc)\n",
		},
		"blank lines": {
			turn("a\n\n\nb\n", "a\n\nb\n"), turn("a\n\n\nb\nc\n\n\nd\ne\n", "a\n\nb\nc\n\nd\n\ne\n"), "a\n\n\nb\nc\n\nd\n\ne\n",
		},
		"CRLF": {
			turn("a=1\r\n", "a = 1\n"), turn("a=1\r\nb=2\r\n", "a = 1\nb = 2\n"), "a=1\r\nb = 2\r\n",
		},
	} {
		if got := string(formatChangedLines(c.head, []rewriting{c.base})); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func FuzzAllPiecesTogetherGiveTheFormattedText(f *testing.F) {
	f.Add("f(a,b)\n\n\n}\n;\nx", "f(\n  a,\n  b,\n);\n\n}\ny\n")
	f.Add("", "a\n")
	f.Add("b\na\n(\n", "\n)\na\n\n\nb\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		lines := linesOf([]byte(before))
		if got := string(applyPieces(lines, align(lines, linesOf([]byte(after))))); got != after {
			t.Errorf("%q, want %q", got, after)
		}
	})
}

func TestEditsBesideAFix(t *testing.T) {
	const collides = ""
	for _, c := range []struct {
		fix           rewriting
		current, want string
	}{
		{turn("a=1\nb\n", "a = 1\nb\n"), "top\na=1\nB\n", "top\na = 1\nB\n"},
		{turn("a=1\n", "a = 1\n"), "a=2\n", collides},
		{turn("f(\na)\n", "f(a)\n"), "f(\nb,\na)\n", collides},
		{turn("a\nb\n", "a\n\nb\n"), "a\nx\nb\n", collides},
		{turn("if a:\n  b\n", "if a:\n    b\n"), "if a:\n  b\n  c\n", collides},
	} {
		if got, ok := mergeBeside(c.fix, []byte(c.current)); string(got) != c.want || ok == (c.want == collides) {
			t.Errorf("%q: %q, want %q", c.current, got, c.want)
		}
	}
}

func TestDeletesCode(t *testing.T) {
	for fix, want := range map[[2]string]bool{
		{"import os\nx\n", "x\n"}:                          true,
		{"import {a, b}\n", "import {a}\n"}:                true,
		{"import os\nx\ny\n", "x\ny\nimport re\n"}:         true,
		{"let a = 1\n", "const a = 1;\n"}:                  false,
		{"import b\nimport a\n", "import a\n\nimport b\n"}: false,
	} {
		if got := turn(fix[0], fix[1]).deletesCode(); got != want {
			t.Errorf("%q: %t", fix, got)
		}
	}
}
