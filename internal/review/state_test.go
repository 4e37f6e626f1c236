package review

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestVersion1Opens(t *testing.T) {
	f := Folder{Dir: "testdata/v1"}
	state, err := f.State()
	if err != nil {
		t.Fatal(err)
	}
	open := state.Findings(false, nil)
	if len(open) != 1 || open[0].Fingerprint != "1faf88e2e1106233" || state.last().Verdict != verdict.Fail || lastReport(state.Ledger()).Finished != state.last().Head {
		t.Errorf("state %+v, open %+v", state, open)
	}
	p, err := f.latestPlan()
	if err != nil {
		t.Fatal(err)
	}
	report, err := combine(p.answers())
	if err != nil || len(report.Defects) != 1 || !state.Finished(p) {
		t.Fatalf("plan %+v, report %+v, %v", p, report, err)
	}
	if rows, err := p.coverage(report); err != nil || len(rows) != 2 || rows[1].Note != "lock file" {
		t.Errorf("coverage %+v, %v", rows, err)
	}
}

func TestUnreadableStateIsAnError(t *testing.T) {
	for content, want := range map[string]string{
		``:                             "empty",
		`{"rounds": [`:                 "cut off",
		`{"rounds": [{"n": "one"}]}`:   "rounds.n on line 1 cannot be a JSON string",
		`{"name": "x"}`:                "not a review state",
		`{"version": 2, "rounds": []}`: "upgrade Gatepost",
		`{"ledger": {"abc": {}}}`:      "16 hex digits",
		`{"ledger": {"00000000000000aa": {"severity": "major", "status": "later"}}}`: `.status is "later"`,
	} {
		if _, err := parseState([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", content, err, want)
		}
	}
}

func TestResolvedInIsACommitOrARound(t *testing.T) {
	for _, value := range []string{`"abc1234"`, `2`} {
		s, err := parseState([]byte(`{"rounds": [{"n": 2, "head": "abc1234", "verdict": "SHIP"}],
			"ledger": {"00000000000000aa": {"severity": "major", "status": "resolved", "resolved_in": ` + value + `}}}`))
		if err != nil || s.Ledger().Rows[0].Closure.Head != "abc1234" {
			t.Errorf("%s: state %+v, %v", value, s, err)
		}
	}
}

func TestTargetStaysInItsFolder(t *testing.T) {
	for target, want := range map[string]string{"pr:312": "pr-312", "fix/cart": "fix+cart", "..": "_.._", `../a\b`: "_..+a-b_"} {
		if got := folderName(target); got != want {
			t.Errorf("%q is kept in %q, want %q", target, got, want)
		}
	}
}

func TestDecisionsAtOnceAllLand(t *testing.T) {
	f := Folder{Root: t.TempDir(), GitDir: t.TempDir(), Dir: t.TempDir()}
	var l ledger.Ledger
	for _, digit := range "012345" {
		l.Rows = append(l.Rows, ledger.Row{Finding: finding.Finding{
			Fingerprint: strings.Repeat(string(digit), 16), Kind: finding.Defect, Severity: finding.Major, Status: finding.Open,
		}})
	}
	if err := f.update(t.Context(), func(s *State) error { s.setLedger(l, 1); return nil }); err != nil {
		t.Fatal(err)
	}
	var wg sync.WaitGroup
	for _, row := range l.Rows {
		wg.Go(func() {
			if _, err := f.Dismiss(t.Context(), row.Fingerprint, Dismissal{By: "a", Why: "b", Learn: "c", Scope: "**"}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	state, stateErr := f.State()
	learned, err := OnDisk(f.Root).Learnings()
	if stateErr != nil || err != nil || len(state.Findings(false, nil)) != 0 || len(learned) != len(l.Rows) {
		t.Errorf("state %+v, %v; learnings %+v, %v", state, stateErr, learned, err)
	}
}

func FuzzStateReadsBack(f *testing.F) {
	stored, _ := os.ReadFile(filepath.Join("testdata", "v1", stateFile))
	f.Add(stored)
	f.Add([]byte(`{"rounds": [{"n": 1, "head": "a", "verdict": "REWORK"}], "ledger": {"00000000000000aa": {"severity": "Minor", "status": "resolved", "result_kind": "advisory"}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := parseState(data)
		if err != nil {
			return
		}
		s.Version = version
		written, _ := json.Marshal(s)
		again, err := parseState(written)
		if err != nil {
			t.Fatal(err)
		}
		if rewritten, _ := json.Marshal(again); string(rewritten) != string(written) {
			t.Error(cmp.Diff(string(written), string(rewritten)))
		}
	})
}
