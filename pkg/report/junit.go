package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit writes a result as JUnit XML, with a suite for each check and a test for each finding.
// A finding that blocks is a failure, and a check that could not run is an error. So the tests
// all pass, or are skipped, exactly when the change does.
func JUnit(w io.Writer, r *verdict.Result) error {
	out := junitReport{Name: "gatepost"}
	suites := map[string]*junitSuite{}
	add := func(test junitCase) {
		if suites[test.Class] == nil {
			suites[test.Class] = &junitSuite{Name: test.Class}
			out.Suites = append(out.Suites, suites[test.Class])
		}
		suites[test.Class].add(test)
		out.count(test)
	}
	for _, c := range r.Checks {
		add(checkCase(c))
	}
	for i := range r.Findings {
		add(findingCase(&r.Findings[i], cmp.Or(r.FailOn, finding.Major)))
	}
	// Some readers take a report with no test for a broken one.
	if out.Tests == 0 {
		add(junitCase{Name: "gatepost ran", Class: "gatepost"})
	}
	document, err := xml.MarshalIndent(out, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	return err
}

func (s *junitSuite) add(test junitCase) {
	s.Cases = append(s.Cases, test)
	s.count(test)
	if test.Skipped != nil {
		s.Skipped++
	}
}

func (c *junitCounts) count(test junitCase) {
	c.Tests++
	if test.Failure != nil {
		c.Failures++
	}
	if test.Error != nil {
		c.Errors++
	}
}

// checkCase is the test of whether a check ran.
func checkCase(c verdict.Check) junitCase {
	test := junitCase{Name: c.Name + " ran", Class: c.Name}
	switch {
	case c.Waived:
		test.Skipped = &junitOutcome{Message: "waived", Text: c.Reason}
	case c.Status == verdict.Failed:
		summary, _, _ := strings.Cut(couldNotCheck(c), "\n")
		test.Error = &junitOutcome{Message: summary, Text: c.Reason}
	case c.Floor == verdict.Fail:
		test.Failure = &junitOutcome{Message: "its own verdict is FAIL"}
	case c.Status == verdict.Skipped:
		test.Skipped = &junitOutcome{Message: c.Reason}
	}
	return test
}

// findingCase names its test without the line, since CI systems follow a test by its name.
func findingCase(f *finding.Finding, failOn finding.Severity) junitCase {
	name := fmt.Sprintf("%s [%s] %s", f.Title, ruleID(f), f.Fingerprint)
	details := message(f)
	if f.File != "" {
		name = f.File + ": " + name
		details = fmt.Sprintf("%s:%d: %s", f.File, max(f.Line, 1), details)
	}
	test := junitCase{Name: name, Class: cmp.Or(f.Source, "gatepost"), File: f.File, Line: f.Line}
	switch {
	case f.Blocks(failOn):
		test.Failure = &junitOutcome{Message: f.Title, Type: string(f.Severity), Text: details}
	case f.Status == finding.Waived:
		test.Skipped = &junitOutcome{Message: cmp.Or(f.Reason, "waived"), Text: details}
	default:
		test.Output = details
	}
	return test
}
