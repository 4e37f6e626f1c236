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

func (h hookFile) preCommitStatus() Status {
	python := h.wordAfter("INSTALL_PYTHON=")
	if !h.canRun(python) && !h.canRun("pre-commit") {
		return problem("the hook cannot find pre-commit, so it fails", "install pre-commit, then run `pre-commit install`")
	}
	if status, ok := h.legacyStatus(); ok && status.Runs() {
		return status
	}
	name := cmp.Or(h.wordAfter("--config="), preCommitConfigName)
	config, err := readPreCommitConfig(filepath.Join(h.root, name))
	if err != nil {
		return problem("pre-commit cannot read "+name, "pre-commit validate-config "+name)
	}
	var found []Status
	for _, repo := range config.Repos {
		for _, entry := range repo.Hooks {
			if status, ok := h.preCommitEntryStatus(entry, repo.Repo == "local", config.DefaultStages); ok {
				found = append(found, status)
			}
		}
	}
	return combine(found, name+" at stage "+h.name)
}

// legacyStatus is the Status of the hook that pre-commit moved aside and still runs, if there is one.
func (h hookFile) legacyStatus() (status Status, ok bool) {
	path := h.path + ".legacy"
	script, err := os.ReadFile(path)
	if err != nil || !IsExecutable(path) {
		return Status{}, false
	}
	return h.scriptStatus(h.display(path), string(script), false), true
}

func readPreCommitConfig(path string) (preCommitConfig, error) {
	var config preCommitConfig
	data, err := os.ReadFile(path)
	if err != nil {
		return config, err
	}
	err = yaml.Unmarshal(text.Decode(data), &config)
	return config, err
}

// preCommitEntryStatus is the Status of one entry. ok is false if it is not Gatepost at this stage.
func (h hookFile) preCommitEntryStatus(entry preCommitHook, local bool, defaultStages []string) (status Status, ok bool) {
	stages, only := published(entry.ID)
	switch {
	case local && strings.Contains(entry.Entry, "gatepost"):
		stages = defaultStages
		status = h.scriptStatus("the entry of "+entry.ID, entry.Entry+" "+strings.Join(entry.Args, " "), false)
	case local || stages == nil:
		return Status{}, false
	default:
		status.Only = append(only, checkNames(entry.Args)...)
	}
	if entry.Stages != nil {
		stages = entry.Stages
	}
	if !h.isAmong(stages) {
		return Status{}, false
	}
	skipped := strings.Fields(strings.ReplaceAll(os.Getenv("SKIP"), ",", " "))
	switch {
	case slices.Contains(skipped, entry.ID):
		status = problem("SKIP names "+entry.ID, "unset SKIP")
	case !entry.alwaysRuns(local):
		status = problem("pre-commit skips "+entry.ID+" when no staged file matches, as for a deletion", "add `always_run: true` to it")
	}
	return status, true
}

// alwaysRuns is the entry's always_run. Our published hooks set it, and a local one lacks it by default.
func (entry preCommitHook) alwaysRuns(local bool) bool {
	if entry.AlwaysRun == nil {
		return !local
	}
	return *entry.AlwaysRun
}

// isAmong reports whether this hook is one of pre-commit's stages. Nil stands for all of them.
func (h hookFile) isAmong(stages []string) bool {
	oldName := strings.TrimPrefix(h.name, "pre-") // Older configs say "commit" and "push".
	return stages == nil || slices.Contains(stages, h.name) || slices.Contains(stages, oldName)
}

// wordAfter returns the shell word that follows prefix in the script that pre-commit wrote.
func (h hookFile) wordAfter(prefix string) string {
	_, rest, _ := strings.Cut(h.script, prefix)
	if quoted, ok := strings.CutPrefix(rest, "'"); ok {
		value, _, _ := strings.Cut(quoted, "'")
		return value
	}
	end := strings.IndexAny(rest, " \n)")
	if end < 0 {
		return ""
	}
	return rest[:end]
}
