package action

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gatepost/gatepost/internal/pullrequest"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// unpublished is the outcome of a step that does not publish. Its result keeps all that a later job
// needs to tell a finding that was fixed from one whose rule or check was removed.
func (s *step) unpublished(result *verdict.Result) pullrequest.Outcome {
	out := pullrequest.Alone(result, s.options())
	out.Result.AllChecks = s.configured && len(s.in.checks) == 0
	// Judging drops the rules and the reports of each check.
	for _, ran := range result.Checks {
		i := slices.IndexFunc(out.Result.Checks, func(c verdict.Check) bool { return c.Name == ran.Name })
		if i >= 0 {
			out.Result.Checks[i].Rules = ran.Rules
			out.Result.Checks[i].Reports = ran.Reports
		}
	}
	return out
}

// readSaved reads the results that earlier jobs saved. It returns those that it can use, along
// with an error for the rest.
//
// Those jobs ran the change's code, so a result is data and no more. It names no pull request
// and no commit to write to, and the publisher undoes any dismissal or waiver in it.
func (s *step) readSaved() ([]*verdict.Result, error) {
	saved, err := pullrequest.ReadResults(s.resultPaths())
	if err != nil && len(saved) == 0 {
		return nil, fmt.Errorf("%w: see the log of the job that was to save it", err)
	}
	// The base becomes part of a request's path.
	hasBadBase := func(r *verdict.Result) bool { return r.Base != "" && !pullrequest.IsCommit(r.Base) }
	if slices.ContainsFunc(saved, hasBadBase) {
		err = errors.Join(err, errors.New("a result's base is not a commit id"))
	}
	return slices.DeleteFunc(saved, hasBadBase), err
}

func (s *step) resultPaths() []string {
	var paths []string
	for _, path := range s.in.results {
		paths = append(paths, pathFrom(s.dir(), path))
	}
	return paths
}

// holdsAllChecks reports whether saved is one result with every check of the config, which this
// step can publish as if it had run them itself. A glob never is: a job that it stands for may
// have saved nothing.
func (s *step) holdsAllChecks(saved []*verdict.Result, head string) bool {
	paths := s.resultPaths()
	if len(paths) != 1 || len(saved) != 1 {
		return false
	}
	_, err := os.Stat(paths[0])
	isPlainName := err == nil
	return isPlainName && saved[0].AllChecks && saved[0].Head == head
}
