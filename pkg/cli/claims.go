package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/internal/treegate/claims"
	"github.com/gatepost/gatepost/pkg/config"
)

type claimsCmd struct {
	Check    claimsCheckCmd    `cmd:"" help:"Check that every changed path lies inside the roots."`
	Triggers claimsTriggersCmd `cmd:"" help:"Print the sensitive globs that the change, or the given globs, overlap."`
}

type claimsCheckCmd struct {
	Dir    string   `arg:"" optional:"" help:"Any folder of the working tree (default: the current one)."`
	Roots  []string `required:"" sep:"none" placeholder:"GLOB" help:"Where changes may lie, from the top of the repository. Repeats."`
	Since  *string  `placeholder:"REV" help:"Count what was committed since this revision too."`
	Format string   `enum:"text,json" default:"text" help:"Output format: ${enum}."`
}

func (c *claimsCheckCmd) Run(ctx context.Context, streams terminal.Streams) error {
	since := ""
	if c.Since != nil {
		if since = *c.Since; since == "" {
			// An unset variable in a script must not leave the commits unchecked.
			return errors.New("--since is empty: name a revision")
		}
	}
	repo, err := git.Open(ctx, c.Dir)
	if err != nil && c.Dir != "" {
		return fmt.Errorf("%w\nif %s is meant as a root, give it a --roots of its own", err, c.Dir)
	} else if err != nil {
		return err
	}
	defer repo.Close()
	report, err := claims.Check(ctx, repo, c.Roots, since)
	if err != nil {
		return err
	}
	if c.Format == "json" {
		err = terminal.WriteJSON(streams.Out, report)
	} else {
		c.print(streams, report)
	}
	if err == nil && report.Violation != nil {
		return terminal.Exit(1)
	}
	return err
}

func (c *claimsCheckCmd) print(streams terminal.Streams, report *claims.Report) {
	if report.Violation == nil {
		streams.Printf("claims: %s changed, none outside the roots\n", text.Count(len(report.InClaim), "file"))
		return
	}
	for _, path := range report.OutOfClaim {
		streams.Warnf("out-of-claim %s\n", text.Printable(path))
	}
	streams.Warnf("claims: %s\n", text.Printable(report.Violation.Error))
	printHint(streams, report.Violation.Hint)
	if slices.ContainsFunc(c.Roots, func(root string) bool { return strings.Contains(root, ",") && !strings.Contains(root, "{") }) {
		printHint(streams, "a comma does not separate roots: repeat --roots")
	}
}

type claimsTriggersCmd struct {
	Globs []string `arg:"" optional:"" name:"glob" help:"Paths that are about to be changed (default: all that is staged, unstaged or untracked)."`
	githook.Comparison
	Format string `enum:"text,json" default:"text" help:"Output format: ${enum}."`
}

func (c *claimsTriggersCmd) Run(ctx context.Context, streams terminal.Streams) error {
	change, err := c.Open(ctx)
	if err != nil {
		return err
	}
	defer change.Close()
	cfg, err := config.Load(ctx, change)
	if err != nil {
		return err
	}
	var triggers []claims.Trigger
	switch {
	case len(c.Globs) > 0:
		triggers, err = claims.GlobTriggers(change.Root, cfg.Sensitive, c.Globs)
	case c.Comparison == githook.Comparison{}:
		triggers, err = claims.DirtyTriggers(ctx, git.From(change.Git), cfg.Sensitive)
	default:
		triggers = claims.ChangeTriggers(cfg.Sensitive, change)
	}
	if err != nil {
		return err
	}
	if len(cfg.Sensitive) == 0 {
		streams.Warnf("claims: %s lists no sensitive globs\n", config.FileName)
	}
	if c.Format == "json" {
		return terminal.WriteJSON(streams.Out, map[string][]claims.Trigger{"triggers": triggers})
	}
	for _, trigger := range triggers {
		streams.Printf("%s\n", text.Printable(trigger.Glob))
	}
	return nil
}
