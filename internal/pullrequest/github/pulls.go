package github

import (
	"context"
	"fmt"

	gh "github.com/google/go-github/v62/github"
)

// Pull is a pull request.
type Pull struct {
	Number       int
	Author, URL  string
	Head, Base   string // commit ids
	Open, Merged bool
	// BaseBranch names the branch that it goes into. Base can lag behind that branch's tip.
	BaseBranch string
}

func toPull(p *gh.PullRequest) Pull {
	return Pull{
		Number: p.GetNumber(), Author: p.GetUser().GetLogin(), URL: p.GetHTMLURL(),
		Head: p.GetHead().GetSHA(), Base: p.GetBase().GetSHA(), Open: p.GetState() == "open", Merged: p.MergedAt != nil,
		BaseBranch: p.GetBase().GetRef(),
	}
}

// Pull reads one pull request.
func (c *Client) Pull(ctx context.Context, number int) (Pull, error) {
	p, _, err := c.rest.PullRequests.Get(ctx, c.owner, c.name, number)
	if err != nil {
		return Pull{}, explain(fmt.Sprintf("read pull request %d of %s/%s", number, c.owner, c.name), err)
	}
	return toPull(p), nil
}

// PullsFrom lists the open pull requests of a branch, which may be in a fork. Without an owner
// or a branch, it lists them all.
func (c *Client) PullsFrom(ctx context.Context, owner, branch string) ([]Pull, error) {
	head := ""
	if owner != "" && branch != "" {
		head = owner + ":" + branch
	}
	return list("find the branch's pull request", func(o gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return c.rest.PullRequests.List(ctx, c.owner, c.name, &gh.PullRequestListOptions{Head: head, ListOptions: o})
	}, toPull)
}

// PullsWith lists the pull requests that hold a commit or were merged by it.
func (c *Client) PullsWith(ctx context.Context, commit string) ([]Pull, error) {
	return list("find a commit's pull requests", func(o gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return c.rest.PullRequests.ListPullRequestsWithCommit(ctx, c.owner, c.name, commit, &o)
	}, toPull)
}

// File is one file of a diff.
type File struct {
	Path string
	// PreviousPath is set for a file that was renamed.
	PreviousPath string
	// Patch is empty for a pure rename, a binary file and a very large diff.
	Patch Patch
	// Altered is false for a pure rename.
	Altered bool
}

func toFile(f *gh.CommitFile) File {
	file := File{Path: f.GetFilename(), Patch: ParsePatch(f.GetPatch()), Altered: true}
	// A copy has a previous name too, but the file of that name is still there.
	if f.GetStatus() == "renamed" {
		file.PreviousPath = f.GetPreviousFilename()
		file.Altered = f.GetChanges() > 0
	}
	return file
}

// Files lists a pull request's diff. GitHub stops at 3,000 files.
func (c *Client) Files(ctx context.Context, number int) ([]File, error) {
	return list("read the pull request's diff", func(o gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return c.rest.PullRequests.ListFiles(ctx, c.owner, c.name, number, &o)
	}, toFile)
}

// Comparison is what one commit has that another lacks.
type Comparison struct {
	// FastForward means that the head descends from the base, so Files leads from one to the other.
	FastForward bool
	Commits     []string // oldest first; 250 at most
	Files       []File
	// AllFiles is false when GitHub may have left files out.
	AllFiles bool
}

// Compare compares head with its merge base with base.
func (c *Client) Compare(ctx context.Context, base, head string) (Comparison, error) {
	answer, _, err := c.rest.Repositories.CompareCommits(ctx, c.owner, c.name, base, head, nil)
	if err != nil {
		return Comparison{}, explain("compare commits", err)
	}
	comparison := Comparison{FastForward: answer.GetStatus() == "ahead", AllFiles: len(answer.Files) < 300}
	for _, commit := range answer.Commits {
		comparison.Commits = append(comparison.Commits, commit.GetSHA())
	}
	for _, f := range answer.Files {
		comparison.Files = append(comparison.Files, toFile(f))
	}
	return comparison, nil
}
