// Package workflow keeps a checkpoint for each feature, which says where its work stands.
package workflow

import (
	"encoding/json"
	"fmt"
	"os"
	"path"

	"github.com/gatepost/gatepost/internal/agent/home"
	"github.com/gatepost/gatepost/internal/text"
)

const checkpointsDir = "state/workflow-checkpoints"

// Standing is what memory needs of a checkpoint.
type Standing struct {
	Feature string
	// Summary says in a few lines where the work stands.
	Summary string
	// Checkpoint is the whole file.
	Checkpoint json.RawMessage
}

// OnBranch returns the latest checkpoint of a branch, or the zero Standing. It names the files
// that it had to skip.
func OnBranch(h home.Home, branch string) (standing Standing, damaged []string) {
	files, _ := os.ReadDir(h.Path(checkpointsDir))
	latest := ""
	for _, file := range files {
		if path.Ext(file.Name()) != ".json" {
			continue
		}
		name := checkpointsDir + "/" + file.Name()
		data, _ := os.ReadFile(h.Path(name))
		data = text.Decode(data)
		var c struct {
			Feature      string `json:"feature"`
			Branch       string `json:"branch"`
			Lane         string `json:"lane"`
			Stage        int    `json:"current_stage"`
			LastActivity string `json:"last_activity_at"`
		}
		if err := json.Unmarshal(data, &c); err != nil {
			damaged = append(damaged, h.Display(name))
			continue
		}
		if c.Branch == branch && c.LastActivity >= latest {
			latest = c.LastActivity
			summary := fmt.Sprintf("%s is at stage %d, on the %s lane.", c.Feature, c.Stage, c.Lane)
			standing = Standing{Feature: c.Feature, Summary: summary, Checkpoint: data}
		}
	}
	return standing, damaged
}
