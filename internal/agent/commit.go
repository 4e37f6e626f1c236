package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/protocol"
	"github.com/gatepost/gatepost/internal/agent/shell"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

// judgeIndex checks the index as it will be when c commits it.
func (c call) judgeIndex(ctx context.Context, repo *git.Repo, s scope) (protocol.Answer, error) {
	scratch, err := c.replay(ctx, repo)
	if err != nil {
		return protocol.Answer{}, err
	}
	defer scratch.Close()
	staged, err := change.OpenIn(ctx, scratch.Handle(), change.Spec{})
	if errors.Is(err, git.ErrConflict) && (c.Subcommand != "am" || c.continues()) {
		return protocol.Answer{}, nil // Git refuses to commit it, and says what to do.
	}
	if err != nil {
		return protocol.Answer{}, err
	}
	defer staged.Close()
	if c.Subcommand == "rebase" {
		// A rebase is blamed for how a conflict was resolved, not for the commit that it replays.
		replayed, err := staged.Against(ctx, "REBASE_HEAD")
		if err == nil {
			staged.OtherParents = append(staged.OtherParents, replayed)
		}
	}
	cfg, err := config.Load(ctx, staged)
	if err != nil {
		return protocol.Answer{}, err
	}
	return s.judge(ctx, staged, cfg, "what it would commit")
}

// maxPicks bounds the commits of one cherry-pick or revert, each of which costs a run of the checks.
const maxPicks = 50

// judgePicks checks each commit that a cherry-pick would copy, or a revert undo, under today's config.
// It takes the commit against its own parent, which gives an answer even where the real thing conflicts.
func (c call) judgePicks(ctx context.Context, repo *git.Repo, s scope) (protocol.Answer, error) {
	picks, err := c.picks(ctx, repo)
	if err != nil || len(picks) == 0 {
		return protocol.Answer{}, err
	}
	cfg, err := committedConfig(ctx, repo)
	if err != nil {
		return protocol.Answer{}, err
	}
	var joined protocol.Answer
	for _, pick := range picks {
		answer, err := c.judgePick(ctx, repo, s, cfg, pick)
		if answer.Verb == protocol.Block {
			return answer.And(block("To mend it first, add --no-commit, then edit and commit.\n")), err
		}
		if err != nil {
			return answer, err
		}
		joined = joined.And(answer)
	}
	return joined, nil
}

func (c call) picks(ctx context.Context, repo *git.Repo) ([]string, error) {
	if c.hasUnknown || !shell.Known(c.operands...) || c.on("stdin") {
		return nil, unforeseeable("its commits come from a variable or a command: write them out")
	}
	if len(c.operands) == 0 {
		return nil, nil
	}
	revisions := slices.Clone(c.operands)
	if revisions[0] == "-" {
		revisions[0] = "@{-1}"
	}
	// These change what a name stands for.
	movers := []string{"fetch", "pull", "commit", "merge", "rebase", "reset", "branch", "tag", "stash"}
	if slices.ContainsFunc(revisions, isRelativeToHead) {
		movers = append(movers, "checkout", "switch", "cherry-pick", "revert", "am")
	}
	mover, namesMayMove := c.firstEarlier(movers...)
	picks, err := repo.Picked(ctx, revisions)
	isUnknown := errors.Is(err, git.ErrUnknownRevision)
	switch {
	case namesMayMove && (isUnknown || !allAreIDs(revisions)):
		return nil, c.runFirst(mover, "may change which commits it takes")
	case isUnknown:
		return nil, nil // The call will fail with git's own message.
	case len(picks) > maxPicks:
		return nil, fmt.Errorf("git %s takes %d commits here, and at most %d are checked at once: take fewer", c.Subcommand, len(picks), maxPicks)
	}
	return picks, err
}

func isRelativeToHead(revision string) bool {
	isOpenRange := strings.HasPrefix(revision, "..") || strings.HasSuffix(revision, "..")
	return isOpenRange || strings.Contains(revision, "HEAD") || strings.Contains(revision, "@")
}

func allAreIDs(revisions []string) bool {
	return strings.Trim(strings.Join(revisions, ""), "0123456789abcdef.^~") == ""
}

func (c call) judgePick(ctx context.Context, repo *git.Repo, s scope, cfg *config.Config, pick string) (protocol.Answer, error) {
	parents, err := repo.RecordedParents(ctx, pick)
	if err != nil {
		return protocol.Answer{}, err
	}
	mainline, _ := strconv.Atoi(c.values["mainline"])
	mainline = max(mainline, 1)
	parent := ""
	if mainline <= len(parents) {
		parent = parents[mainline-1]
	}
	spec := change.Spec{Comparison: change.Commits, Base: parent, Head: pick, ExactBase: true}
	if c.Subcommand == "revert" {
		if parent == "" {
			return protocol.Answer{}, unforeseeable("the commit has no parent to compare with: revert it with --no-commit, then commit")
		}
		spec.Base = pick
		spec.Head = parent
	}
	picked, err := change.OpenIn(ctx, repo.Handle(), spec)
	if err != nil {
		return protocol.Answer{}, err
	}
	defer picked.Close()
	return s.judge(ctx, picked, cfg, fmt.Sprintf("the %s of %.12s", c.Subcommand, pick))
}
