// Package formatcmd is the command line of `gatepost format` and gatepost-format: it turns names
// into files, has package formatter rewrite them, and prints what happened.
package formatcmd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/internal/toolrun/formatter"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
)

// Command formats the files and folders named on a command line, and says what it did.
func Command(ctx context.Context, streams terminal.Streams, configFile string, names []string) error {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	defer repo.Close()
	files, folders, err := sortNames(repo.Root, names)
	if err != nil {
		return err
	}
	c, err := formatter.Open(ctx, "", slices.Concat(files, folders))
	if err != nil {
		return err
	}
	defer c.Close()
	cfg, err := (&githook.Flags{Config: configFile}).LoadConfig(ctx, c)
	if err != nil {
		return err
	}
	project := formatter.NewProject(c, cfg)
	if len(folders) > 0 {
		within := check.Pass{Config: cfg, Paths: folders}
		entries, err := c.Head.Files(ctx)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if within.Selects(entry.Path) && project.Protects(entry.Path) == "" && isOnDisk(c, entry) {
				files = append(files, entry.Path)
			}
		}
	}
	slices.Sort(files)
	return report(streams, project.Rewrite(ctx, slices.Compact(files)))
}

// isOnDisk is false for what a sparse checkout leaves out.
func isOnDisk(c *change.Change, entry change.Entry) bool {
	info, err := os.Lstat(filepath.Join(c.Root, entry.Path))
	return err == nil && info.Mode().IsRegular()
}

// sortNames turns names into paths from the root. One bad name stops all, before anything is written.
func sortNames(root string, names []string) (files, folders []string, err error) {
	for _, name := range names {
		path, err := git.RepositoryPath(root, name)
		if err != nil {
			return nil, nil, err
		}
		info, err := os.Lstat(filepath.Join(root, path))
		switch {
		case err != nil:
			return nil, nil, fmt.Errorf("%s: no such file", name)
		case info.IsDir():
			folders = append(folders, path)
		default:
			files = append(files, path)
		}
	}
	return files, folders, nil
}

func report(streams terminal.Streams, outcomes []formatter.Outcome) error {
	for _, o := range outcomes {
		if o.By != "" {
			streams.Printf("formatted %s [%s]\n", text.Printable(o.Path), text.Printable(o.By))
		} else if o.Left != "" {
			streams.Warnf("left %s as it is: %s\n", text.Printable(o.Path), text.Printable(o.Left))
		}
	}
	return formatter.Failures(outcomes)
}

// Main is the whole of gatepost-format.
func Main(c check.Check) {
	terminal.Main("gatepost-format", "Format the named files. Without any, report the newly unformatted ones.", &binary{check: c})
}

type binary struct {
	githook.Flags
	CheckOnly bool             `name:"check" help:"Report on the named files and write nothing."`
	Version   kong.VersionFlag `help:"Print the version."`
	Files     []string         `arg:"" optional:"" help:"Files or folders to format."`

	check check.Check
}

func (b *binary) Run(ctx context.Context, streams terminal.Streams) error {
	// A flag that only a check has a use for must never lead to a write.
	formatting := githook.Flags{Format: "text", Config: b.Config, NoCache: b.NoCache}
	hasCheckFlags := !reflect.DeepEqual(b.Flags, formatting)
	if len(b.Files) == 0 || b.CheckOnly || hasCheckFlags {
		return b.Check(ctx, streams, b.Files, githook.Only(b.check))
	}
	return Command(ctx, streams, b.Config, b.Files)
}
