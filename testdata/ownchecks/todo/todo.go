// Package todo stops new TODO comments.
package todo

import (
	"context"
	"errors"
	"strings"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
)

var Check = check.Check{Name: "todo", Summary: "Stop new TODO comments.", Run: run, SnapshotOnly: true}

func run(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
	var before, after []string
	for _, file := range pass.Change.Files {
		if file.New.Mode.IsFile() && pass.Selects(file.New.Path) {
			before = append(before, file.Old.Path)
			after = append(after, file.New.Path)
		}
	}
	base, baseErr := scan(ctx, pass.Change.Base, before)
	head, headErr := scan(ctx, pass.Change.Head, after)
	return check.Outcome{Head: head, Base: base}, errors.Join(baseErr, headErr)
}

func scan(ctx context.Context, snapshot *change.Snapshot, paths []string) ([]finding.Finding, error) {
	files, err := snapshot.ReadLines(ctx, paths)
	var found []finding.Finding
	for _, path := range paths {
		for i, line := range files[path] {
			if strings.Contains(line, "TODO") {
				found = append(found, finding.Finding{Rule: "todo", File: path, Line: i + 1, Title: "Unfinished work", Subject: line})
			}
		}
	}
	return found, err
}
