package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/protocol"
	"github.com/gatepost/gatepost/internal/agent/shell"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

// judgePush checks what each pushed tip adds to the commits that a remote already has, as the
// pre-push hook does. Commits that the same script makes first are checked where it makes them.
func (c call) judgePush(ctx context.Context, repo *git.Repo, s scope) (protocol.Answer, error) {
	combiner, combines := c.firstEarlier("merge", "pull", "rebase")
	if combines && s.gate {
		return protocol.Answer{}, c.runFirst(combiner, "may change what is pushed")
	}
	tips, err := c.pushedTips(ctx, repo)
	if err != nil {
		return protocol.Answer{}, err
	}
	var joined protocol.Answer
	for _, tip := range tips {
		answer, err := judgeUnpublished(ctx, repo, s, tip)
		if answer.Verb == protocol.Block || err != nil {
			return answer, err
		}
		joined = joined.And(answer)
	}
	return joined, nil
}

// pushedTips returns the commits that a push may publish.
func (c call) pushedTips(ctx context.Context, repo *git.Repo) ([]string, error) {
	sources, patterns := c.pushedNames()
	if len(patterns) > 0 {
		refs, err := repo.RefNames(ctx, patterns...)
		if err != nil {
			return nil, err
		}
		sources = append(sources, refs...)
	}
	var tips []string
	for _, source := range sources {
		tip, err := repo.Commit(ctx, source)
		if errors.Is(err, git.ErrUnknownRevision) {
			// The script may yet make a branch or a tag of that name, most likely here.
			tip = repo.Head
		} else if err != nil {
			return nil, err
		}
		if tip != "" && !slices.Contains(tips, tip) {
			tips = append(tips, tip)
		}
	}
	return tips, nil
}

// pushedNames returns the revisions that a push names, and the patterns of the refs that it takes besides.
func (c call) pushedNames() (sources, patterns []string) {
	if c.on("all", "branches", "mirror") {
		patterns = append(patterns, "refs/heads")
	}
	if c.on("tags", "mirror") {
		patterns = append(patterns, "refs/tags")
	}
	namesRefs := len(c.operands) > 1
	if !namesRefs {
		if len(patterns) == 0 {
			sources = c.currentBranches()
		}
		return sources, patterns
	}
	for _, refspec := range c.operands[1:] {
		refspec = strings.TrimPrefix(refspec, "+")
		source, _, _ := strings.Cut(refspec, ":")
		switch {
		case refspec == ":":
			patterns = append(patterns, "refs/heads")
		case source == "HEAD" || !shell.Known(source):
			sources = append(sources, c.currentBranches()...)
		case strings.Contains(source, "*"):
			patterns = append(patterns, source)
		case source != "" && source != "tag":
			sources = append(sources, source)
		}
	}
	return sources, patterns
}

// currentBranches returns what HEAD may be when the call runs: what it is now, or what the script switches to.
func (c call) currentBranches() []string {
	branches := []string{"HEAD"}
	for _, earlier := range c.earlier {
		g := earlier.Git()
		switches := g != nil && slices.Contains([]string{"checkout", "switch", "reset"}, g.Subcommand) && len(g.Args) > 0
		if switches && shell.Known(g.Args...) {
			branches = append(branches, g.Args[len(g.Args)-1])
		}
	}
	return branches
}

func judgeUnpublished(ctx context.Context, repo *git.Repo, s scope, tip string) (protocol.Answer, error) {
	bases, found, err := repo.Unpublished(ctx, tip, "")
	if err != nil || !found {
		return protocol.Answer{}, err
	}
	if len(bases) == 0 {
		bases = []string{""}
	}
	pushed, err := change.OpenIn(ctx, repo.Handle(), change.Spec{Comparison: change.Commits, Base: bases[0], Head: tip, ExactBase: true})
	if err != nil {
		return protocol.Answer{}, err
	}
	defer pushed.Close()
	for _, base := range bases[1:] {
		other, err := pushed.Against(ctx, base)
		if err != nil {
			return protocol.Answer{}, err
		}
		pushed.OtherParents = append(pushed.OtherParents, other)
	}
	cfg, err := config.Load(ctx, pushed)
	if err != nil {
		return protocol.Answer{}, err
	}
	return s.judge(ctx, pushed, cfg, "what it would push")
}
