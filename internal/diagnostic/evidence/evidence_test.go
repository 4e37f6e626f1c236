package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/pkg/finding"
)

const sample = `[{"file_path": "src/cart.ts", "severity": "S2-major", "summary": "Total ignores the discount",
"failure_scenario": {"inputs": "a coupon", "expected": "90", "actual": "100"}, "confidence": 0.8}]`

func edited(old, now string) string { return strings.Replace(sample, old, now, 1) }

func TestRefusals(t *testing.T) {
	type refused struct {
		report string
		code   Code
		names  string
	}
	cases := []refused{
		{"", NotAList, "empty"},
		{"null", NotAList, "list"},
		{`{"findings": []}`, NotAList, "list"},
		{sample[:len(sample)-9], NotAList, "line 2"},
		{"[]" + strings.Repeat(" ", maxSize), NotAList, "16 MiB"},
		{"[null]", Incomplete, "evidence[0] is not an object"},
		{edited("}]", "}, 3]"), Incomplete, "evidence[1]"},
		{edited("src/cart.ts", " "), Incomplete, "file_path"},
		{edited(`"summary"`, `"title"`), Incomplete, "summary"},
		{edited(`"90"`, `"\n"`), Incomplete, "failure_scenario.expected"},
		{edited(`"100"`, "100"), Incomplete, "evidence[0].failure_scenario.actual"},
		{edited("0.8", "null"), Incomplete, "confidence"},
		{edited("0.8", `"0.8"`), Incomplete, "evidence[0].confidence"},
		{edited("S2-major", "S2"), UnknownSeverity, `"S2"`},
		{edited("0.8", "80"), ConfidenceOutOfRange, "80"},
		{edited("0.8", "-0.1"), ConfidenceOutOfRange, "-0.1"},
	}
	for _, key := range strings.Fields("fingerprint status axis audit_id ts epic same_as") {
		cases = append(cases, refused{edited("[{", `[{"`+key+`": "x", `), CarriesIdentity, key})
	}
	for _, c := range cases {
		items, err := Read([]byte(c.report))
		var refusal *Refusal
		if !errors.As(err, &refusal) || refusal.Code != c.code || !strings.Contains(refusal.Message, c.names) || items != nil {
			t.Errorf("%.200s: got %v, want %s naming %s", c.report, err, c.code, c.names)
		}
	}
}

func TestSpellingsReadAlike(t *testing.T) {
	want := []Item{{"src/cart.ts", "S2-major", "Total ignores the discount", Scenario{"a coupon", "90", "100"}, 0.8}}
	for _, report := range []string{
		sample, "\ufeff" + edited("\n", "\r\n"), edited("S2-major", "s2-MAJOR"), edited("[{", `[{"extra": 1, `),
		edited("src/", `.\\src\\`), edited("src/", "/home/me/shop/src/"),
	} {
		got, err := Read([]byte(report), "/home/me/shop")
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", report, err, diff)
		}
	}
	if items, err := Read([]byte("[]")); err != nil || len(items) != 0 {
		t.Errorf("a clean report gave %v, %v", items, err)
	}
}

func TestRepeatsBecomeOneFindingAtTheWorstSeverity(t *testing.T) {
	repeat := strings.NewReplacer("S2-major", "S1-stop-the-line", "Total ignores", "total IGNORES:").Replace(sample)
	findings, err := Findings([]byte(sample[:len(sample)-1] + "," + repeat[1:]))
	sum := sha256.Sum256([]byte("defect|src/cart.ts|audit|total ignores the discount"))
	if err != nil || len(findings) != 1 || findings[0].Severity != finding.Critical || findings[0].Fingerprint != hex.EncodeToString(sum[:8]) {
		t.Errorf("got %+v, %v", findings, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		items, err := Read(data)
		var refusal *Refusal
		if err != nil && !errors.As(err, &refusal) {
			t.Fatalf("%v is no refusal", err)
		}
		for _, item := range items {
			if err := item.Validate("item"); err != nil {
				t.Fatal(err)
			}
		}
	})
}
