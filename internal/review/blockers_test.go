package review

import (
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestClosingAnUnchangedBlockerTakesEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		edit     map[string]string
		evidence string
		want     verdict.Verdict
		note     string
	}{
		"one letter":          {map[string]string{"README": "x\n"}, "x", verdict.Fail, "stays open"},
		"no place":            {map[string]string{"README": "x\n"}, "this has been fixed now", verdict.Fail, "stays open"},
		"an invented file":    {map[string]string{"README": "x\n"}, "line 3 of guard.js checks the bound", verdict.Fail, "stays open"},
		"a caller":            {map[string]string{"guard.js": "x\n"}, "guard.js:1 checks the bound first", verdict.Pass, "though its code did not change"},
		"an edit far from it": {map[string]string{"a.js": fileOf(21)}, "fixed", verdict.Fail, "stays open"},
		"an edit of its line": {map[string]string{"a.js": fileOf(4)}, "fixed", verdict.Pass, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, nil)
			f.Commit(map[string]string{"a.js": fileOf(20)})
			f.round(testenv.Defect("a.js", 5, "new:1-20", "Off by one"))
			f.Commit(c.edit)
			f.standIn.Write(map[string]string{"resolved": c.evidence})
			_, result := f.round()
			notes := strings.Join(result.Notes, "\n")
			if result.Verdict != c.want || !strings.Contains(notes, c.note) || strings.Contains(notes, "a.js") != (c.note != "") {
				t.Errorf("%s, with the notes %q", result.Verdict, notes)
			}
		})
	}
}
