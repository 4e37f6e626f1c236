package bans

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/project/lexer"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/toolrun/astgrep"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// maxSuggestion is the longest line, in bytes, worth offering a replacement for.
const maxSuggestion = 2000

// rule is a ban ready to run.
type rule struct {
	config.Ban
	// advice is the body of a preset's findings, and hint their next step.
	advice, hint string
	// secret is whether the matched text must not be shown.
	secret bool
	// skip is a file that the rule does not apply to.
	skip string
	// literals holds strings, one of which is on every line that the rule can match. Nil is unknown.
	literals []string
	// find is nil for a rule that bans paths or syntax.
	find func(source) []hit
}

// source is a file and those of its lines that a rule may match.
type source struct {
	path       string
	content    []byte
	candidates []line
	// spans may be called only for a file whose language the lexer knows.
	spans func() []lexer.Span
}

// line is a line's number and its extent in the file, without the line ending.
type line struct{ number, start, end int }

// hit is one match.
type hit struct {
	line, endLine, column int
	subject               string
	suggestion            *string
	// title, if set, says more than the rule's message.
	title string
	// undecided stands for matches that may or may not lie in the part of the file that the rule is for.
	undecided bool
}

// hitAt is a match that starts at a byte offset within a line.
func (s source) hitAt(l line, offset int) hit {
	code := s.content[l.start:l.end]
	return hit{line: l.number, column: utf8.RuneCount(code[:offset]) + 1, subject: string(code)}
}

// compile returns the config's bans, followed by its presets.
func compile(cfg *config.Config) ([]rule, error) {
	var rules []rule
	for _, ban := range cfg.Bans {
		r, err := compileBan(ban, cfg.Path)
		if err != nil {
			return nil, err
		}
		rules = append(rules, r)
	}
	for _, preset := range presets() {
		isReplaced := slices.ContainsFunc(cfg.Bans, func(ban config.Ban) bool { return ban.ID == preset.ID })
		if slices.Contains(cfg.Presets, preset.ID) && !isReplaced {
			rules = append(rules, preset)
		}
	}
	return rules, nil
}

func compileBan(ban config.Ban, configPath string) (rule, error) {
	if ban.Syntax != "" {
		return rule{Ban: ban, literals: syntaxLiterals(ban.Syntax)}, nil
	}
	pattern := cmp.Or(ban.Pattern, regexp.QuoteMeta(ban.Text))
	if pattern == "" {
		return rule{Ban: ban}, nil
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return rule{}, fmt.Errorf("ban %q: %w", ban.ID, err)
	}
	return rule{
		Ban:      ban,
		skip:     configPath, // The config has to spell out what it bans.
		literals: requiredLiterals(pattern),
		find:     newLinePattern(re, ban).find,
	}, nil
}

func (r *rule) covers(path string) bool {
	if path == r.skip || r.Syntax != "" && !astgrep.Reads(path) {
		return false
	}
	included := len(r.Paths) == 0 || glob.Any(r.Paths, path)
	return included && !glob.Any(r.Exclude, path)
}

func (r *rule) bansPaths() bool { return r.find == nil && r.Syntax == "" }

func (r *rule) finding(path string, h hit) finding.Finding {
	f := finding.Finding{
		Rule: r.ID, Severity: r.Severity, Title: cmp.Or(h.title, r.Message), Body: r.advice, Hint: r.hint,
		File: path, Line: h.line, EndLine: h.endLine, Column: h.column,
		Subject: h.subject, Suggestion: h.suggestion, Secret: r.secret,
		Unwaivable: finding.Unwaivable(r.Waivable != nil && !*r.Waivable),
	}
	switch {
	case r.bansPaths():
		f.Title = cmp.Or(f.Title, "This path is banned")
		f.Hint = "take it out of the commit with `git rm --cached " + git.Pathspec(path) + "`"
	case f.Title == "":
		f.Title = "Banned: " + cmp.Or(r.Text, r.Pattern, r.Syntax)
	}
	// A line of white space would otherwise have no subject at all.
	f.Subject = cmp.Or(f.Subject, " ")
	return f
}
