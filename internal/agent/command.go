package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gatepost/gatepost/internal/agent/event"
	"github.com/gatepost/gatepost/internal/agent/protocol"
	"github.com/gatepost/gatepost/internal/agent/shell"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook/managers"
	"github.com/gatepost/gatepost/pkg/config"
)

// call is a git command that makes or publishes commits.
type call struct {
	*shell.Git
	options
	// earlier holds the script's commands before it.
	earlier []shell.Command
}

// beforeCommands refuses a script that bypasses the hooks, and checks each commit and push that no hook would check.
func beforeCommands(ctx context.Context, e event.Event) (protocol.Answer, error) {
	commands, err := expandAliases(ctx, e.Commands, 0)
	if err != nil {
		return protocol.Answer{}, err
	}
	calls, err := findCalls(commands)
	if err != nil {
		return protocol.Answer{}, err
	}
	var joined protocol.Answer
	for _, c := range calls {
		answer, err := c.guard(ctx)
		if answer.Verb == protocol.Block || err != nil {
			return answer, err
		}
		joined = joined.And(answer)
	}
	return joined, nil
}

// findCalls returns the calls of a script that need a check, or the first bypass as an error.
func findCalls(commands []shell.Command) ([]call, error) {
	var calls []call
	for i, c := range commands {
		g := c.Git()
		if g == nil {
			continue
		}
		if g.Subcommand == "commit-tree" || g.Subcommand == "send-pack" {
			return nil, &bypassError{"git " + g.Subcommand + " runs no hook"}
		}
		o, ok := guardedOptions(g)
		if !ok {
			continue
		}
		earlier := commands[:i]
		if err := findBypass(g, o, earlier); err != nil {
			return nil, err
		}
		if err := refuseBypassInExec(g, o); err != nil {
			return nil, err
		}
		// Only running a merge or a rebase tells what it commits, unless it goes on from a prepared index.
		combinesCommits := slices.Contains([]string{"merge", "pull", "rebase"}, g.Subcommand)
		if !combinesCommits || o.continues() {
			calls = append(calls, call{Git: g, options: o, earlier: earlier})
		}
	}
	return calls, nil
}

// refuseBypassInExec looks into the command that `git rebase --exec` runs after each commit.
func refuseBypassInExec(g *shell.Git, o options) error {
	if g.Subcommand != "rebase" || !o.on("exec") {
		return nil
	}
	commands, _ := shell.Trace(o.values["exec"], g.Dir, g.Env)
	_, err := findCalls(commands)
	return err
}

// guardedOptions parses the options of a call. ok is false if the call neither commits nor pushes.
func guardedOptions(g *shell.Git) (o options, ok bool) {
	switch g.Subcommand {
	case "commit":
		o = commitGrammar().parse(g.Args)
		return o, !o.on("dry-run", "short", "porcelain", "long", "null", "help")
	case "merge", "pull":
		o = mergeGrammar().parse(g.Args)
		return o, !o.off("commit") && !o.on("squash", "ff-only", "abort", "quit", "help")
	case "push":
		o = pushGrammar().parse(g.Args)
		return o, !o.on("dry-run", "delete", "help")
	case "rebase":
		o = rebaseGrammar().parse(g.Args)
	case "cherry-pick", "revert":
		o = pickGrammar().parse(g.Args)
	case "am":
		o = amGrammar().parse(g.Args)
	default:
		return options{}, false
	}
	return o, !o.off("commit") && !o.on("abort", "quit", "skip", "edit-todo", "show-current-patch", "help")
}

// continues reports whether the call commits the index to go on after a conflict.
func (o options) continues() bool { return o.on("continue", "resolved") }

// guard checks what c would commit or push, as far as no git hook is going to.
func (c call) guard(ctx context.Context) (protocol.Answer, error) {
	if err := c.validate(); err != nil {
		return protocol.Answer{}, err
	}
	repo, err := git.Open(ctx, c.Dir)
	if errors.Is(err, git.ErrNoRepository) {
		if slices.ContainsFunc(c.earlier, mayCreateRepository) {
			return protocol.Answer{}, fmt.Errorf("the repository of this %s does not exist yet: make it first, then %[1]s in a command of its own", c.Subcommand)
		}
		return protocol.Answer{}, nil // The call will fail with git's own message.
	}
	if err != nil {
		return protocol.Answer{}, err
	}
	defer repo.Close()
	if repo.Root == "" {
		return protocol.Answer{}, nil
	}
	s, err := c.scope(ctx, repo)
	if err != nil || s.isEmpty() {
		return protocol.Answer{}, err
	}
	answer, err := c.judge(ctx, repo, s)
	if errors.As(err, new(unforeseeable)) {
		err = c.explain(err, s)
	}
	return answer, err
}

func (c call) judge(ctx context.Context, repo *git.Repo, s scope) (protocol.Answer, error) {
	switch {
	case c.Subcommand == "push":
		return c.judgePush(ctx, repo, s)
	case c.Subcommand == "commit" || c.Subcommand == "am" || c.continues():
		return c.judgeIndex(ctx, repo, s)
	}
	return c.judgePicks(ctx, repo, s)
}

// hook names the git hook that checks c, or returns "" if git runs none that could.
func (c call) hook() string {
	switch c.Subcommand {
	case "commit", "merge":
		return "pre-commit"
	case "push":
		return "pre-push"
	}
	return ""
}

func (c call) scope(ctx context.Context, repo *git.Repo) (scope, error) {
	s := scope{gate: true, weakening: watchesWeakening(ctx, repo), stage: config.Commit}
	if c.Subcommand == "push" {
		s.stage = config.Push
	}
	if c.hook() == "" || c.hasUnknown || mayHideHooks(c.Git) {
		return s, nil
	}
	status, err := managers.Inspect(ctx, repo, c.hook())
	s.gate = !status.Runs() || len(status.Only) > 0
	return s, err
}

// unforeseeable is the error for a script whose outcome only running it would tell. It says what to do instead.
type unforeseeable string

func (u unforeseeable) Error() string { return string(u) }

// explain says why the outcome had to be known.
func (c call) explain(err error, s scope) error {
	switch {
	case c.hook() == "":
		return fmt.Errorf("no git hook checks what git %s commits, and %w", c.Subcommand, err)
	case !s.gate:
		return fmt.Errorf("a commit is checked for weakening before the command runs, and %w", err)
	case c.Subcommand == "push":
		return fmt.Errorf("no git hook checks pushes here, and %w; or ask the user to run `gatepost install`", err)
	}
	return fmt.Errorf("no git hook checks commits here, and %w; or ask the user to run `gatepost install`", err)
}

// validate returns an error if the call's options or its repository cannot be told from the script.
func (c call) validate() error {
	switch {
	case c.hasUnknown && c.hook() == "pre-commit":
		return errors.New("an argument of git commit comes from a variable or a command, and could be --no-verify: write it out, or put it after `--`")
	case !shell.Known(c.Dir):
		return fmt.Errorf("the folder of this %s depends on a variable, a command or a condition: write out its path", c.Subcommand)
	case c.Relocated:
		return fmt.Errorf("this %s names its own git folder, working tree or index: use `git -C FOLDER` instead", c.Subcommand)
	}
	return nil
}

func mayCreateRepository(c shell.Command) bool {
	g := c.Git()
	if g != nil {
		return slices.Contains([]string{"init", "clone", "worktree", "submodule"}, g.Subcommand)
	}
	return !c.OnlyReads() && len(c.Args) > 0
}

// firstEarlier returns the first git call before c that has one of the subcommands.
func (c call) firstEarlier(subcommands ...string) (found shell.Command, ok bool) {
	for _, earlier := range c.earlier {
		g := earlier.Git()
		if g != nil && slices.Contains(subcommands, g.Subcommand) {
			return earlier, true
		}
	}
	return shell.Command{}, false
}
