package report_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/report"
	"github.com/gatepost/gatepost/pkg/verdict"
)

const markupTitle = `a <b> & "c" ]]>`

func resultOfEveryKind() *verdict.Result {
	one := func(id string, kind finding.Kind, severity finding.Severity, status finding.Status, file string, line int) finding.Finding {
		return finding.Finding{
			Fingerprint: id, Source: "lint", Rule: "r", Kind: kind, Severity: severity, Status: status,
			File: file, Line: line, Title: markupTitle, Body: "\x00\x1b[0m\xff",
		}
	}
	result := &verdict.Result{
		Checks: []verdict.Check{
			{Name: "lint", Status: verdict.OK},
			{Name: "types", Status: verdict.Failed, Reason: "tsc is missing"},
			{Name: "unused", Status: verdict.Skipped, Reason: "nothing to do"},
		},
		Findings: []finding.Finding{
			one("1", finding.Defect, finding.Critical, finding.Open, "", 0),
			one("2", finding.Defect, finding.Major, finding.Open, "a.js", 2),
			one("3", finding.Defect, finding.Minor, finding.Open, "a.js", 3),
			one("4", finding.Advisory, finding.Minor, finding.Open, "a.js", 4),
			one("5", finding.Defect, finding.Major, finding.Waived, "a.js", 5),
		},
	}
	result.Finish()
	return result
}

func TestCodeClimateHasWhatGitLabRequires(t *testing.T) {
	var out bytes.Buffer
	if err := report.CodeClimate(&out, resultOfEveryKind()); err != nil {
		t.Fatal(err)
	}
	var issues []struct {
		Description, Fingerprint, Severity string
		Check                              string `json:"check_name"`
		Location                           struct {
			Path  string
			Lines struct{ Begin int }
		}
	}
	if err := json.Unmarshal(out.Bytes(), &issues); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, i := range issues {
		got = append(got, fmt.Sprintf("%s:%d %s %s %s %s", i.Location.Path, i.Location.Lines.Begin, i.Severity, i.Check, i.Fingerprint, i.Description))
	}
	failure := finding.Fingerprint(finding.Defect, "", "types", "could not check")
	want := []string{
		".:1 critical lint/r 1 " + markupTitle, "a.js:2 major lint/r 2 " + markupTitle, "a.js:3 minor lint/r 3 " + markupTitle,
		"a.js:4 info lint/r 4 " + markupTitle, ".:1 blocker types " + failure + " types could not check: tsc is missing",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	out.Reset()
	if err := report.CodeClimate(&out, &verdict.Result{}); err != nil || out.String() != "[]\n" {
		t.Errorf("a clean result is %q, %v", &out, err)
	}
}

func TestJUnitFailsWhatBlocks(t *testing.T) {
	var out bytes.Buffer
	if err := report.JUnit(&out, resultOfEveryKind()); err != nil {
		t.Fatal(err)
	}
	var read struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Cases    []struct {
			Class    string `xml:"classname,attr"`
			Line     int    `xml:"line,attr"`
			Children []struct {
				XMLName xml.Name
				Message string `xml:"message,attr"`
			} `xml:",any"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal(out.Bytes(), &read); err != nil {
		t.Fatal(err)
	}
	got := []string{fmt.Sprint(read.Tests, read.Failures, read.Errors)}
	for _, c := range read.Cases {
		line := fmt.Sprint(c.Class, " ", c.Line)
		for _, child := range c.Children {
			line += fmt.Sprintf(" %s(%s)", child.XMLName.Local, child.Message)
		}
		got = append(got, line)
	}
	want := []string{
		"8 2 1", "lint 0", "lint 0 failure(" + markupTitle + ")", "lint 2 failure(" + markupTitle + ")", "lint 3 system-out()",
		"lint 4 system-out()", "lint 5 skipped(waived)", "types 0 error(types could not check: tsc is missing)", "unused 0 skipped(nothing to do)",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
