// Package bans finds forbidden lines, code and paths: the config's own rules, and the presets.
//
// Each ban compiles to a rule with literals, one of which is on any line that it can match. One
// pass over a file finds the lines that hold any rule's literal, and only those lines meet the
// rule's pattern, so many rules cost little more than one. Likewise only the files that hold the
// literal of a ban by syntax go to ast-grep. The changed files are scanned in the head and, if that
// finds anything, in the base too, so that old findings can be subtracted.
package bans

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun/astgrep"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
)

// Check is the bans check. It starts a program only for the bans that SyntaxRules lists.
var Check = check.Check{
	Name: "bans", Summary: "Stop banned lines and paths.", KeepsSeverities: true,
	Run: func(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
		return run(ctx, pass, func() (astgrep.Program, error) { return astgrep.Find(pass.Change.Root) })
	},
}

// WithoutSyntax is Check for a job that must start no program. It leaves out the bans by syntax. If
// one of them covers a changed file, it fails with refusal, which is nil if another job runs them.
func WithoutSyntax(refusal error) check.Check {
	c := Check
	c.SnapshotOnly = true
	c.Run = func(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
		return run(ctx, pass, func() (astgrep.Program, error) { return astgrep.Program{}, refusal })
	}
	return c
}

// maxListed is how many files a message names.
const maxListed = 10

func run(ctx context.Context, pass *check.Pass, findAstGrep func() (astgrep.Program, error)) (check.Outcome, error) {
	rules, err := compile(pass.Config)
	if err != nil {
		return check.Outcome{}, err
	}
	out := check.Outcome{Partial: len(pass.Paths) > 0, Rules: []string{}}
	for _, r := range rules {
		out.Rules = append(out.Rules, r.ID)
	}
	headFiles, baseFiles := filesToScan(pass)
	if len(rules) == 0 || len(headFiles) == 0 {
		out.Skipped = "no file to scan"
		return out, nil
	}

	s := scanner{rules: rules}
	var syntaxErr error
	if s.needsAstGrep(headFiles) {
		s.astGrep, syntaxErr = findAstGrep()
	}
	if s.astGrep == (astgrep.Program{}) {
		s.rules = slices.DeleteFunc(rules, func(r rule) bool { return r.Syntax != "" })
	}
	s.prefilter = newPrefilter(s.rules)

	head, err := s.scan(ctx, pass.Change.Head, headFiles)
	if err != nil {
		return out, err
	}
	byLine := len(head.findings)
	syntaxErr = errors.Join(syntaxErr, s.searchSyntax(ctx, head.toParse, &head))
	if len(head.findings) > 0 {
		base, err := s.scan(ctx, pass.Change.Base, baseFiles)
		if err == nil && len(head.findings) > byLine {
			err = s.searchSyntax(ctx, base.toParse, &base)
		}
		if err != nil {
			return check.Outcome{}, err
		}
		out.Base = base.findings
	}
	out.Head = head.findings
	for i, f := range out.Head {
		if f.Suggestion != nil {
			out.Head[i].Hint = hintToReplace(pass, *f.Suggestion)
		}
	}
	notes, unread := s.describeUnread(pass, head)
	out.Notes = append(head.notes, notes...)
	return out, errors.Join(syntaxErr, unread)
}

func hintToReplace(pass *check.Pass, suggestion string) string {
	switch {
	case suggestion == "":
		return "delete it, or " + pass.FixHint()
	case strings.Contains(suggestion, "\n"):
		return pass.FixHint()
	}
	return "write " + text.Clip(strings.TrimSpace(suggestion), 120) + ", or " + pass.FixHint()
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

func (s scanner) needsAstGrep(files []change.Entry) bool {
	return slices.ContainsFunc(s.rules, func(r rule) bool {
		return r.Syntax != "" && slices.ContainsFunc(files, func(f change.Entry) bool { return f.Mode.IsFile() && r.covers(f.Path) })
	})
}

// describeUnread names the files that a scan left out: in an error where the user would take them for
// checked, and otherwise in a note.
func (s scanner) describeUnread(pass *check.Pass, head scanned) (notes []string, err error) {
	if len(head.undecided) > 0 {
		notes = append(notes, "bans with `in` left out these files, whose language is not known: "+text.List(head.undecided, maxListed))
	}
	if len(head.tooLarge)+len(head.notText) == 0 {
		return notes, nil
	}
	unchanged := s.unchangedFiles(pass)
	var tooLarge, source, other []string
	for _, file := range head.tooLarge {
		if !unchanged[file] {
			tooLarge = append(tooLarge, file)
		}
	}
	for _, file := range head.notText {
		switch {
		case unchanged[file]:
		case project.LanguageOf(file) != "":
			source = append(source, file)
		default:
			other = append(other, file)
		}
	}
	if len(other) > 0 {
		notes = append(notes, "bans took these files for binary: "+text.List(other, maxListed))
	}
	if len(tooLarge) > 0 {
		err = fmt.Errorf("too large to scan (the limit is %d MiB): %s: list it under `exclude` to let it through",
			change.MaxFileSize>>20, text.List(tooLarge, maxListed))
	}
	if len(source) > 0 {
		err = errors.Join(err, fmt.Errorf("full of NULs, like UTF-16 without a byte order mark: %s: save it as UTF-8, or list it under `exclude`",
			text.List(source, maxListed)))
	}
	return notes, err
}

// unchangedFiles holds the files that only moved or changed their mode, and came under no new rule.
// Nothing in them can be new, so they need not be read.
func (s scanner) unchangedFiles(pass *check.Pass) map[string]bool {
	tuning := pass.Config.TuningOf("bans")
	unchanged := map[string]bool{}
	for _, f := range pass.Change.Files {
		newlyCovers := func(r rule) bool { return !r.bansPaths() && r.covers(f.New.Path) && !r.covers(f.Old.Path) }
		wasScanned := !pass.Config.Excludes(f.Old.Path) && tuning.Covers(f.Old.Path)
		sameLanguage := project.LanguageOf(f.Old.Path) == project.LanguageOf(f.New.Path)
		unchanged[f.New.Path] = f.New.ID == f.Old.ID && wasScanned && sameLanguage && !slices.ContainsFunc(s.rules, newlyCovers)
	}
	return unchanged
}
