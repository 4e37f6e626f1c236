package diagnostic

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// rdFix is a diagnostic on a line, whose suggestions each replace a range of its columns with X.
func rdFix(file string, line int, columns ...[2]int) string {
	var suggestions []string
	for _, c := range columns {
		suggestions = append(suggestions, fmt.Sprintf(
			`{"text": "X", "range": {"start": {"line": %d, "column": %d}, "end": {"line": %[1]d, "column": %[3]d}}}`, line, c[0], c[1]))
	}
	return fmt.Sprintf(`{"message": "m", "location": {"path": %q, "range": {"start": {"line": %d}}}, "suggestions": [%s]}`,
		file, line, strings.Join(suggestions, ","))
}

func TestNoSuggestionWhereItCouldBreakTheFile(t *testing.T) {
	origin := originOf(t, map[string]string{
		"plain": "abcd\r\néfgh\r\n", "mark": "\ufeffabcd\nefgh\n", "utf16": "\xff\xfea\x00b\x00\n\x00", "latin1": "ab\xe9\n",
		"return": "a\rbc\ndefg\n", "separator": "a\u2028bc\ndefg\n", "a.ipynb": "{\n}\n",
	})
	second := [2]int{2, 3}
	for report, want := range map[string]string{
		rdFix("plain", 1, second):                     `plain:1:0 major [] m => "aXcd"`,
		rdFix("mark", 2, second):                      `mark:2:0 major [] m => "eXgh"`,
		rdFix("plain", 1, [2]int{1, 3}, [2]int{2, 4}): "plain:1:0 major [] m",
		rdFix("plain", 1, [2]int{4, 6}):               "plain:1:0 major [] m",
		rdFix("plain", 2, second):                     "plain:2:0 major [] m",
		rdFix("mark", 1, [2]int{4, 5}):                "mark:1:0 major [] m",
		rdFix("utf16", 1, second):                     "utf16:1:0 major [] m",
		rdFix("latin1", 1, [2]int{1, 2}):              "latin1:1:0 major [] m",
		rdFix("return", 2, second):                    "return:2:0 major [] m",
		rdFix("separator", 2, second):                 "separator:2:0 major [] m",
		rdFix("a.ipynb", 1, [2]int{1, 2}):             "a.ipynb:0:0 major [] m",
	} {
		expect(t, origin, "", report, want)
	}
}

func TestOffsetsCountTheLineEndingsThatTheToolSaw(t *testing.T) {
	origin := originOf(t, map[string]string{"a.js": "a\nvar b = 1\n"})
	report := func(source string) string {
		return fmt.Sprintf(`[{"filePath": "a.js", "source": %q, "messages": [{"message": "m", "line": 2, "fix": {"range": [3, 6], "text": "let"}}]}]`, source)
	}
	const fixed = `a.js:2:0 major [] m => "let b = 1"`
	expect(t, origin, "", report("a\r\nvar b = 1\r\n"), fixed)
	expect(t, origin, "", report("aa\nvar c = 2\n"), "a.js:2:0 major [] m")
	if err := os.WriteFile(filepath.Join(origin.Root, "a.js"), []byte("a\r\nvar b = 1\r\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	expect(t, origin, "", report(""), fixed)
}

func TestASecretKeepsItsLineInANotebookAndGetsNoSuggestion(t *testing.T) {
	origin := originOf(t, map[string]string{"a.ipynb": "key\n"})
	result := strings.TrimSuffix(at(`"uri": "a.ipynb"`, `"startLine": 1`), "}") + `, "fixes": [{"artifactChanges": [{"artifactLocation": {"uri": "a.ipynb"},
		"replacements": [{"deletedRegion": {"startLine": 1, "startColumn": 1, "endColumn": 2}}]}]}]}`
	expect(t, origin, "", sarif(`"tool": {"driver": {"name": "gitleaks"}},`, result), "a.ipynb:1:0 major [] m")
}
