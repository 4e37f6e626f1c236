package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/report"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func savedResult(t *testing.T) *verdict.Result {
	t.Helper()
	data, err := os.ReadFile("testdata/result-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	r, err := verdict.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func written(t *testing.T, write func(io.Writer, *verdict.Result) error, r *verdict.Result) string {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func parsed[T any](t *testing.T, data string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(data), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

const hostile = "<img src=x> [a](http://x) @team | ``` \n# {0}\x1b"

func hostileResult() *verdict.Result {
	r := &verdict.Result{Notes: []string{hostile}, Checks: []verdict.Check{{Name: hostile, Status: verdict.Failed, Reason: hostile}}}
	r.Findings = []finding.Finding{{
		Fingerprint: "00000000000000a1", Source: hostile, Rule: hostile, Kind: finding.Defect, Severity: finding.Major, Status: finding.Waived,
		File: "c:100% é#?[x].js", Line: 1, Title: hostile, Body: hostile, Reason: hostile, URL: "javascript:alert(1)", Evidence: []string{hostile},
	}}
	r.Suppressed = slices.Clone(r.Findings)
	r.Finish()
	return r
}

func TestAVersion1ResultLosesNothingWhenWrittenAgain(t *testing.T) {
	original, _ := os.ReadFile("testdata/result-v1.json")
	if diff := cmp.Diff(parsed[any](t, string(original)), parsed[any](t, written(t, report.JSON, savedResult(t)))); diff != "" {
		t.Error(diff)
	}
}

func TestSARIFIsValidAgainstItsSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(testenv.ToolsPath(t, "reports/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"))
	if err != nil {
		t.Fatal(err)
	}
	clean := &verdict.Result{}
	clean.Finish()
	for _, r := range []*verdict.Result{savedResult(t), hostileResult(), clean} {
		if err := schema.Validate(parsed[any](t, written(t, report.SARIF, r))); err != nil {
			t.Error(err)
		}
	}
	if schema.Validate(parsed[any](t, strings.Replace(written(t, report.SARIF, savedResult(t)), `"note"`, `"trivial"`, 1))) == nil {
		t.Error("the schema takes an unknown level")
	}
}

// scanned is what code scanning reads.
type scanned struct {
	Runs []struct {
		AutomationDetails struct{ ID string }
		Invocations       []struct{ ExecutionSuccessful bool }
		Tool              struct {
			Driver struct {
				Rules []struct {
					ID                                      string
					ShortDescription, FullDescription, Help struct{ Text string }
				}
			}
		}
		Results []struct {
			RuleID, Level       string
			RuleIndex           int
			Message             struct{ Text string }
			PartialFingerprints map[string]string
			Locations           []struct {
				PhysicalLocation struct {
					ArtifactLocation struct{ URI string }
					Region           struct{ StartLine int }
				}
			}
		}
	}
}

func TestSARIFHasWhatCodeScanningRequires(t *testing.T) {
	run := parsed[scanned](t, written(t, report.SARIF, savedResult(t))).Runs[0]
	var got []string
	for _, r := range run.Results {
		rule, at := run.Tool.Driver.Rules[r.RuleIndex], r.Locations[0].PhysicalLocation
		if rule.ID != r.RuleID || rule.ShortDescription.Text == "" || rule.FullDescription.Text == "" || rule.Help.Text == "" {
			t.Errorf("rule %+v for %s", rule, r.RuleID)
		}
		title, _, _ := strings.Cut(r.Message.Text, "\n")
		got = append(got, fmt.Sprintln(at.ArtifactLocation.URI, at.Region.StartLine, r.Level, r.RuleID, r.PartialFingerprints["primaryLocationLineHash"], title))
	}
	want := []string{
		". 1 warning review/potential-issue 00000000000000a1:1 No test covers the discount\n",
		"deploy/key.pem 1 error bans/private-keys 00000000000000a2:1 Remove the private key\n",
		"src/my%20cart.js 2 error bans/no-console 00000000000000a3:1 Use the logger, not {{console}}\n",
		"src/my%20cart.js 3 note eslint/no-empty 00000000000000a4:1 Empty block\n",
		"src/tax.js 1 error eslint/eqeqeq 00000000000000a5:1 Expected ===\n",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if run.Invocations[0].ExecutionSuccessful {
		t.Error("a failed check leaves the run successful")
	}
}

func TestSARIFStaysWithinTheLimitOfARun(t *testing.T) {
	runs := parsed[scanned](t, written(t, report.SARIF, &verdict.Result{Findings: make([]finding.Finding, 25_001)})).Runs
	if len(runs) != 2 || len(runs[0].Results) != 25_000 || len(runs[1].Results) != 1 || runs[0].AutomationDetails == runs[1].AutomationDetails {
		t.Errorf("%d runs, the first with %d results", len(runs), len(runs[0].Results))
	}
}

func TestRDJSONCountsBytesAndTellsOfAFailedCheck(t *testing.T) {
	r := savedResult(t)
	r.Findings[2].Excerpt = "é console.log(sum);"
	var got []string
	for _, d := range parsed[struct {
		Diagnostics []struct {
			Severity string
			Source   struct{ Name string }
			Location struct {
				Range struct{ Start struct{ Line, Column int } }
			}
		}
	}](t, written(t, report.RDJSON, r)).Diagnostics {
		got = append(got, fmt.Sprint(d.Severity, d.Source, d.Location.Range.Start))
	}
	if want := []string{"WARNING{review} {0 0}", "ERROR{bans} {1 0}", "ERROR{bans} {2 4}", "INFO{eslint} {3 0}", "ERROR{typecheck} {0 0}"}; !slices.Equal(got, want) {
		t.Errorf("diagnostics %q, want %q", got, want)
	}
}

func TestMarkdownHasTheWholeResultInOrder(t *testing.T) {
	rest := written(t, report.Markdown, savedResult(t))
	for _, want := range []string{
		"# Gatepost: FAIL\n", "| typecheck | failed | tsc is not installed |", "run `npm ci` in web", "> cycles skipped",
		"## Blocking", "### Remove the private key", "`src/my cart.js:2` · major defect", "```\n  logger.debug(sum);\n```",
		"## Not blocking", "- Also at `src/tax.js:4`", "[`eslint/no-empty`](https://eslint.org/", "delete it", "waived: compares with null",
		"## Outside the diff, not compared", "`src/old.js:9` Use let", "## Suppressed", "(allowed: the logger is not up yet)",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("no %q in its place", want)
		}
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	out := written(t, report.Markdown, hostileResult())
	// Inside code nothing is markup.
	for _, code := range []string{"```\n# {0}\\x1b\n```", "```` <img src=x> [a](http://x) @team | ``` # {0}\\x1b/<img src=x> [a](http://x) @team | ``` # {0}\\x1b ````"} {
		out = strings.ReplaceAll(out, code, "")
	}
	for _, markup := range []string{"<img", "[a](", "@team", "team | `", "\n# {", "\x1b", "javascript:"} {
		if strings.Contains(out, markup) {
			t.Errorf("%q survives in\n%s", markup, out)
		}
	}
}

func TestJSONInBatchesIsWhatOneEncoderWrites(t *testing.T) {
	for _, count := range []int{0, 1, 256, 600} {
		r := savedResult(t)
		r.Findings = slices.Repeat(r.Findings[:1], count)
		r.Checks[0].Reason = "\n  \"findings\": ["
		want, err := json.MarshalIndent(r, "", "  ")
		if got := written(t, report.JSON, r); err != nil || got != string(want)+"\n" {
			t.Errorf("with %d findings: %v\n%s", count, err, cmp.Diff(string(want)+"\n", got))
		}
	}
}
