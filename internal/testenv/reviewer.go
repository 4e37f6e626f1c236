package testenv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// LinkReviewers puts the scripted reviewer of testdata/standin into bin, under the name of each
// model CLI and as "reviewer". The variable STANDIN must name the folder that steers it.
func LinkReviewers(bin string) error {
	err := os.MkdirAll(bin, 0o777)
	for _, name := range []string{"claude", "codex", "gemini", "reviewer"} {
		err = errors.Join(err, os.Symlink(filepath.Join(Root(), "testdata", "standin", "reviewer"), filepath.Join(bin, name)))
	}
	return err
}

// Defect is a major defect in the review format, for the scripted reviewer to report. With no
// hunk it is outside the diff.
func Defect(file string, line int, hunk, title string) string {
	return fmt.Sprintf(`{"file":%q,"line":%d,"in_diff":%t,"hunk":%q,"category":"potential-issue","severity":"major","quick_win":false,`+
		`"title":%q,"body":"It gives a wrong result.","rule_ids":[],"evidence":["Premise: a → Path: b → Verdict: c"]}`, file, line, hunk != "", hunk, title)
}
