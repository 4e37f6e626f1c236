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
	return in.locked(ctx, func() error {
		p, err := survey(ctx, in.Repo)
		if err != nil {
			return err
		}
		if err := in.create(config.FileName, configIn(in.Repo.Root), p.config()); err != nil {
			return err
		}
		if workflow {
			if err := in.create(workflowPath, workflowIn(in.Repo.Root), p.workflow()); err != nil {
				return err
			}
		}
		targets.Git = true
		if err := in.install(ctx, targets); err != nil {
			return err
		}
		for _, agent := range []Agent{Claude, Codex} {
			if done, _ := agent.installed(in.Repo.Root); agent.inUse(in.Repo.Root) && !done && !slices.Contains(targets.Agents, agent) {
				in.Say(fmt.Sprintf("note: `gatepost install %s` keeps %s from bypassing the hooks", agent.Flag, agent.Name))
			}
		}
		return nil
	})
}

// create writes a new file, unless its name is taken or the file named existing does its job.
func (in *Installer) create(name, existing, content string) error {
	if existing != "" {
		in.Say(existing + ": already there")
		return nil
	}
	if exists(in.path(name)) {
		in.Warn(name + " is there, but does not run Gatepost; it was left alone")
		return nil
	}
	return in.add(in.path(name), 0o644, func(string) (string, error) { return content, nil })
}

// configIn returns the name of the config at root, or "".
func configIn(root string) string {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if name := strings.ToLower(entry.Name()); name == config.FileName || name == ".gatepost.yaml" {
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
		if extension := filepath.Ext(entry.Name()); extension != ".yml" && extension != ".yaml" {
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
