package githook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/proc/timing"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/report"
)

// Comparison is the flags that choose the base and the head.
type Comparison struct {
	Staged   bool    `xor:"comparison" help:"Compare HEAD with the index (the default)."`
	Worktree bool    `xor:"comparison" help:"Compare HEAD with the files on disk."`
	All      bool    `xor:"comparison" help:"Take every file on disk as new."`
	Base     *string `xor:"comparison" placeholder:"REV" help:"Compare the merge base of REV and the head with the head."`
	Head     string  `placeholder:"REV" help:"The head for --base (default: HEAD)."`
}

// Open computes the change that the flags choose. The caller must Close it.
func (c *Comparison) Open(ctx context.Context) (*change.Change, error) {
	var spec change.Spec
	switch {
	case c.Base != nil && *c.Base == "":
		// An unset variable in a script must not turn into a pass on an empty index.
		return nil, errors.New("--base is empty: name a revision")
	case c.Base != nil:
		spec = change.Spec{Comparison: change.Commits, Base: *c.Base, Head: c.Head}
	case c.Head != "":
		return nil, errors.New("--head needs --base")
	case c.Worktree:
		spec.Comparison = change.Worktree
	case c.All:
		spec.Comparison = change.All
	}
	ctx, end := timing.Begin(ctx, "finding the change")
	defer end()
	return change.Open(ctx, spec)
}

// Flags are common to `gatepost check` and the hook binaries.
type Flags struct {
	Comparison
	Format  string `enum:"${report_formats}" default:"text" help:"Output format: ${enum}."`
	Config  string `placeholder:"FILE" help:"Read this config in place of .gatepost.yml."`
	FailOn  string `placeholder:"SEVERITY" help:"Block from this severity: critical, major, minor, trivial or none."`
	NoCache bool   `help:"Bypass every cache."`
	Timings bool   `help:"Say on standard error where the time went."`

	// Quiet leaves out the text of a pass that has nothing more to say.
	Quiet bool `kong:"-"`
}

// Vars holds the variables that the tags of Flags name.
func Vars() kong.Vars {
	return kong.Vars{"report_formats": strings.Join(report.Formats(), ",")}
}

// ParserOptions gives Vars to the parser of a binary whose grammar embeds Flags.
func (*Flags) ParserOptions() []kong.Option { return []kong.Option{Vars()} }

// LoadConfig reads the config that the flags choose.
func (f *Flags) LoadConfig(ctx context.Context, c *change.Change) (*config.Config, error) {
	ctx, end := timing.Begin(ctx, "reading the config")
	defer end()
	cfg, err := readConfig(ctx, c, f.Config)
	if err != nil || f.FailOn == "" {
		return cfg, err
	}
	cfg.FailOn, err = finding.ParseSeverity(f.FailOn)
	if err != nil {
		return nil, fmt.Errorf("--fail-on: %w", err)
	}
	if cfg.Base != nil {
		cfg.Base.FailOn = cfg.FailOn
	}
	return cfg, nil
}

// readConfig reads a named config like the usual one: from the snapshot if it is there, else from disk.
func readConfig(ctx context.Context, c *change.Change, name string) (*config.Config, error) {
	if name == "" {
		return config.Load(ctx, c)
	}
	path, err := git.RepositoryPath(c.Root, name)
	inRepository := err == nil
	if inRepository {
		cfg, err := config.FromSnapshot(ctx, c.Head, path)
		if err != nil {
			return nil, err
		}
		if cfg.Path != "" {
			cfg.ReadBase(ctx, c)
			return cfg, nil
		}
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("read the config: %w", err)
	}
	return config.Parse(name, data)
}
