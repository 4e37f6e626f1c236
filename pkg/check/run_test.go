package check_test

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/checktest"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/report"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestABrokenCheckCostsNoFinding(t *testing.T) {
	c, err := change.Open(t.Context(), change.Spec{Dir: testenv.NewRepo(t).Dir})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	result := check.Run(t.Context(), check.Pass{Change: c, Config: config.Default()}, []check.Check{
		{Name: "panics", Run: func(context.Context, *check.Pass) (check.Outcome, error) { panic("boom") }},
		{Name: "half", Run: func(context.Context, *check.Pass) (check.Outcome, error) {
			return check.Outcome{Head: []finding.Finding{{Title: "no place", Severity: finding.Minor}}}, errors.New("cut off")
		}},
	})
	if result.Verdict != verdict.Incomplete || len(result.Findings) != 1 || result.Findings[0].Source != "half" ||
		result.Checks[0].Reason != "cut off" || !strings.Contains(result.Checks[1].Reason, "boom") {
		t.Errorf("result = %+v", result)
	}
}

// reporting is a check that always has the same outcome.
func reporting(outcome check.Outcome) check.Check {
	return check.Check{Name: "own", Run: func(context.Context, *check.Pass) (check.Outcome, error) { return outcome, nil }}
}

func at(file string, line int) finding.Finding {
	return finding.Finding{File: file, Line: line, Rule: "rule", Title: "Bad"}
}

func requireReadsBack(t *testing.T, result *verdict.Result) {
	t.Helper()
	var saved bytes.Buffer
	if err := report.JSON(&saved, result); err != nil {
		t.Fatal(err)
	}
	read, err := verdict.Parse(saved.Bytes())
	if err != nil || read.Verdict != result.Verdict {
		t.Fatalf("the saved result reads as %+v, %v", read, err)
	}
}

func TestExcludeAppliesToEveryCheck(t *testing.T) {
	edit := checktest.Change{Head: checktest.Files{".gatepost.yml": "exclude: [vendor/**]\n", "vendor/a": "1\n", "b": "2\n"}}
	c := reporting(check.Outcome{Head: []finding.Finding{at("vendor/a", 1), at("b", 1), at("", 0)}})
	result := checktest.Run(t, c, edit)
	checktest.Expect(t, result, "b:1:rule", ":0:rule")
	if len(result.Suppressed) != 1 || result.Suppressed[0].Reason != "excluded by the config" || result.Suppressed[0].Source != "own" {
		t.Errorf("suppressed = %+v", result.Suppressed)
	}
	c.IgnoresExclude = true
	checktest.Expect(t, checktest.Run(t, c, edit), "vendor/a:1:rule", "b:1:rule", ":0:rule")
}

func TestAnExcludedFindingOutsideTheDiffIsNoConcern(t *testing.T) {
	outside := at("vendor/a", 1)
	outside.Status = finding.OutsideDiff
	for config, want := range map[string]verdict.Verdict{"": verdict.Concerns, "exclude: [vendor/**]\n": verdict.Pass} {
		c := reporting(check.Outcome{Suppressed: []finding.Finding{outside}})
		result := checktest.Run(t, c, checktest.Change{Head: checktest.Files{".gatepost.yml": config}})
		if result.Verdict != want || len(result.Suppressed) != 1 {
			t.Errorf("under %q: %+v", config, result)
		}
	}
}

func TestCodeThatLeavesAnExcludedFolderIsNew(t *testing.T) {
	c := reporting(check.Outcome{Base: []finding.Finding{at("vendor/a", 1)}, Head: []finding.Finding{at("src/a", 1)}})
	edit := checktest.Change{Base: checktest.Files{"vendor/a": "bad\n"}, Head: checktest.Files{"src/a": "bad\n"}, Deleted: []string{"vendor/a"}}
	checktest.Expect(t, checktest.Run(t, c, edit))
	edit.Base[".gatepost.yml"] = "exclude: [vendor/**]\n"
	checktest.Expect(t, checktest.Run(t, c, edit), "src/a:1:rule")
}

func TestAnAllowCoversOneFindingAndNeedsAReason(t *testing.T) {
	file := "// gatepost:allow rule -- needed\nbad\nbad\n\nbad // gatepost:allow rule\nbad // gatepost:allow other -- needed\n"
	c := reporting(check.Outcome{Head: []finding.Finding{at("a", 2), at("a", 3), at("a", 5), at("a", 6)}})
	checktest.Expect(t, checktest.Run(t, c, checktest.Change{Head: checktest.Files{"a": file}}), "a:3:rule", "a:5:rule", "a:6:rule")
}

func TestAnUnknownValueIsNeverAPass(t *testing.T) {
	for want, outcome := range map[string]check.Outcome{
		`severity is "Critical"`: {Head: []finding.Finding{{Title: "t", Severity: "Critical"}}},
		`severity is "none"`:     {Head: []finding.Finding{{Title: "t", Severity: finding.None}}},
		`kind is "Defect"`:       {Head: []finding.Finding{{Title: "t", Kind: "Defect"}}},
		`status is "OPEN"`:       {Head: []finding.Finding{{Title: "t", Status: "OPEN"}}},
		"line is negative":       {Head: []finding.Finding{at("a", -1)}},
		`unknown verdict "fail"`: {Floor: "fail"},
	} {
		result := checktest.Run(t, reporting(outcome), checktest.Change{})
		if result.Verdict != verdict.Incomplete || !strings.Contains(result.Checks[0].Reason, want) || len(result.Suppressed) != len(outcome.Head) {
			t.Errorf("%s: result = %+v", want, result)
		}
		requireReadsBack(t, result)
	}
}

func TestAFindingThatItsCheckSetAsideCanBeSaved(t *testing.T) {
	aside := finding.Finding{Title: "t", Status: finding.Dismissed, Reason: "known"}
	result := checktest.Run(t, reporting(check.Outcome{Head: []finding.Finding{aside}}), checktest.Change{})
	checktest.Expect(t, result)
	requireReadsBack(t, result)
}

func TestACheckThatDoesNotReturnIsIncomplete(t *testing.T) {
	for want, run := range map[string]func(context.Context, *check.Pass) (check.Outcome, error){
		"it has no Run function": nil,
		"check_test.TestACheckThatDoesNotReturnIsIncomplete.func1 (run_test.go:": func(_ context.Context, pass *check.Pass) (check.Outcome, error) {
			return check.Outcome{Skipped: pass.Paths[3]}, nil
		},
		"it stopped without returning": func(context.Context, *check.Pass) (check.Outcome, error) {
			runtime.Goexit()
			return check.Outcome{}, nil
		},
	} {
		result := checktest.Run(t, check.Check{Name: "own", Run: run}, checktest.Change{})
		reason := result.Checks[0].Reason
		if result.Verdict != verdict.Incomplete || !strings.Contains(reason, want) || strings.Contains(reason, "Gatepost") {
			t.Errorf("%s, because %q; want %q", result.Verdict, reason, want)
		}
	}
}

func TestAPassNeedsOnlyAChange(t *testing.T) {
	c, err := change.Open(t.Context(), change.Spec{Dir: testenv.NewRepo(t).Dir})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	presets := check.Check{Name: "presets", Run: func(_ context.Context, pass *check.Pass) (check.Outcome, error) {
		return check.Outcome{Notes: pass.Config.Presets}, nil
	}}
	result := check.Run(t.Context(), check.Pass{Change: c}, []check.Check{presets})
	if result.Verdict != verdict.Pass || len(result.Notes) != len(config.Default().Presets) || result.Approvals.NotAuthor {
		t.Errorf("without a config: %+v", result)
	}
	for want, pass := range map[string]check.Pass{
		"no change":  {},
		`"Critical"`: {Change: c, Config: &config.Config{FailOn: "Critical"}},
	} {
		result := check.Run(t.Context(), pass, []check.Check{presets})
		if result.Verdict != verdict.Incomplete || !strings.Contains(result.Checks[0].Reason, want) {
			t.Errorf("%s: result = %+v", want, result)
		}
	}
}

func TestSelects(t *testing.T) {
	pass := check.Pass{Paths: []string{"src", "a.go"}}
	for path, want := range map[string]bool{"src/x": true, "a.go": true, "src2/x": false, "b.go": false} {
		if got := pass.Selects(path); got != want {
			t.Errorf("Selects(%q) = %v", path, got)
		}
	}
}

func TestOmitHashesChangesNothingElse(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{"a": "old()\n"})
	r.Write(map[string]string{"a": "fresh()\nold()\n"})
	r.Git("add", "a")
	c, err := change.Open(t.Context(), change.Spec{Dir: r.Dir})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	run := func(omit bool, base ...finding.Finding) *verdict.Result {
		outcome := check.Outcome{Head: []finding.Finding{at("a", 1), at("a", 2)}, Base: base}
		return check.Run(t.Context(), check.Pass{Change: c, OmitHashes: omit}, []check.Check{reporting(outcome)})
	}
	full := run(false)
	for i := range full.Findings {
		if full.Findings[i].Hashes.Subject == "" {
			t.Error("hashes are left out unasked")
		}
		full.Findings[i].Hashes = finding.Hashes{}
	}
	if diff := cmp.Diff(full, run(true)); diff != "" {
		t.Error(diff)
	}
	checktest.Expect(t, run(true, at("a", 1)), "a:1:rule")
}
