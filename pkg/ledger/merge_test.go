package ledger_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func unformatted(file string, line int) finding.Finding {
	return finding.Finding{Source: "format", Rule: "gofmt", File: file, Line: line, Subject: fmt.Sprint(file, line)}
}

// cycle is the finding for the first import of a loop through files with one-letter names.
func cycle(loop string) finding.Finding {
	files := strings.Split(loop+loop[:1], "")
	f := finding.Finding{Source: "cycles", Rule: "import-cycle", File: files[0], Line: 1, Subject: files[1]}
	for i := range len(loop) {
		f.Body += fmt.Sprintf("- %s:1 imports %s\n", files[i], files[i+1])
	}
	if len(loop) > 10 {
		files = append(append(files[:5:5], "… more …"), files[len(files)-6:]...)
	}
	f.Title = "import cycle: " + strings.Join(files, " → ")
	return f
}

func resultOf(head string, findings ...finding.Finding) *verdict.Result {
	r := &verdict.Result{Head: head, Checks: []verdict.Check{{Name: "format", Status: verdict.OK}, {Name: "cycles", Status: verdict.OK}}}
	for _, f := range findings {
		f.Kind = finding.Defect
		f.Severity = finding.Major
		f.Hash(nil)
		if f.Status == "" {
			r.Findings = append(r.Findings, f)
		} else {
			r.Suppressed = append(r.Suppressed, f)
		}
	}
	finding.Identify(r.Findings, r.Suppressed)
	return r
}

func TestRowsForOneFaultBecomeOne(t *testing.T) {
	type findings = []finding.Finding
	threePlaces := findings{unformatted("p", 1), unformatted("p", 20), unformatted("p", 40)}
	allowed := cycle("ab")
	allowed.Status = finding.Allowed
	for name, c := range map[string]struct {
		before, after findings
		// marks has a letter for each earlier row: d if it is dismissed, t if it alone has a thread.
		marks, want string
	}{
		"a file":                {threePlaces, threePlaces[:1], "", "open merged merged"},
		"at another place":      {threePlaces, findings{unformatted("p", 70)}, "", "open merged merged"},
		"the thread stays":      {threePlaces, threePlaces[:1], "--t", "merged merged open"},
		"one place dismissed":   {threePlaces, threePlaces[:1], "d--", "dismissed open merged"},
		"every place dismissed": {threePlaces, findings{unformatted("p", 70)}, "ddd", "dismissed dismissed dismissed"},
		"another file":          {threePlaces[:1], findings{unformatted("q", 9)}, "d", "dismissed open"},
		"a finding a place":     {threePlaces, threePlaces[:2], "", "open open fixed"},
		"a cycle":               {findings{cycle("ab"), cycle("ba")}, findings{cycle("ab")}, "", "open merged"},
		"from its other end":    {findings{cycle("ab")}, findings{cycle("ba")}, "d", "dismissed"},
		"a long cycle":          {findings{cycle("abcdefghijklmn"), cycle("ghijklmnabcdef")}, findings{cycle("abcdefghijklmn")}, "", "open merged"},
		"another cycle":         {findings{cycle("ab")}, findings{cycle("ca")}, "", "fixed open"},
		"a shared import":       {findings{cycle("ab")}, findings{cycle("cab")}, "d", "dismissed open"},
		"an allowed cycle":      {findings{cycle("ab"), cycle("ba")}, findings{allowed}, "", "allowed allowed"},
	} {
		l := ledger.Ledger{}.Advance(resultOf("1", c.before...), nil)
		for i, mark := range c.marks {
			l.Rows[i].HasThread = mark == 't'
			if mark == 'd' && l.Rows[i].Dismiss("maintainer", "fine") != nil {
				t.Fatal("the dismissal was refused")
			}
		}
		next := resultOf("2", c.after...)
		l = l.Advance(next, nil)
		var got []string
		for _, row := range l.Rows {
			switch {
			case row.Status != finding.Resolved:
				got = append(got, string(row.Status))
			case row.Closure.Reason == "":
				got = append(got, "fixed")
			default:
				got = append(got, strings.Fields(row.Closure.Reason)[0])
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: rows are %q, want %s", name, got, c.want)
		}
		if again := l.Advance(next, nil); !reflect.DeepEqual(again, l) {
			t.Errorf("%s: advancing again changed the ledger", name)
		}
	}
}
