package workflow

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/home"
)

// Standing is what memory needs of a checkpoint.
type Standing struct {
	Feature string
	// Summary says in a few lines where the work stands.
	Summary string
	// Checkpoint is the whole file.
	Checkpoint json.RawMessage
}

// OnBranch returns the latest checkpoint of a branch, or the zero Standing. It names the files
// that it had to skip. It starts no process.
func OnBranch(h home.Home, branch string) (standing Standing, damaged []string) {
	all, skipped := loadAll(h)
	for _, d := range skipped {
		damaged = append(damaged, d.file)
	}
	own := onBranch(all, branch)
	if len(own) == 0 {
		return Standing{}, damaged
	}
	c := own[0]
	return Standing{Feature: c.Feature, Summary: strings.Join(statusOf(h, c).Lines(), "\n"), Checkpoint: c.file}, damaged
}

func onBranch(all []*Checkpoint, branch string) []*Checkpoint {
	return slices.DeleteFunc(slices.Clone(all), func(c *Checkpoint) bool { return c.Branch != cmp.Or(branch, detached) })
}
