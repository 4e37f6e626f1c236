package fix

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/bans"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// replaceBanned makes the suggestions of one ban's new findings. Bans take turns, since a
// suggestion is for whole lines, and two bans may match one line.
func replaceBanned(ban config.Ban) fixer {
	return fixer{check: bans.Check, edit: func(ctx context.Context, tuned *check.Pass, d *draft) error {
		cfg := *tuned.Config
		cfg.Bans = []config.Ban{ban}
		cfg.Presets = nil
		pass := *tuned
		pass.Config = &cfg
		found, err := suggestionsIn(ctx, pass)
		if err != nil {
			return err
		}
		before := map[string][]byte{}
		for file, findings := range found {
			content, err := pass.Change.Head.ReadFile(ctx, file)
			if err != nil {
				return err
			}
			replaced, err := d.suggested(ctx, content, findings)
			if err != nil {
				return err
			}
			if bytes.Equal(replaced, content) {
				continue
			}
			d.rewrite(file, d.mode(file), replaced, ban.ID)
			if d.pending[file] {
				before[file] = content
			}
		}
		if len(before) == 0 {
			return nil
		}
		// A replacement that the ban matches again would grow with every run.
		pass.Change, err = d.asChange(ctx)
		if err != nil {
			return err
		}
		again, err := suggestionsIn(ctx, pass)
		for file, content := range before {
			if len(again[file]) >= len(found[file]) {
				d.takeBack(file, content)
				d.result.leave(file, fmt.Sprintf("the ban %s matches its own `replace`", ban.ID))
			}
		}
		return err
	}}
}

// suggestionsIn lists, for each file and in order, the new findings that have a suggestion.
func suggestionsIn(ctx context.Context, pass check.Pass) (map[string][]finding.Finding, error) {
	result := check.Run(ctx, pass, []check.Check{bans.Check})
	found := map[string][]finding.Finding{}
	for _, f := range result.Findings {
		if f.Suggestion != nil && f.Line > 0 {
			found[f.File] = append(found[f.File], f)
		}
	}
	return found, failureOf(result)
}

// suggested returns a file's content with the suggestions of its findings made.
func (d *draft) suggested(ctx context.Context, content []byte, findings []finding.Finding) ([]byte, error) {
	file := findings[0].File
	if !utf8.Valid(content) {
		d.result.leave(file, "it is not UTF-8 text")
		return content, nil
	}
	body := bytes.TrimPrefix(content, []byte("\ufeff"))
	lines := linesOf(body)
	var pieces []piece
	next := 0
	for _, f := range findings {
		from, to := f.Line-1, max(f.Line, f.EndLine)
		if from < next || to > len(lines) {
			continue
		}
		old := []byte(strings.Join(lines[from:to], ""))
		replacement := endedLike(old, *f.Suggestion)
		allowed, err := d.allows(ctx, file, rewriting{old, replacement}, f.Rule)
		if err != nil {
			return nil, err
		}
		if allowed {
			pieces = append(pieces, piece{from, to, linesOf(replacement)})
			next = to
		}
	}
	mark := content[:len(content)-len(body)]
	return slices.Concat(mark, applyPieces(lines, pieces)), nil
}

// endedLike gives a suggestion the line endings of the lines that it replaces.
func endedLike(old []byte, suggestion string) []byte {
	if suggestion != "" && bytes.HasSuffix(old, []byte("\n")) {
		suggestion += "\n"
	}
	if usesCRLF(old) {
		return withCRLF([]byte(suggestion))
	}
	return []byte(suggestion)
}
