package answer

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/gatepost/gatepost/internal/diagnostic/strictjson"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func sample(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/review.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func mustParse(t *testing.T, report string) *Review {
	t.Helper()
	r, err := ParseReview([]byte(report))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestReviewOutcome(t *testing.T) {
	outcome := mustParse(t, sample(t)).Outcome("deep")
	if len(outcome.Head) != 2 || len(outcome.Suppressed) != 1 {
		t.Fatalf("outcome %+v", outcome)
	}
	defect, advice := outcome.Head[0], outcome.Head[1]
	// Existing review ledgers hold this value.
	if defect.Fingerprint != "1faf88e2e1106233" {
		t.Errorf("fingerprint %s, want 1faf88e2e1106233", defect.Fingerprint)
	}
	if defect.Kind != finding.Defect || *defect.Suggestion != "  return sum - discount;" || !strings.HasSuffix(defect.Body, "Rule: money") {
		t.Errorf("defect %+v", defect)
	}
	if advice.Kind != finding.Advisory || advice.Suggestion != nil || advice.Status != "" {
		t.Errorf("advisory %+v", advice)
	}
	if got := outcome.Suppressed[0].Reason; got != "linter-overlap: eslint reports it" {
		t.Errorf("suppression reason %q", got)
	}
	want := []verdict.Disposition{{Source: "deep", Fingerprint: "00112233445566aa", Status: finding.Resolved, Evidence: "src/cart.ts:8 now checks for null"}}
	if diff := cmp.Diff(want, outcome.Dispositions); diff != "" {
		t.Error(diff)
	}
}

func TestReviewErrorsNameTheField(t *testing.T) {
	for _, c := range []struct{ old, now, want string }{
		{`"defects"`, `"bugs"`, "defects is missing"},
		{`"line": 12`, `"line": "12"`, `defects[0].line is "12": want a JSON integer`},
		{`"line": 12`, `"line": 1.5`, `defects[0].line is 1.5: want a JSON integer`},
		{`"line": 12`, `"line": 0`, "defects[0].line is 0: want at least 1"},
		{`"end_line": null`, `"end_line": 4`, "defects[0].end_line is 4"},
		{`"major"`, `"high"`, `defects[0].severity is "high": want one of critical`},
		{`"major"`, `"trivial"`, `defects[0].severity is "trivial": want critical, major or minor`},
		{`"trivial"`, `"major"`, `advisories[0].severity is "major": want minor or trivial`},
		{`"potential-issue"`, `"refactor"`, "defects[0].category"},
		{`"nitpick"`, `"potential-issue"`, "advisories[0].category"},
		{"Name the rate", strings.Repeat("é", 101), "advisories[0].title has 101 characters"},
		{"Name the rate", " ", "advisories[0].title is blank"},
		{"→ Path: total() returns sum ", "", "defects[0].evidence[0] is not a certificate"},
		{"the buyer overpays", "", "defects[0].evidence[0] is not a certificate"},
		{"Improvement:", "Path:", "advisories[0].evidence[0] is not a certificate"},
		{`"evidence": ["Premise: 0.2`, `"evidence": [], "x": ["`, "advisories[0].evidence has 0 items"},
		{`"new:10-24"`, `"10-24"`, "defects[0].hunk"},
		{`"also_applies": null`, `"also_applies": ["a.ts"]`, "defects[0].also_applies[0]"},
		{"src/tax.ts", "../tax.ts", "advisories[0].file"},
		{"src/tax.ts", `C:\\src\\tax.ts`, "advisories[0].file"},
		{"linter-overlap", "boring", "suppressions[0].reason"},
		{`"reported"`, `null`, "coverage.hunks[0].outcome is null"},
		{"00112233445566aa", "0011", "prior_findings[0].fingerprint"},
		{"{", "Here is my review: {", `not JSON: it starts with "Here is my review`},
		{"]\n}", "]", "cut off"},
		{`"line": 3,`, `"line": 3,,`, "invalid JSON on line 13"},
		{`"line": 3,`, `"line": "3` + "\n" + `",`, "invalid JSON on line 13"},
		{sample(t), "", "it is empty"},
		{sample(t), "[]", "the document is []: want a JSON object"},
	} {
		_, err := ParseReview([]byte(strings.Replace(sample(t), c.old, c.now, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %.40q: error %v, want %q", c.now, err, c.want)
		}
	}
}

func TestReviewAsPeopleSaveIt(t *testing.T) {
	saved := "\ufeff" + strings.NewReplacer(
		"\n", "\r\n", `"major"`, `"Major"`, `"defects"`, `"summary": 1, "Defects"`, `"file": "src/cart.ts"`, `"file": ".\\src\\cart.ts"`,
	).Replace(sample(t))
	if diff := cmp.Diff(mustParse(t, sample(t)), mustParse(t, saved)); diff != "" {
		t.Error(diff)
	}
}

func TestEqualFingerprintsMerge(t *testing.T) {
	at := func(line int, severity finding.Severity, title string) Result {
		return Result{File: "a.ts", Line: line, Category: DefectCategory, Severity: severity, Title: title, AlsoApplies: []string{"b.ts:1"}}
	}
	r := Review{Defects: []Result{at(2, finding.Minor, "Off by one"), at(30, finding.Major, "off-by-one!"), at(9, finding.Major, "OFF BY ONE")}}
	got := r.Outcome("review").Head
	if len(got) != 1 || got[0].Line != 9 || got[0].Severity != finding.Major || strings.Join(got[0].AlsoApplies, " ") != "b.ts:1 a.ts:30 a.ts:2" {
		t.Errorf("merged to %+v", got)
	}
}

func TestRemovedLineIsNoLineOfTheHead(t *testing.T) {
	f := mustParse(t, strings.Replace(sample(t), "new:10-24", "old:10-24", 1)).Outcome("review").Head[0]
	if f.Line != 0 || f.Suggestion != nil || !strings.Contains(f.Body, "line 12 of the base") {
		t.Errorf("finding %+v", f)
	}
}

func TestSchemaIsStrict(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(strictjson.Schema[Review]()))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("review.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("review.json")
	whole := strings.Replace(sample(t), `"line": 3,`, `"line": 3, "end_line": 4, "guideline": null, "suggestion": null, "also_applies": [],`, 1)
	for report, valid := range map[string]bool{
		whole:     true,
		sample(t): false, // it leaves optional keys out
		strings.Replace(whole, "{", `{"more": 1,`, 1):  false,
		strings.Replace(whole, `"major"`, `"high"`, 1): false,
	} {
		instance, _ := jsonschema.UnmarshalJSON(strings.NewReader(report))
		if err := schema.Validate(instance); (err == nil) != valid {
			t.Errorf("valid is %v, but the schema says %v", valid, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample(f)))
	f.Add([]byte(`{"verdict":"PASS","risk_score":1,"blocking_items":[{"category":"strong","rule_source":"r","finding":"f"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var findings []finding.Finding
		if r, err := ParseReview(data); err == nil {
			findings = r.Outcome("review").Head
		}
		if a, err := ParseAuditor(data); err == nil {
			findings = a.Outcome("auditor").Head
		}
		for _, f := range findings {
			if len(f.Fingerprint) != 16 || f.Severity.Rank() == 0 || f.Title == "" {
				t.Errorf("finding %+v", f)
			}
		}
	})
}
