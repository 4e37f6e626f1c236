package workflow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/gatepost/gatepost/internal/agent/home"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/text"
)

const (
	checkpointsDir = "state/workflow-checkpoints"
	archiveDir     = checkpointsDir + "/_archived"
	// detached is the branch of a checkpoint that was made on none.
	detached = "(no branch)"
	// listed is the most names that a message gives.
	listed = 5
)

func fileOf(feature string) string { return checkpointsDir + "/" + feature + ".json" }

// checkName keeps a feature's name fit for a file and for a command line.
func checkName(feature string) error {
	const maxLength = 100
	isPlain := filepath.IsLocal(feature) && !strings.ContainsAny(feature, `/\:`) && !strings.ContainsFunc(feature, unicode.IsControl)
	if !isPlain || strings.ContainsAny(feature[:1], ".- ") || len(feature) > maxLength {
		return fmt.Errorf("the feature is %q: want a short plain name, such as user-login", feature)
	}
	return nil
}

// load reads a feature's checkpoint. The error for one that is not there wraps fs.ErrNotExist.
func load(h home.Home, feature string) (*Checkpoint, error) {
	data, err := os.ReadFile(h.Path(fileOf(feature)))
	if err != nil {
		return nil, fmt.Errorf("read the checkpoint of %s: %w", feature, err)
	}
	c, err := parseCheckpoint(feature, data)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", h.Display(fileOf(feature)), err)
	}
	return c, nil
}

// damage is a checkpoint that cannot be read.
type damage struct {
	file string
	err  error
}

// loadAll returns the checkpoints in progress, the latest first, and those that it had to skip.
func loadAll(h home.Home) (all []*Checkpoint, damaged []damage) {
	files, err := os.ReadDir(h.Path(checkpointsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []damage{{h.Display(checkpointsDir), err}}
	}
	for _, file := range files {
		feature, isJSON := strings.CutSuffix(file.Name(), ".json")
		if !isJSON || checkName(feature) != nil {
			continue
		}
		c, err := load(h, feature)
		if err == nil {
			all = append(all, c)
		} else if !errors.Is(err, fs.ErrNotExist) {
			damaged = append(damaged, damage{h.Display(fileOf(feature)), err})
		}
	}
	slices.SortStableFunc(all, func(a, b *Checkpoint) int { return strings.Compare(b.LastActivity, a.LastActivity) })
	return all, damaged
}

// locked does work while no other process changes a checkpoint.
func locked(ctx context.Context, h home.Home, work func() error) error {
	unlock, err := h.Lock(ctx, "workflow")
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

func save(h home.Home, c *Checkpoint, edits ...edit) error {
	if err := c.apply(edits...); err != nil {
		return fmt.Errorf("edit %s: %w", h.Display(fileOf(c.Feature)), err)
	}
	if err := h.Ignore(checkpointsDir); err != nil {
		return err
	}
	return store.WriteFile(h.Path(fileOf(c.Feature)), c.file, 0o644)
}

// update calls work under the lock, with a feature's checkpoint as it is then.
func update(ctx context.Context, h home.Home, feature string, work func(*Checkpoint) error) error {
	return locked(ctx, h, func() error {
		c, err := load(h, feature)
		if errors.Is(err, fs.ErrNotExist) {
			return refuse("someone else has finished or abandoned %s meanwhile", feature)
		}
		if err != nil {
			return err
		}
		return work(c)
	})
}

// archive moves a checkpoint to a name with the present second, or the next one that is free, and returns that name.
func archive(h home.Home, feature string) (string, error) {
	if err := os.MkdirAll(h.Path(archiveDir), 0o777); err != nil {
		return "", err
	}
	for at := time.Now().UTC(); ; at = at.Add(time.Second) {
		file := archiveDir + "/" + feature + at.Format("-20060102T150405Z") + ".json"
		if _, err := os.Lstat(h.Path(file)); err != nil {
			return h.Display(file), os.Rename(h.Path(fileOf(feature)), h.Path(file))
		}
	}
}

func namesOf(checkpoints []*Checkpoint) string {
	var names []string
	for _, c := range checkpoints {
		names = append(names, c.Feature)
	}
	return text.List(names, listed)
}
