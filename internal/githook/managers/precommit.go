package managers

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/gatepost/gatepost/internal/text"
)

// preCommitConfigName is the name of the pre-commit framework's config.
const preCommitConfigName = ".pre-commit-config.yaml"

type preCommitConfig struct {
	DefaultStages []string `yaml:"default_stages"`
	Repos         []struct {
		Repo  string          `yaml:"repo"`
		Hooks []preCommitHook `yaml:"hooks"`
	} `yaml:"repos"`
}

type preCommitHook struct {
	ID        string   `yaml:"id"`
	Entry     string   `yaml:"entry"`
	Args      []string `yaml:"args"`
	Stages    []string `yaml:"stages"`
	AlwaysRun *bool    `yaml:"always_run"`
}

// published describes a hook of our .pre-commit-hooks.yaml: its stages and the checks it runs.
func published(id string) (stages, only []string) {
	switch id {
	case "gatepost":
		return []string{"pre-commit", "pre-merge-commit"}, nil
	case "gatepost-push":
		return []string{"pre-push"}, nil
	case "gatepost-move":
		return []string{"commit-msg"}, []string{"move"}
	case "gatepost-bans", "gatepost-typecheck", "gatepost-cycles":
		return []string{"pre-commit", "pre-merge-commit"}, []string{strings.TrimPrefix(id, "gatepost-")}
	}
	return nil, nil
}

func (s site) preCommit() Status {
	if python := s.assigned("INSTALL_PYTHON="); !s.finds(python) && !s.finds("pre-commit") {
		return problem("the hook cannot find pre-commit, so it fails", "install pre-commit, then run `pre-commit install`")
	}
	// pre-commit moves the hook that it finds aside, and goes on running it.
	if legacy, err := os.ReadFile(s.path + ".legacy"); err == nil && IsExecutable(s.path+".legacy") {
		if status := s.shell(s.shown(s.path)+".legacy", string(legacy), false); status.Runs() {
			return status
		}
	}
	name := cmp.Or(s.assigned("--config="), preCommitConfigName)
	var config preCommitConfig
	data, err := os.ReadFile(filepath.Join(s.root, name))
	if err == nil {
		err = yaml.Unmarshal(text.Decode(data), &config)
	}
	if err != nil {
		return problem("pre-commit cannot read "+name, "pre-commit validate-config "+name)
	}
	var found []Status
	for _, repo := range config.Repos {
		for _, hook := range repo.Hooks {
			if status, ok := s.preCommitHook(hook, repo.Repo == "local", config.DefaultStages); ok {
				found = append(found, status)
			}
		}
	}
	return combine(found, name+" at stage "+s.hook)
}

// preCommitHook judges one entry. ok is false if it is not Gatepost at this stage.
func (s site) preCommitHook(hook preCommitHook, local bool, defaultStages []string) (status Status, ok bool) {
	stages, only := published(hook.ID)
	switch {
	case local && strings.Contains(hook.Entry, "gatepost"):
		stages, status = defaultStages, s.shell("the entry of "+hook.ID, hook.Entry+" "+strings.Join(hook.Args, " "), false)
	case local || stages == nil:
		return Status{}, false
	default:
		status.Only = append(only, checkNames(hook.Args)...)
	}
	if hook.Stages != nil {
		stages = hook.Stages
	}
	// Older configs say "commit" and "push".
	if stages != nil && !slices.Contains(stages, s.hook) && !slices.Contains(stages, strings.TrimPrefix(s.hook, "pre-")) {
		return Status{}, false
	}
	switch {
	case slices.Contains(strings.Fields(strings.ReplaceAll(os.Getenv("SKIP"), ",", " ")), hook.ID):
		status = problem("SKIP names "+hook.ID, "unset SKIP")
	case hook.AlwaysRun == nil && local, hook.AlwaysRun != nil && !*hook.AlwaysRun:
		status = problem("pre-commit skips "+hook.ID+" when no staged file matches, as for a deletion", "add `always_run: true` to it")
	}
	return status, true
}

// assigned returns the word that follows prefix in the script that pre-commit wrote.
func (s site) assigned(prefix string) string {
	_, rest, _ := strings.Cut(s.script, prefix)
	if quoted, ok := strings.CutPrefix(rest, "'"); ok {
		value, _, _ := strings.Cut(quoted, "'")
		return value
	}
	return rest[:max(strings.IndexAny(rest, " \n)"), 0)]
}
