package learnings

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// Parse reads a file of learnings. Prose, code blocks and headings without fields are passed
// over. An entry whose scope is missing or invalid is an error, since it would never apply.
func Parse(name string, data []byte) ([]Learning, error) {
	var entries []Learning
	// In Markdown a carriage return alone ends a line too.
	content := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text.Decode(data)))
	for _, s := range sections(strings.Split(content, "\n")) {
		l := s.learning()
		if l.Scope+l.Rule+l.Why+l.Origin == "" {
			continue
		}
		if l.ID == "" {
			return nil, fmt.Errorf(`%s:%d: a learning needs a heading: "## ID — rule in one line"`, name, s.line)
		}
		if err := l.Validate(); err != nil {
			return nil, fmt.Errorf("%s:%d: learning %s: %w", name, s.line, l.ID, err)
		}
		l.Rule = cmp.Or(l.Rule, l.Summary)
		entries = append(entries, l)
	}
	return entries, nil
}

// section is a heading and the lines below it.
type section struct {
	line    int
	heading string
	body    []string
}

func sections(lines []string) []section {
	all, inCode := []section{{line: 1}}, false
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		switch last := &all[len(all)-1]; {
		case strings.HasPrefix(trimmed, "```"):
			inCode = !inCode
		case inCode:
		case strings.HasPrefix(trimmed, "##"):
			all = append(all, section{line: i + 1, heading: strings.TrimSpace(strings.TrimLeft(trimmed, "#"))})
		default:
			last.body = append(last.body, trimmed)
		}
	}
	return all
}

func (s section) learning() Learning {
	l := Learning{ID: s.heading, Summary: s.heading}
	// People type the dash in several ways. The first one ends the id.
	for _, dash := range []string{"—", " – ", " -- ", " - ", ": "} {
		if id, summary, ok := strings.Cut(s.heading, dash); ok && len(id) < len(l.ID) {
			l.ID, l.Summary = id, strings.TrimSpace(summary)
		}
	}
	l.ID = strings.Join(strings.Fields(l.ID), " ")
	fields := map[string]*string{"scope": &l.Scope, "rule": &l.Rule, "why": &l.Why, "origin": &l.Origin}
	var current *string
	for _, line := range s.body {
		label, value, labelled := strings.Cut(line, ":")
		if field := fields[strings.ToLower(strings.Trim(label, "-+*_ \t\u00a0"))]; labelled && field != nil {
			if strings.Count(label, "**") == 1 { // **Scope:** value
				value = strings.TrimPrefix(value, "**")
			}
			current, *field = field, strings.TrimSpace(value)
		} else if line == "" || strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "# ") {
			current = nil
		} else if current != nil {
			*current = strings.TrimSpace(*current + " " + line)
		}
	}
	return l
}
