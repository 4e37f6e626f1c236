package report_test

import (
	"strings"
	"testing"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/report"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestEveryFormatWritesTheFindingsItsOwnWay(t *testing.T) {
	result := &verdict.Result{Findings: []finding.Finding{{
		Source: "bans", Kind: finding.Defect, Severity: finding.Major, Status: finding.Open, File: "a.js", Line: 1, Title: "Leftover",
	}}}
	result.Finish()
	writtenBy := map[string]string{}
	for _, name := range report.Formats() {
		var out strings.Builder
		if err := report.Write(&out, name, result, false); err != nil || !strings.Contains(out.String(), "Leftover") {
			t.Errorf("%s: %v\n%s", name, err, &out)
		}
		if other, ok := writtenBy[out.String()]; ok {
			t.Errorf("%s writes the same as %s", name, other)
		}
		writtenBy[out.String()] = name
	}
	if err := report.Write(&strings.Builder{}, "xml", result, false); err == nil || !strings.Contains(err.Error(), "use text, json") {
		t.Errorf("an unknown format gives %v", err)
	}
}
