package auditor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/review"
	"github.com/gatepost/gatepost/internal/review/fence"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
)

const presetDir = ".harness/scripts/auditor-prompts"

const (
	reviewTask = "Give a risk_score from 0 to 10: from 6 the verdict is CONCERNS at best, and from 9 it is FAIL. " +
		"A blocking item of the category universal-core or strong makes it FAIL too. Only a person can waive."
	diagnosticTask = "Give at least one hypothesis, with its evidence and the next step that would test it."
)

// prompt goes from what changes least to what changes most, so that providers can cache its start.
func (g *gate) prompt(ctx context.Context, schema []byte) (string, error) {
	preset, err := readPreset(g.getenv("AUDITOR_GATE_PRESET"))
	if err != nil {
		return "", err
	}
	target, err := g.fencedTarget(ctx)
	if err != nil {
		return "", err
	}
	task := reviewTask
	if g.diagnostic {
		task = diagnosticTask
	}
	return fmt.Sprintf("%s%s\n\n%sChange no file. %s Answer with one JSON document and nothing else. It follows this schema:\n\n%s\n",
		preset, g.focus, target+g.workflow.Brief, task, schema), nil
}

func readPreset(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("AUDITOR_GATE_PRESET is %q: want the name of a file in %s", name, presetDir)
	}
	preset, err := fence.ReadFile(filepath.Join(presetDir, name+".md"))
	if err != nil {
		return "", fmt.Errorf("read the preset: %w", err)
	}
	return strings.TrimSpace(preset) + "\n\n", nil
}

// fencedTarget reads the target into g.content, and returns what the auditor is shown of it.
func (g *gate) fencedTarget(ctx context.Context) (string, error) {
	revision, err := parseMode(g.getenv("AUDITOR_GATE_TARGET_MODE"))
	if err != nil || g.target == "" {
		return "", err
	}
	g.content, err = fence.ReadFile(g.target)
	if err != nil {
		return "", fmt.Errorf("read the target: %w", err)
	}
	kind := fence.FileExcerpt
	shown := g.content
	if g.diagnostic {
		kind = fence.Log
	}
	if revision != "" {
		diff, err := diffAgainst(ctx, revision, g.target, g.content)
		if err != nil {
			return "", fmt.Errorf("AUDITOR_GATE_TARGET_MODE: %w", err)
		}
		if diff != "" {
			kind = fence.Diff
			shown = diff
		}
	}
	source := cmp.Or(g.getenv("AUDITOR_GATE_TARGET_LABEL"), g.target)
	return fence.Notice + "\n\n" + fence.Wrap(kind, source, shown) + "\n", nil
}

// parseMode returns the revision to compare the target with, or "" for the whole target.
func parseMode(mode string) (revision string, err error) {
	name, revision, hasRevision := strings.Cut(strings.TrimSpace(mode), ":")
	name = strings.ToLower(name)
	switch {
	case !hasRevision && (name == "" || name == "full"):
		return "", nil
	case !hasRevision && name == "diff":
		return "HEAD", nil
	case name == "diff-against" && revision != "":
		return revision, nil
	}
	return "", fmt.Errorf("AUDITOR_GATE_TARGET_MODE is %q: want full, diff or diff-against:REV", mode)
}

// diffAgainst compares a file's content with a revision. It is empty if there is no earlier
// version to compare with.
func diffAgainst(ctx context.Context, revision, target, content string) (string, error) {
	c, err := change.Open(ctx, change.Spec{Comparison: change.Commits, Base: revision, Head: revision, ExactBase: true})
	noHistory := errors.Is(err, git.ErrNoRepository) || errors.Is(err, git.ErrUnknownRevision)
	if revision == "HEAD" && noHistory {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer c.Close()
	path, _ := git.RepositoryPath(c.Root, target) // empty outside the repository
	if path == "" {
		return "", nil
	}
	old, err := c.Base.ReadFile(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return review.Diff(text.Lines(text.Decode(old)), text.Lines([]byte(content))), err
}
