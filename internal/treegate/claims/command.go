package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

// CheckCommand is `gatepost claims check`.
type CheckCommand struct {
	// Dir is any folder of the working tree, or "" for the current one.
	Dir   string
	Roots []string
	// Since is nil if commits do not count.
	Since  *string
	Format string
}

// Run prints the report, and returns the exit code as an error.
func (c CheckCommand) Run(ctx context.Context, streams terminal.Streams) error {
	report, err := c.check(ctx)
	if err != nil {
		return err
	}
	if c.Format == "json" {
		err = terminal.WriteJSON(streams.Out, report)
	} else {
		c.print(streams, report)
	}
	if err != nil || report.Violation == nil {
		return err
	}
	return terminal.Exit(1)
}

func (c CheckCommand) check(ctx context.Context) (*Report, error) {
	since := ""
	if c.Since != nil {
		since = *c.Since
		if since == "" {
			// An unset variable in a script must not leave the commits unchecked.
			return nil, errors.New("--since is empty: name a revision")
		}
	}
	repo, err := git.Open(ctx, c.Dir)
	if err != nil {
		if c.Dir != "" {
			err = fmt.Errorf("%w\nif %s is meant as a root, give it a --roots of its own", err, c.Dir)
		}
		return nil, err
	}
	defer repo.Close()
	return Check(ctx, repo, c.Roots, since)
}

func (c CheckCommand) print(streams terminal.Streams, report *Report) {
	if report.Violation == nil {
		streams.Printf("claims: %s changed, none outside the roots\n", text.Count(len(report.InClaim), "file"))
		return
	}
	for _, file := range report.OutOfClaim {
		streams.Warnf("out-of-claim %s\n", text.Printable(file))
	}
	streams.Warnf("claims: %s\n", text.Printable(report.Violation.Error))
	if report.Violation.Hint != "" {
		streams.Warnf("hint: %s\n", text.Printable(report.Violation.Hint))
	}
	if slices.ContainsFunc(c.Roots, looksLikeList) {
		streams.Warnf("hint: a comma does not separate roots: repeat --roots\n")
	}
}

// looksLikeList reports whether a root has a comma, but no braces that would give it a meaning.
func looksLikeList(root string) bool {
	return strings.Contains(root, ",") && !strings.Contains(root, "{")
}

// TriggersCommand is `gatepost claims triggers`.
type TriggersCommand struct {
	// Globs, if there are any, take the place of the change.
	Globs []string
	// Uncommitted takes all that is staged, unstaged or untracked in place of the change.
	Uncommitted bool
	Format      string
}

// Run prints the triggers among the sensitive globs of a change's config.
func (c TriggersCommand) Run(ctx context.Context, streams terminal.Streams, changed *change.Change) error {
	cfg, err := config.Load(ctx, changed)
	if err != nil {
		return err
	}
	triggers, err := c.find(ctx, changed, cfg.Sensitive)
	if err != nil {
		return err
	}
	if len(cfg.Sensitive) == 0 {
		streams.Warnf("claims: %s lists no sensitive globs\n", config.FileName)
	}
	if c.Format == "json" {
		return terminal.WriteJSON(streams.Out, map[string][]Trigger{"triggers": triggers})
	}
	for _, trigger := range triggers {
		streams.Printf("%s\n", text.Printable(trigger.Glob))
	}
	return nil
}

func (c TriggersCommand) find(ctx context.Context, changed *change.Change, sensitive []string) ([]Trigger, error) {
	switch {
	case len(c.Globs) > 0:
		return GlobTriggers(changed.Root, sensitive, c.Globs)
	case c.Uncommitted:
		return DirtyTriggers(ctx, git.From(changed.Git), sensitive)
	}
	return ChangeTriggers(sensitive, changed), nil
}
