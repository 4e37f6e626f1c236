// Package bans finds forbidden lines and paths: the config's own rules, and the presets.
//
// Each ban compiles to a rule with literals, one of which is on any line that it can match. One
// pass over a file finds the lines that hold any rule's literal, and only those lines meet the
// rule's pattern, so many rules cost little more than one. The changed files are scanned in the
// head and, if that finds anything, in the base too, so that old findings can be subtracted.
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
var Check = check.Check{Name: "bans", Summary: "Stop banned lines and paths.", Run: run, SnapshotOnly: true, KeepsSeverities: true}

func run(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
	rules, err := compile(pass.Config)
	if err != nil {
		return check.Outcome{}, err
	}
	out := check.Outcome{Partial: len(pass.Paths) > 0, Rules: []string{}}
	for _, r := range rules {
		out.Rules = append(out.Rules, r.ID)
	}
	head, base := filesToScan(pass)
	if len(rules) == 0 || len(head) == 0 {
		out.Skipped = "no file to scan"
		return out, nil
	}

	s := scanner{rules, newPrefilter(rules)}
	var tooLarge []string
	out.Head, tooLarge, err = s.scan(ctx, pass.Change.Head, head)
	if err != nil {
		return out, err
	}
	if len(out.Head) > 0 {
		out.Base, _, err = s.scan(ctx, pass.Change.Base, base)
		if err != nil {
			return check.Outcome{}, err
		}
	}
	if len(tooLarge) > 0 {
		return out, fmt.Errorf("too large to scan (the limit is %d MiB): %s: list it under `exclude` to let it through",
			change.MaxFileSize>>20, text.List(tooLarge, 10))
	}
	return out, nil
}

func filesToScan(pass *check.Pass) (head, base []change.Entry) {
	for _, f := range pass.Change.Files {
		if f.New.Path != "" && pass.Selects(f.New.Path) {
			head = append(head, f.New)
		}
		// Files outside Paths stay in the base: a line may have moved from one.
		if f.Old.Path != "" && !pass.Config.Excludes(f.Old.Path) {
			base = append(base, f.Old)
		}
	}
	return head, base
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
		findings = append(findings, s.scanPath(entry.Path)...)
		if entry.Mode.IsFile() && s.needsContent(entry.Path) {
			files = append(files, entry)
		}
	}

	// Files are read in parallel, so each has a slot of its own.
	perFile := make([][]finding.Finding, len(files))
	truncated := make([]bool, len(files))
	err := snapshot.Read(ctx, files, func(i int, c change.Content) error {
		content := text.Decode(c.Data)
		switch {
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
		findings = append(findings, perFile[i]...)
		if truncated[i] {
			tooLarge = append(tooLarge, file.Path)
		}
	}
	return findings, tooLarge, err
}

// scanPath returns a finding for each rule that bans the path itself.
func (s scanner) scanPath(path string) []finding.Finding {
	var findings []finding.Finding
	for i := range s.rules {
		r := &s.rules[i]
		if r.bansPaths() && r.covers(path) {
			findings = append(findings, r.finding(path, hit{subject: "path"}))
		}
	}
	return findings
}

// needsContent reports whether any rule looks at a file's lines.
func (s scanner) needsContent(path string) bool {
	return slices.ContainsFunc(s.rules, func(r rule) bool { return !r.bansPaths() && r.covers(path) })
}

func (s scanner) scanFile(path string, content []byte) []finding.Finding {
	var findings []finding.Finding
	for _, c := range s.prefilter.candidates(content) {
		r := &s.rules[c.rule]
		if !r.covers(path) {
			continue
		}
		for _, h := range r.find(source{path, content, c.lines}) {
			findings = append(findings, r.finding(path, h))
		}
	}
	return findings
}
