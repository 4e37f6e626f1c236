package action

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/pullrequest"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func stepIn(workspace string, in inputs) *step {
	env := map[string]string{"GITHUB_WORKSPACE": workspace}
	return &step{runner: runner{getenv: func(name string) string { return env[name] }}, in: in}
}

func TestSubjectOfEachEvent(t *testing.T) {
	const pull = `{"pull_request": {"number": 7, "base": {"sha": "b", "ref": "release/1"}, "head": {"sha": "h"}}}`
	for _, c := range []struct {
		name, payload string
		want          subject
		complaint     string
	}{
		{name: "pull_request", payload: pull, want: subject{base: "b", head: "h", baseBranch: "release/1", pull: 7}},
		{name: "pull_request_target", payload: pull, want: subject{base: "b", head: "h", baseBranch: "release/1", pull: 7}},
		{
			name:    "merge_group",
			payload: `{"merge_group": {"base_sha": "b", "base_ref": "refs/heads/main", "head_sha": "h", "head_ref": "gh-readonly-queue/main/pr-9-ab"}}`,
			want:    subject{base: "b", head: "h", baseBranch: "main", queued: 9},
		},
		{name: "push", payload: `{"before": "b", "after": "tag", "head_commit": {"id": "h"}}`, want: subject{base: "b", head: "h"}},
		{name: "push", payload: `{"ref": "refs/heads/x", "after": "0000"}`, complaint: "deleted refs/heads/x"},
		{name: "pull_request", payload: `{}`, complaint: "holds no pull request"},
		{name: "workflow_run", payload: `{"workflow_run": {"event": "push", "head_sha": "h"}}`, complaint: "not for a pull request"},
	} {
		s := &step{event: &event{name: c.name}}
		if err := json.Unmarshal([]byte(c.payload), s.event); err != nil {
			t.Fatal(err)
		}
		got, err := s.subject(t.Context())
		if got != c.want || (err != nil) != (c.complaint != "") || err != nil && !strings.Contains(err.Error(), c.complaint) {
			t.Errorf("%s %s: got %+v, %v", c.name, c.payload, got, err)
		}
	}
}

func TestExitCode(t *testing.T) {
	refused := errors.New("refused")
	for _, c := range []struct {
		verdict           verdict.Verdict
		statusGate, stale bool
		statusErr         error
		want              int
	}{
		{verdict: verdict.Fail, want: 1},
		{verdict: verdict.Incomplete, want: 2},
		{verdict: verdict.Pass, statusErr: refused, want: 0},
		{verdict: verdict.Fail, statusGate: true, want: 0},
		{verdict: verdict.Fail, statusGate: true, stale: true, want: 1},
		{verdict: verdict.Fail, statusGate: true, statusErr: refused, want: 1},
		{verdict: verdict.Pass, statusGate: true, statusErr: refused, want: 2},
	} {
		out := pullrequest.Outcome{Result: &verdict.Result{Verdict: c.verdict}, Stale: c.stale, StatusErr: c.statusErr}
		if got := stepIn("", inputs{statusGate: c.statusGate}).exitCode(out); got != c.want {
			t.Errorf("%+v: exit code %d", c, got)
		}
	}
}

func TestNoLogLineFitsTheMatcherOfSetupGo(t *testing.T) {
	var log bytes.Buffer
	runner{log: &log}.Info("a.go:2:4: undefined: x\ncmd/b.go: not formatted\n    see c.go:9:1: declared here")
	matcher := regexp.MustCompile(`\.go:(\d+:\d+:)? `)
	if matcher.Match(log.Bytes()) || !strings.HasPrefix(log.String(), "a.go:2:4 | undefined: x\n") {
		t.Errorf("the log is:\n%s", &log)
	}
}

func TestOnlyOneNamedResultCanHoldAllChecks(t *testing.T) {
	dir := t.TempDir()
	if err := store.WriteFile(filepath.Join(dir, "r.json"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	all := &verdict.Result{Head: "h", AllChecks: true}
	for _, c := range []struct {
		input string
		saved *verdict.Result
		want  bool
	}{
		{"r.json", all, true},
		{"*.json", all, false},
		{"r.json\nlost.json", all, false},
		{"r.json", &verdict.Result{Head: "h"}, false},
		{"r.json", &verdict.Result{Head: "other", AllChecks: true}, false},
	} {
		s := stepIn(dir, inputs{results: lines(c.input)})
		if got := s.holdsAllChecks([]*verdict.Result{c.saved}, "h"); got != c.want {
			t.Errorf("%q with %+v: got %v", c.input, c.saved, got)
		}
	}
}

func TestAForksResultSpeaksOnlyForChecksThatDidNotRunHere(t *testing.T) {
	own := &verdict.Result{FailOn: finding.Major, Checks: []verdict.Check{{Name: "bans"}}}
	fork := &verdict.Result{
		FailOn: finding.None, AllChecks: true, Checks: []verdict.Check{{Name: "bans"}, {Name: "lint"}},
		Findings: []finding.Finding{{Source: "bans"}, {Source: "lint", Format: finding.FormatReview}, {Source: "unlisted"}},
	}
	s := &step{}
	got := s.distrust([]*verdict.Result{fork}, own)[0]
	if got.FailOn != finding.Major || got.AllChecks || !slices.Equal(s.reported, []string{"lint"}) {
		t.Errorf("got %+v, reported by %q", got, s.reported)
	}
	if len(got.Findings) != 1 || got.Findings[0].Source != "lint" || got.Findings[0].Format != "" {
		t.Errorf("findings: %+v", got.Findings)
	}
}

func TestTrustStopsAtTheWorkspace(t *testing.T) {
	workspace, elsewhere := t.TempDir(), t.TempDir()
	for dir, want := range map[string][]string{
		"":        {workspace},
		"a/b":     {filepath.Join(workspace, "a", "b"), filepath.Join(workspace, "a"), workspace},
		elsewhere: {elsewhere},
	} {
		if got := stepIn(workspace, inputs{workingDirectory: dir}).possibleRoots(); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", dir, got, want)
		}
	}
}
