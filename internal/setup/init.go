package setup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/config"
)

// Init writes a config and, if asked, a workflow that suit the repository, unless it has them,
// and installs the git hooks and the other targets.
func (in *Installer) Init(ctx context.Context, targets Targets, workflow bool) error {
	targets.Git = true
	return in.locked(ctx, func() error {
		if err := in.createFiles(ctx, workflow); err != nil {
			return err
		}
		if err := in.install(ctx, targets); err != nil {
			return err
		}
		in.suggestAgents(targets.Agents)
		return nil
	})
}

func (in *Installer) createFiles(ctx context.Context, workflow bool) error {
	p, err := readLayout(ctx, in.Repo)
	if err != nil {
		return err
	}
	if err := in.create(config.FileName, configIn(in.Repo.Root), p.config()); err != nil {
		return err
	}
	in.noteMissingLinters(p.linters)
	if !workflow {
		return nil
	}
	return in.create(workflowPath, workflowIn(in.Repo.Root), p.workflow())
}

// suggestAgents names the agents that the repository uses, but that have no Gatepost hooks.
func (in *Installer) suggestAgents(chosen []Agent) {
	for _, agent := range allAgents {
		if slices.Contains(chosen, agent) || !agent.inUse(in.Repo.Root) {
			continue
		}
		installed, _ := agent.installed(in.Repo.Root)
		if !installed {
			in.Say(fmt.Sprintf("note: `gatepost install %s` keeps %s from bypassing the hooks", agent.Flag, agent.Name))
		}
	}
}

// create writes a new file, unless its name is taken. existing names a file that already does its job, or is "".
func (in *Installer) create(name, existing, content string) error {
	if existing != "" {
		in.Say(existing + ": already there")
		return nil
	}
	if exists(in.path(name)) {
		in.Warn(name + " is there, but does not run Gatepost; it was left alone")
		return nil
	}
	return in.addTo(in.path(name), 0o644, func(string) (string, error) { return content, nil })
}

// configIn returns the name of the config at root, or "".
func configIn(root string) string {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if config.IsFileName(entry.Name()) {
			return entry.Name()
		}
	}
	return ""
}

// workflowIn returns the path of a workflow that runs Gatepost, or "".
func workflowIn(root string) string {
	const dir = ".github/workflows/"
	entries, _ := os.ReadDir(filepath.Join(root, dir))
	for _, entry := range entries {
		extension := filepath.Ext(entry.Name())
		if extension != ".yml" && extension != ".yaml" {
			continue
		}
		data, _ := os.ReadFile(filepath.Join(root, dir, entry.Name()))
		if slices.ContainsFunc(text.Lines(text.Decode(data)), startsGatepost) {
			return dir + entry.Name()
		}
	}
	return ""
}

func startsGatepost(line string) bool {
	line, _, _ = strings.Cut(strings.ToLower(line), "#")
	return strings.Contains(line, "/gatepost@") || strings.Contains(line, "gatepost check")
}
