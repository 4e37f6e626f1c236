package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/internal/toolrun/catalog"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check/linters"
	"github.com/gatepost/gatepost/pkg/config"
)

type lintersCmd struct {
	Format string `enum:"text,json" default:"text" help:"Output format: ${enum}."`
}

// linterList is what the command prints.
type linterList struct {
	Version int `json:"version"`
	// On is whether the linters run without being named.
	On      bool        `json:"on"`
	Linters []linterRow `json:"linters"`
}

type linterRow struct {
	Name     string `json:"name"`
	Language string `json:"language"`
	Install  string `json:"install"`
	// Unused says why a linter that the project shows does not run.
	Unused string      `json:"unused,omitempty"`
	Found  []linterUse `json:"found"`
}

type linterUse struct {
	Dir     string `json:"dir"`
	Reason  string `json:"reason"`
	Program string `json:"program"`
	Files   int    `json:"files"`
}

func (l *lintersCmd) Run(ctx context.Context, streams terminal.Streams) error {
	list, err := listLinters(ctx)
	if err != nil {
		return err
	}
	if l.Format == "json" {
		return terminal.WriteJSON(streams.Out, list)
	}
	return list.write(streams.Out)
}

func listLinters(ctx context.Context) (*linterList, error) {
	c, err := change.Open(ctx, change.Spec{Comparison: change.Worktree})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	cfg, err := config.Load(ctx, c)
	if err == nil {
		err = linters.Validate(cfg)
	}
	if err != nil {
		return nil, err
	}
	finder, err := catalog.NewFinder(ctx, c.Head, c.Root, cfg)
	if err == nil {
		err = finder.Unreadable
	}
	if err != nil {
		return nil, err
	}
	uses, err := finder.Survey(ctx)
	list := &linterList{Version: 1, On: cfg.TurnsOn(linters.Check.Name)}
	for _, l := range catalog.All() {
		row := linterRow{Name: l.Name, Language: l.Language, Install: l.Install, Found: []linterUse{}}
		for _, use := range uses {
			if use.Linter == l {
				row.Found = append(row.Found, linterUse{use.Dir, use.Reason, fromRoot(c.Root, use.Program), len(use.Files)})
			}
		}
		if len(row.Found) == 0 && finder.Shows(l) {
			row.Unused = whyUnused(cfg, l.Name)
		}
		list.Linters = append(list.Linters, row)
	}
	return list, err
}

func fromRoot(root, program string) string {
	return filepath.ToSlash(strings.TrimPrefix(program, root+string(filepath.Separator)))
}

func whyUnused(cfg *config.Config, name string) string {
	isTool := slices.ContainsFunc(cfg.Tools, func(tool config.Tool) bool { return strings.EqualFold(tool.Name, name) })
	switch {
	case isTool:
		return "an entry of `tools` takes its place"
	case cfg.TuningOf(name).Off:
		return "it is off in the config"
	case catalog.TurnOf(cfg, name) == catalog.Never:
		return "the config names other linters"
	}
	return "no file is for it"
}

func (list *linterList) write(out io.Writer) error {
	var found, others strings.Builder
	for _, row := range list.Linters {
		for _, use := range row.Found {
			program := use.Program
			if program == "" {
				program = "not installed: " + row.Install
			}
			place := text.Count(use.Files, "file") + " in " + text.Printable(use.Dir)
			fmt.Fprintf(&found, "  %s\t%s\tby %s\t%s\n", row.Name, place, text.Printable(use.Reason), text.Printable(program))
		}
		switch {
		case row.Unused != "":
			fmt.Fprintf(&found, "  %s\tnot run: %s\n", row.Name, row.Unused)
		case len(row.Found) == 0:
			fmt.Fprintf(&others, "  %s\t%s\n", row.Name, row.Language)
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if found.Len() == 0 {
		fmt.Fprint(table, "No linter is configured here.\n")
	} else {
		fmt.Fprint(table, "Found here:\n", found.String())
	}
	if !list.On {
		fmt.Fprintf(table, "\nLinters are not on: add `linters: auto` to %s.\n", config.FileName)
	}
	fmt.Fprint(table, "\nAlso known:\n", others.String())
	return table.Flush()
}
