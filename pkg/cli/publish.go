package cli

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/gatepost/gatepost/internal/pullrequest"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/publish"
	"github.com/gatepost/gatepost/pkg/verdict"
)

type publishCmd struct {
	Results     []string `arg:"" name:"result" help:"Files, or globs, written by check --base REV --format json."`
	Repo        string   `required:"" env:"GITHUB_REPOSITORY" placeholder:"OWNER/NAME" help:"The repository."`
	PR          int      `required:"" placeholder:"N" help:"The pull request's number."`
	Key         string   `help:"Keep these comments apart from those under other keys."`
	Expect      []string `placeholder:"SOURCE" help:"Sources that the results must hold."`
	MaxComments uint16   `default:"50" placeholder:"N" help:"The most open threads (default: 50)."`
	DryRun      bool     `help:"List the writes and make none."`
}

func (*publishCmd) Help() string {
	return "The token comes from GITHUB_TOKEN or GH_TOKEN. For GitHub Enterprise, set GITHUB_API_URL."
}

func (c *publishCmd) Run(ctx context.Context, streams terminal.Streams) error {
	results, err := pullrequest.ReadResults(c.Results)
	if len(results) == 0 {
		return err
	}
	if err != nil {
		results[0] = pullrequest.WithFailure(results[0], pullrequest.ResultFiles, err)
	}
	pull := publish.PullRequest{
		Repository: c.Repo, Number: c.PR, Key: c.Key, Token: cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN")),
		APIURL: os.Getenv("GITHUB_API_URL"), GraphQLURL: os.Getenv("GITHUB_GRAPHQL_URL"),
	}
	options := publish.Options{MaxComments: int(c.MaxComments), Expect: c.Expect, DryRun: c.DryRun}
	if c.MaxComments == 0 {
		options.MaxComments = -1 // to the library, 0 means the default
	}
	report, err := pull.Publish(ctx, options, results...)
	if report.Result == nil {
		return err
	}
	c.print(streams, report)
	code := report.Result.Verdict.ExitCode()
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			streams.Warnf("gatepost: %s\n", text.LogLine(line))
		}
		code = cmp.Or(code, 2)
	}
	return terminal.Exit(code)
}

func (c *publishCmd) print(streams terminal.Streams, report publish.Report) {
	prefix := "done: "
	if c.DryRun {
		prefix = "would "
	}
	for _, write := range report.Writes {
		streams.Printf("%s\n", text.LogLine(prefix+write))
	}
	if report.Stale {
		streams.Warnf("gatepost: not published: %.7s is no longer the head of the pull request\n", report.Result.Head)
	}
	for _, warning := range report.Warnings {
		streams.Warnf("gatepost: %s\n", text.LogLine(warning))
	}
	for _, check := range report.Result.Checks {
		if check.Status == verdict.Failed {
			streams.Printf("%s\n", text.LogLine(check.Name+" could not check: "+check.Reason))
		}
	}
	streams.Printf("gatepost: %s (%s)\n", report.Result.Verdict, text.Count(len(report.Result.Findings), "open finding"))
}
