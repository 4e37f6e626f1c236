package bans

import (
	"context"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/lexer"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/toolrun/astgrep"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

type scanner struct {
	rules     []rule
	prefilter *prefilter
	// astGrep is set if a rule by syntax covers a changed file.
	astGrep astgrep.Program
}

// scanned is what a scan of some files came to.
type scanned struct {
	findings []finding.Finding
	notes    []string
	// tooLarge and notText were not read. In undecided a ban with `in` matched, but the language is unknown.
	tooLarge, notText, undecided []string
	// toParse are the files that a rule by syntax may match.
	toParse []astgrep.File
}

func (s *scanned) add(more scanned) {
	s.findings = append(s.findings, more.findings...)
	s.tooLarge = append(s.tooLarge, more.tooLarge...)
	s.notText = append(s.notText, more.notText...)
	s.undecided = append(s.undecided, more.undecided...)
	s.toParse = append(s.toParse, more.toParse...)
}

// scan matches paths and lines. What is left in toParse is for searchSyntax.
func (s scanner) scan(ctx context.Context, snapshot *change.Snapshot, entries []change.Entry) (scanned, error) {
	var all scanned
	var files []change.Entry
	for _, entry := range entries {
		all.findings = append(all.findings, s.scanPath(entry.Path)...)
		if entry.Mode.IsFile() && s.needsContent(entry.Path) {
			files = append(files, entry)
		}
	}
	// Files are read in parallel, so each has a slot of its own.
	perFile := make([]scanned, len(files))
	err := snapshot.Read(ctx, files, func(i int, c change.Content) error {
		perFile[i] = s.scanContent(files[i].Path, c)
		return nil
	})
	for _, one := range perFile {
		all.add(one)
	}
	return all, err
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

// scanContent passes over binary files. A source file is none for having a NUL in it.
func (s scanner) scanContent(path string, c change.Content) scanned {
	content := text.Decode(c.Data)
	binary := text.IsBinary(content)
	switch {
	case binary && lexer.For(path) == nil:
		return s.scanForSecrets(path, content)
	case binary && project.IsVideo(path, content):
		return scanned{}
	case binary && !text.IsMostlyText(content):
		return scanned{notText: []string{path}}
	case c.Truncated():
		return scanned{tooLarge: []string{path}}
	}
	return s.scanFile(path, content)
}

// scanForSecrets reads a file of no known language that is text but for a stray NUL. Only a secret is
// sure to be as wrong there as anywhere else.
func (s scanner) scanForSecrets(path string, content []byte) scanned {
	isEnv := glob.Match("**/{.env,.env.*,*.env}", path)
	isText := text.IsMostlyText(content)
	switch {
	case isEnv && !isText:
		return scanned{notText: []string{path}}
	case !isText || !isEnv && !utf8.Valid(content):
		return scanned{}
	}
	isOther := func(f finding.Finding) bool { return !f.Secret }
	return scanned{findings: slices.DeleteFunc(s.scanFile(path, content).findings, isOther)}
}

func (s scanner) scanFile(path string, content []byte) scanned {
	var out scanned
	var bySyntax []int
	spans := sync.OnceValue(func() []lexer.Span { return lexer.For(path).Spans(content) })
	for _, c := range s.prefilter.candidates(content) {
		r := &s.rules[c.rule]
		if !r.covers(path) {
			continue
		}
		if r.Syntax != "" {
			bySyntax = append(bySyntax, c.rule)
			continue
		}
		for _, h := range r.find(source{path, content, c.lines, spans}) {
			if h.undecided {
				out.undecided = []string{path}
			} else {
				out.findings = append(out.findings, r.finding(path, h))
			}
		}
	}
	if bySyntax != nil {
		out.toParse = []astgrep.File{{Path: path, Content: slices.Clone(content), Patterns: bySyntax}}
	}
	return out
}
