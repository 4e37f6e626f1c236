package bans

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// maxSuggestion is the longest line, in bytes, worth offering a replacement for.
const maxSuggestion = 2000

// rule is a ban ready to run.
type rule struct {
	config.Ban
	// advice is the body of a preset's findings.
	advice string
	// secret is whether the matched text must not be shown.
	secret bool
	// skip is a file that the rule does not apply to.
	skip string
	// literals holds strings, one of which is on every line that the rule can match. Nil is unknown.
	literals []string
	// find is nil for a rule that bans paths.
	find func(source) []hit
}

// source is a file and those of its lines that a rule may match.
type source struct {
	path       string
	content    []byte
	candidates []line
}

// line is a line's number and its extent in the file, without the line ending.
type line struct{ number, start, end int }

// hit is one match.
type hit struct {
	line, endLine, column int
	subject               string
	suggestion            *string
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
	for _, preset := range presets {
		isReplaced := slices.ContainsFunc(cfg.Bans, func(ban config.Ban) bool { return ban.ID == preset.ID })
		if slices.Contains(cfg.Presets, preset.ID) && !isReplaced {
			rules = append(rules, preset)
		}
	}
	return rules, nil
}

func compileBan(ban config.Ban, configPath string) (rule, error) {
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
		find:     findPattern(re, ban),
	}, nil
}

func findPattern(re *regexp.Regexp, ban config.Ban) func(source) []hit {
	replace := re.ReplaceAllString
	if ban.Text != "" || re.NumSubexp() == 0 {
		replace = re.ReplaceAllLiteralString
	}
	return func(s source) []hit {
		var hits []hit
		for _, l := range s.candidates {
			match := re.FindIndex(s.content[l.start:l.end])
			if match == nil {
				continue
			}
			h := s.hitAt(l, match[0])
			if ban.Replace != nil && len(h.subject) <= maxSuggestion && utf8.ValidString(h.subject) {
				h.suggestion = new(replace(h.subject, *ban.Replace))
			}
			hits = append(hits, h)
		}
		return hits
	}
}

func (r *rule) covers(path string) bool {
	if path == r.skip {
		return false
	}
	included := len(r.Paths) == 0 || glob.Any(r.Paths, path)
	return included && !glob.Any(r.Exclude, path)
}

func (r *rule) bansPaths() bool { return r.find == nil }

func (r *rule) finding(path string, h hit) finding.Finding {
	f := finding.Finding{
		Rule: r.ID, Severity: r.Severity, Title: r.Message, Body: r.advice,
		File: path, Line: h.line, EndLine: h.endLine, Column: h.column,
		Subject: h.subject, Suggestion: h.suggestion, Secret: r.secret,
		Unwaivable: finding.Unwaivable(r.Waivable != nil && !*r.Waivable),
	}
	switch {
	case r.bansPaths():
		f.Title = cmp.Or(f.Title, "This path is banned")
		f.Hint = "take it out of the commit with `git rm --cached`"
	case f.Title == "":
		f.Title = "Banned: " + cmp.Or(r.Text, r.Pattern)
	}
	// A line of white space would otherwise have no subject at all.
	f.Subject = cmp.Or(f.Subject, " ")
	return f
}
