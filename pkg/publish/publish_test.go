package publish_test

import (
	"testing"

	"github.com/gatepost/gatepost/internal/pullrequest"
	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/publish"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestLedgerHoldsWhatWasPublishedAndDecided(t *testing.T) {
	server := githubtest.New(t)
	base := server.Commit("base", nil)
	head := server.Commit("head", map[string]string{"a.txt": "one\ntwo\n"}, base)
	server.SetBranch("main", base)
	server.SetBranch("topic", head)
	pull := publish.PullRequest{
		Repository: githubtest.Repository, Number: server.Open(githubtest.Pull{Branch: "topic"}),
		Token: githubtest.Token, APIURL: server.APIURL, GraphQLURL: server.GraphQLURL,
	}
	result := func(source string, line int) *verdict.Result {
		r := &verdict.Result{Head: head, Checks: []verdict.Check{{Name: source, Status: verdict.OK}}, Findings: []finding.Finding{
			{Source: source, Kind: finding.Defect, Severity: finding.Major, File: "a.txt", Line: line, Title: "Wrong"},
		}}
		finding.Identify(r.Findings)
		return r
	}
	report, err := pull.Publish(t.Context(), publish.Options{}, result("lint", 1), result("types", 2))
	if err != nil || report.Result.Verdict != verdict.Fail || len(server.Threads(1)) != 2 {
		t.Fatalf("got %+v, %v", report, err)
	}

	server.Reply(server.Threads(1)[0].Comments[0].ID, githubtest.Person, "/gatepost dismiss it is right")
	server.Exchanges()
	client, err := github.New(github.Config{Repository: pull.Repository, Token: pull.Token, APIURL: pull.APIURL})
	if err != nil {
		t.Fatal(err)
	}
	l, err := pullrequest.Recall(t.Context(), client, pull.Number, "")
	if open := l.Open(); err != nil || len(open) != 1 || open[0].Source != "types" || l.Sources[0].Finished != head || githubtest.Writes(server.Exchanges()) != 0 {
		t.Errorf("got %+v, %v", l, err)
	}
}
