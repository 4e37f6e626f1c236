package action

import (
	"context"
	"fmt"

	"github.com/gatepost/gatepost/internal/git"
)

// bases is the two commits of the base branch that a run uses. Both are empty if there is nothing
// before the head.
type bases struct {
	// compared is the commit whose merge base with the head is where the change starts.
	compared string
	// rules is the commit that the config and the reviewer's guidance are read from, so that a
	// change cannot loosen its own rules.
	rules string
	// notes says so if the branch's tip could not be had.
	notes []string
}

// fetch finds the subject's bases, and gets whatever the checkout lacks to check the head against them.
func (s *step) fetch(ctx context.Context, repo *git.Repo, subject subject) (bases, error) {
	b, err := s.findBases(ctx, repo, subject)
	if err == nil {
		err = s.fetchContent(ctx, repo, b, subject.head)
	}
	if err != nil {
		return bases{}, fmt.Errorf("fetch the base and the head (this needs the permission contents: read): %w", err)
	}
	return b, nil
}

func (s *step) login() git.Credential {
	return git.Credential{ServerURL: s.getenv("GITHUB_SERVER_URL"), Token: s.token()}
}

// findBases prefers the tip of the base branch to the event's base, which can be weeks behind it.
// It fetches the history between the head and the commits that it returns.
func (s *step) findBases(ctx context.Context, repo *git.Repo, subject subject) (bases, error) {
	eventBase, err := s.eventBase(ctx, repo, subject)
	if err != nil {
		return bases{}, err
	}
	b := bases{compared: eventBase, rules: eventBase}
	if subject.baseBranch == "" {
		return b, repo.FetchHistory(ctx, s.login(), eventBase, subject.head)
	}
	tip, err := repo.OriginBranch(ctx, s.login(), subject.baseBranch)
	if err != nil {
		s.Info("Origin did not name the tip of the base branch: " + err.Error())
	}
	if tip == "" {
		b.notes = []string{fmt.Sprintf("The tip of `%s` could not be read, so the config is that of commit %.7s.", subject.baseBranch, eventBase)}
		return b, repo.FetchHistory(ctx, s.login(), eventBase, subject.head)
	}
	b.rules = tip
	if err := repo.FetchHistory(ctx, s.login(), tip, subject.head); err != nil {
		return bases{}, err
	}
	// A branch that has merged the head would show no change at all, and a queue's commit is built
	// on those ahead of it, which the branch does not have yet.
	mergeBase, _ := repo.MergeBase(ctx, tip, subject.head)
	merged := mergeBase == subject.head
	if merged || s.event.name == "merge_group" {
		return b, repo.FetchHistory(ctx, s.login(), eventBase, subject.head)
	}
	b.compared = tip
	return b, nil
}

// eventBase is the newest base that the event and its checkout tell of.
func (s *step) eventBase(ctx context.Context, repo *git.Repo, subject subject) (string, error) {
	if isNull(subject.base) {
		return s.baseOfNewRef(ctx, repo)
	}
	if s.event.name == "pull_request" && repo.Head == s.getenv("GITHUB_SHA") {
		parents, _ := repo.RecordedParents(ctx, repo.Head)
		isTestMerge := len(parents) == 2 && parents[1] == subject.head
		if isTestMerge {
			return parents[0], nil
		}
	}
	return subject.base, nil
}

// baseOfNewRef gives a new branch or tag the default branch for its base, and that branch nothing.
func (s *step) baseOfNewRef(ctx context.Context, repo *git.Repo) (string, error) {
	branch := s.event.Repository.DefaultBranch
	if s.event.Ref == "refs/heads/"+branch {
		return "", nil
	}
	tip, err := repo.OriginBranch(ctx, s.login(), branch)
	if err == nil {
		return tip, nil
	}
	// Without origin, the clone's last knowledge of the branch will do.
	for _, prefix := range []string{"refs/remotes/origin/", "refs/heads/"} {
		if known, localErr := repo.Commit(ctx, prefix+branch); localErr == nil {
			return known, nil
		}
	}
	return "", err
}

// fetchContent completes a partial or sparse checkout. Left to itself, git would fetch one file at
// a time, and without our token.
func (s *step) fetchContent(ctx context.Context, repo *git.Repo, b bases, head string) error {
	commits := []string{head, b.rules}
	if b.compared != "" {
		// If there is no merge base, opening the change says so.
		start, _ := repo.MergeBase(ctx, b.compared, head)
		commits = append(commits, start)
	}
	if len(s.in.findings) > 0 {
		// Reports describe the commit that is checked out, and a baseline its first parent.
		parent, _ := repo.Commit(ctx, repo.Head+"^")
		commits = append(commits, repo.Head, parent)
	}
	return repo.FetchContent(ctx, s.login(), commits...)
}
