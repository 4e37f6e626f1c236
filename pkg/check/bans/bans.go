// Package bans finds forbidden lines and paths: the config's own rules, and the presets.
package bans

import (
	"context"
	"fmt"
	"slices"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Check is the bans check.
var Check = check.Check{Name: "bans", Summary: "Stop banned lines and paths.", Run: run, SnapshotOnly: true}

func run(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
	rules, err := compile(pass.Config)
	if err != nil {
		return check.Outcome{}, err
	}
	out := check.Outcome{Partial: len(pass.Paths) > 0, Rules: []string{}}
	for _, r := range rules {
		out.Rules = append(out.Rules, r.ID)
	}
	var head, base []change.Entry
	for _, f := range pass.Change.Files {
		if f.New.Path != "" && pass.Selects(f.New.Path) {
			head = append(head, f.New)
		}
		// Files outside Paths stay in the base: a line may have moved from one.
		if f.Old.Path != "" && !pass.Config.Excludes(f.Old.Path) {
			base = append(base, f.Old)
		}
	}
	if len(rules) == 0 || len(head) == 0 {
		out.Skipped = "no file to scan"
		return out, nil
	}

	s := scanner{rules, newPrefilter(rules)}
	var tooLarge []string
	if out.Head, tooLarge, err = s.scan(ctx, pass.Change.Head, head); err != nil {
		return out, err
	}
	if len(out.Head) > 0 {
		if out.Base, _, err = s.scan(ctx, pass.Change.Base, base); err != nil {
			return check.Outcome{}, err
		}
	}
	if len(tooLarge) > 0 {
		return out, fmt.Errorf("too large to scan (the limit is %d MiB): %s: list it under `exclude` to let it through",
			change.MaxFileSize>>20, text.List(tooLarge, 10))
	}
	return out, nil
}

type scanner struct {
	rules     []rule
	prefilter *prefilter
}

// scan returns the findings in some files, and the text files that were too large to read.
func (s scanner) scan(ctx context.Context, snapshot *change.Snapshot, entries []change.Entry) ([]finding.Finding, []string, error) {
	var findings []finding.Finding
	var files []change.Entry
	for _, entry := range entries {
		for i := range s.rules {
			if r := &s.rules[i]; r.find == nil && r.covers(entry.Path) {
				findings = append(findings, r.finding(entry.Path, hit{subject: "path"}))
			}
		}
		if entry.Mode.IsFile() && slices.ContainsFunc(s.rules, func(r rule) bool { return r.find != nil && r.covers(entry.Path) }) {
			files = append(files, entry)
		}
	}

	perFile, truncated := make([][]finding.Finding, len(files)), make([]bool, len(files))
	err := snapshot.Read(ctx, files, func(i int, c change.Content) error {
		switch content := text.Decode(c.Data); {
		case text.IsBinary(content):
		case c.Truncated():
			truncated[i] = true
		default:
			perFile[i] = s.scanFile(files[i].Path, content)
		}
		return nil
	})
	var tooLarge []string
	for i, file := range files {
		if findings = append(findings, perFile[i]...); truncated[i] {
			tooLarge = append(tooLarge, file.Path)
		}
	}
	return findings, tooLarge, err
}

func (s scanner) scanFile(path string, content []byte) []finding.Finding {
	var findings []finding.Finding
	for _, c := range s.prefilter.candidates(content) {
		if r := &s.rules[c.rule]; r.covers(path) {
			for _, h := range r.find(source{path, content, c.lines}) {
				findings = append(findings, r.finding(path, h))
			}
		}
	}
	return findings
}
