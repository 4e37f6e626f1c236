package agent

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/protocol"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/internal/suite"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/weakening"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// scope is what the agent hook must check of a commit or a push.
type scope struct {
	// gate is whether to run the checks that a git hook would, because none will.
	gate bool
	// weakening is whether to look for what needs a person. A git hook cannot ask one.
	weakening bool
	stage     config.Stage
}

func (s scope) isEmpty() bool { return !s.gate && !s.weakening }

// judge checks a change that a command is about to make. what names it in the answer.
func (s scope) judge(ctx context.Context, c *change.Change, cfg *config.Config, what string) (protocol.Answer, error) {
	if s.gate {
		checks, err := gateChecks(cfg)
		if err != nil {
			return protocol.Answer{}, err
		}
		if s.stage == config.Commit {
			checks = suite.WithoutMoves(checks)
		}
		result := runChecks(ctx, check.Pass{Change: c, Config: cfg, Stage: s.stage}, checks)
		if result.Verdict.ExitCode() != 0 {
			opening := "gatepost: the command was not run. No git hook would check it in full, so this is the check of " + what + ":\n"
			return block(opening + render(result)), context.Cause(ctx)
		}
	}
	result := findWeakenings(ctx, c, cfg)
	switch {
	case len(result.Findings) > 0:
		opening := "gatepost: " + what + " weakens the checks, which only a person may approve:\n"
		return protocol.Answer{Verb: protocol.Ask, Text: opening + renderFindings(result)}, nil
	case result.Verdict == verdict.Incomplete:
		return block("gatepost: the command was not run, since " + what + " could not be checked:\n" + render(result)), nil
	}
	return protocol.Answer{}, nil
}

func block(text string) protocol.Answer { return protocol.Answer{Verb: protocol.Block, Text: text} }

func runChecks(ctx context.Context, pass check.Pass, checks []check.Check) *verdict.Result {
	return check.Run(ctx, pass, githook.WithSkips(checks, pass.Config))
}

// gateChecks are those of `gatepost check`, less the one whose findings go to a person.
func gateChecks(cfg *config.Config) ([]check.Check, error) {
	checks, err := suite.Select(cfg, nil)
	return slices.DeleteFunc(checks, isWeakening), err
}

func isWeakening(c check.Check) bool { return c.Name == weakening.Check.Name && c.GovernedByBase }

// findWeakenings runs that check if it is on, whatever its stage. Any of its findings counts, blocking or not.
func findWeakenings(ctx context.Context, c *change.Change, cfg *config.Config) *verdict.Result {
	var checks []check.Check
	governing := cfg.Governing(weakening.Check.Name)
	for _, member := range suite.Members(governing) {
		if isWeakening(member.Check) && governing.TurnsOn(weakening.Check.Name) {
			checks = append(checks, member.Check)
		}
	}
	result := runChecks(ctx, check.Pass{Change: c, Config: cfg}, checks)
	if len(checks) > 0 && c.Base.Commit != "" {
		result.Findings = append(result.Findings, newAllows(ctx, c, cfg, result.Findings)...)
	}
	return result
}

// watchesWeakening reports whether that check is on, by the config on disk or by the one in HEAD.
// A config that cannot be read is left for the checks themselves to report.
func watchesWeakening(ctx context.Context, repo *git.Repo) bool {
	entries, _ := os.ReadDir(repo.Root)
	for _, entry := range entries {
		if !config.IsFileName(entry.Name()) {
			continue
		}
		data, _ := os.ReadFile(filepath.Join(repo.Root, entry.Name()))
		cfg, err := config.Parse(entry.Name(), data)
		if err == nil && cfg.TurnsOn(weakening.Check.Name) {
			return true
		}
	}
	cfg, err := committedConfig(ctx, repo)
	return err == nil && cfg.TurnsOn(weakening.Check.Name)
}

// committedConfig is the config in HEAD, or the one on disk while it is untracked.
func committedConfig(ctx context.Context, repo *git.Repo) (*config.Config, error) {
	spec := change.Spec{Comparison: change.Commits, Base: repo.Head, ExactBase: true}
	if repo.Head == "" {
		spec = change.Spec{}
	}
	c, err := change.OpenIn(ctx, repo.Handle(), spec)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return config.Load(ctx, c)
}

func render(result *verdict.Result) string { return githook.TextForAgent(result) }

// renderFindings leaves out whether the findings block, and the verdict, which do not hold for an agent.
func renderFindings(result *verdict.Result) string {
	var shown strings.Builder
	for line := range strings.Lines(render(result)) {
		if !strings.HasPrefix(line, "gatepost: ") && !strings.HasSuffix(line, ": does not block\n") {
			shown.WriteString(line)
		}
	}
	return shown.String()
}
