package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/review"
	"github.com/gatepost/gatepost/internal/review/learnings"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

type findingsCmd struct {
	List    findingsListCmd    `cmd:"" default:"withargs" help:"List the open findings."`
	Dismiss findingsDismissCmd `cmd:"" help:"Set a finding aside, and perhaps teach reviewers a rule."`
	Reopen  findingsReopenCmd  `cmd:"" help:"Make a dismissed or resolved finding count again."`
}

type findingsListCmd struct {
	targetFlags
	Paths  []string `placeholder:"GLOB" sep:"none" xor:"which" help:"Only the open findings in this area, as a block for a prompt. May be repeated."`
	All    bool     `xor:"which" help:"Resolved and dismissed ones too."`
	Format string   `enum:"text,json" default:"text" help:"Output format: ${enum}."`
}

func (c *findingsListCmd) Run(ctx context.Context, streams terminal.Streams) error {
	for _, pattern := range c.Paths {
		if err := glob.Validate(pattern); err != nil {
			return fmt.Errorf("--paths: %w", err)
		}
	}
	folder, err := c.folder(ctx)
	if err != nil {
		return err
	}
	state, err := folder.State()
	if err != nil {
		return err
	}
	if state.IsEmpty() {
		streams.Warnf("note: %s has not been reviewed; --target names another\n", text.Printable(folder.Target))
	}
	findings := state.Findings(c.All, c.Paths)
	switch {
	case c.Format == "json":
		return terminal.WriteJSON(streams.Out, findings)
	case len(c.Paths) > 0:
		streams.Printf("%s", review.Block(strings.Join(c.Paths, ", "), findings))
	case len(findings) == 0:
		streams.Printf("No open findings.\n")
	default:
		for _, f := range findings {
			streams.Printf("%s\n", review.Summary(&f))
		}
	}
	return nil
}

type findingsDismissCmd struct {
	targetFlags
	Fingerprint string  `arg:"" help:"The finding's fingerprint, or a unique start of it."`
	Why         string  `required:"" placeholder:"REASON" help:"Why it is no defect."`
	Learn       *string `placeholder:"RULE" and:"learning" help:"A rule for later reviews, added to .gatepost/learnings.md."`
	Scope       string  `placeholder:"GLOB" and:"learning" help:"The files that the rule is for."`
}

func (c *findingsDismissCmd) Run(ctx context.Context, streams terminal.Streams) error {
	dismissal := review.Dismissal{Why: strings.TrimSpace(c.Why), Scope: c.Scope}
	if c.Learn != nil {
		dismissal.Learn = strings.TrimSpace(*c.Learn)
		if dismissal.Learn == "" {
			return errors.New("--learn needs a rule")
		}
	}
	repo, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	defer repo.Close()
	dismissal.By, err = review.UserName(ctx, repo)
	if err != nil {
		return err
	}
	folder, err := review.Locate(ctx, repo, c.Target, c.Out)
	if err != nil {
		return err
	}
	f, err := folder.Dismiss(ctx, c.Fingerprint, dismissal)
	if err != nil {
		return err
	}
	streams.Printf("dismissed: %s\n", review.Headline(&f))
	if c.Learn != nil {
		streams.Printf("the rule is in %s: commit it to share it\n", learnings.File)
	}
	return nil
}

type findingsReopenCmd struct {
	targetFlags
	Fingerprint string `arg:"" help:"The finding's fingerprint, or a unique start of it."`
}

func (c *findingsReopenCmd) Run(ctx context.Context, streams terminal.Streams) error {
	folder, err := c.folder(ctx)
	if err != nil {
		return err
	}
	f, err := folder.Reopen(ctx, c.Fingerprint)
	if err != nil {
		return err
	}
	streams.Printf("%s: %s\n", f.Status, review.Headline(&f))
	return nil
}
