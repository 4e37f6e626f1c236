package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/pullrequest"
	"github.com/gatepost/gatepost/internal/suite"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/treegate/claims"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/ingest"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// result runs the checks and takes in the saved results. Whatever goes wrong is part of the
// result, so that the pull request shows it and an earlier green status does not stand.
func (s *step) result(ctx context.Context, subject subject) *verdict.Result {
	var results []*verdict.Result
	if s.in.runsChecks() || s.event.privileged() {
		own, err := s.check(ctx, subject)
		if err != nil {
			return pullrequest.WithFailure(&verdict.Result{Head: subject.head, FailOn: s.in.failOn}, setup, err)
		}
		results = append(results, own)
	}
	saved, err := pullrequest.ReadResults(s.inWorkspace(s.in.results))
	if s.event.privileged() {
		saved = s.distrust(saved, results[0])
	}
	result := pullrequest.Merge(subject.head, append(results, saved...))
	if err != nil {
		result = pullrequest.WithFailure(result, pullrequest.ResultFiles, err)
	}
	result.FailOn = cmp.Or(s.in.failOn, result.FailOn)
	return result
}

func (s *step) workspace() string { return cmp.Or(s.getenv("GITHUB_WORKSPACE"), ".") }

func (s *step) inWorkspace(paths []string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			paths[i] = filepath.Join(s.workspace(), path)
		}
	}
	return paths
}

// check judges the subject's head, whichever commit is checked out.
func (s *step) check(ctx context.Context, subject subject) (*verdict.Result, error) {
	base, err := s.fetch(ctx, subject)
	if err != nil {
		return nil, err
	}
	c, err := change.Open(ctx, change.Spec{Dir: s.workspace(), Comparison: change.Commits, Base: base, Head: subject.head})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	pass := check.Pass{Change: c, Progress: s.progress()}
	var notes []string
	if pass.Config, notes, err = s.loadConfig(ctx, c, base); err != nil {
		return nil, err
	}
	s.sensitive = claims.Sensitive(pass.Config.Sensitive, c)
	checks, err := s.selectChecks(&pass)
	if err != nil {
		return nil, err
	}
	result := check.Run(ctx, pass, append(checks, s.reviewChecks(subject, base)...))
	s.configured = len(s.in.findings)+len(s.in.results) == 0
	if subject.pull != 0 {
		notes = append(notes, steeringNotes(c, pass.Config.Path)...)
	}
	result.Notes = append(notes, result.Notes...)
	return result, nil
}

// fetch gets the commits that the checkout lacks, and returns the base to compare with.
func (s *step) fetch(ctx context.Context, subject subject) (base string, err error) {
	repo, err := git.Open(ctx, s.workspace())
	if errors.Is(err, git.ErrNoRepository) {
		return "", fmt.Errorf("%s is not a git repository: run actions/checkout before this step", s.workspace())
	} else if err != nil {
		return "", err
	}
	defer repo.Close()
	login := git.Credential{ServerURL: s.getenv("GITHUB_SERVER_URL"), Token: s.token()}
	base = subject.base
	if s.event.name == "pull_request" && repo.Head == s.getenv("GITHUB_SHA") {
		// The event's base can lag behind the branch. The test merge commit's does not.
		if parents, _ := repo.RecordedParents(ctx, repo.Head); len(parents) == 2 && parents[1] == subject.head {
			base = parents[0]
		}
	}
	if isNull(base) {
		// A new branch or tag is compared with the default branch, and that one with nothing.
		if branch := s.event.Repository.DefaultBranch; s.event.Ref == "refs/heads/"+branch {
			base = ""
		} else if base, err = repo.OriginBranch(ctx, login, branch); err != nil {
			return "", err
		}
	}
	if err := repo.FetchHistory(ctx, login, base, subject.head); err != nil {
		return "", fmt.Errorf("fetch the base and the head (this needs the permission contents: read): %w", err)
	}
	return base, nil
}

// loadConfig reads the config from the base branch, so that a change cannot loosen its own rules.
func (s *step) loadConfig(ctx context.Context, c *change.Change, base string) (cfg *config.Config, notes []string, err error) {
	path, named := "", ""
	if s.in.config != "" {
		named = s.inWorkspace([]string{s.in.config})[0]
		if path, err = git.RepositoryPath(c.Root, named); err != nil {
			cfg, err = configOnDisk(named)
			return cfg, nil, err
		}
	}
	if base != "" {
		snapshot, err := c.At(ctx, base)
		if err != nil {
			return nil, nil, err
		}
		if cfg, err = config.FromSnapshot(ctx, snapshot, path); err != nil {
			return nil, nil, fmt.Errorf("the base branch's config: %w", err)
		} else if cfg.Path != "" {
			return cfg, nil, nil
		}
	}
	switch cfg, err = config.FromSnapshot(ctx, c.Head, path); {
	case err != nil:
	case cfg.Path != "":
		notes = []string{fmt.Sprintf("The base branch has no config, so the head's `%s` was used.", cfg.Path)}
	case named != "":
		cfg, err = configOnDisk(named)
	}
	return cfg, notes, err
}

// configOnDisk reads a config that no commit holds, such as one that an earlier step wrote.
func configOnDisk(path string) (*config.Config, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("input config: %w", err)
	}
	return config.Parse(path, data)
}

func (s *step) selectChecks(pass *check.Pass) ([]check.Check, error) {
	names := s.in.checks
	if len(names) == 0 && len(s.in.results) > 0 && !s.event.privileged() {
		names = []string{"none"}
	}
	checks, err := suite.Select(pass.Config, names)
	switch {
	case err != nil:
		return nil, fmt.Errorf("input checks: %w", err)
	case !s.event.privileged():
		return ingest.Reports{Findings: s.in.findings, Baseline: s.in.baseline, Dir: s.workspace()}.Checks(checks...)
	case len(s.in.findings) > 0:
		return nil, fmt.Errorf("input findings: under %s the checkout is not the change: read the reports under pull_request, and pass its result", s.event.name)
	}
	return s.withoutProjectCode(checks, suite.Members(pass.Config)), nil
}

// progress logs what slow checks are doing. They call it from several goroutines.
func (s *step) progress() func(string) {
	var mu sync.Mutex
	return func(activity string) {
		mu.Lock()
		defer mu.Unlock()
		if activity != "" {
			s.Info(text.Printable(activity))
		}
	}
}
