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

// sections splits a file at its headings, and leaves out code blocks.
func sections(lines []string) []section {
	all := []section{{line: 1}}
	inCode := false
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(trimmed, "```"):
			inCode = !inCode
		case inCode:
		case strings.HasPrefix(trimmed, "##"):
			all = append(all, section{line: i + 1, heading: strings.TrimSpace(strings.TrimLeft(trimmed, "#"))})
		default:
			last := &all[len(all)-1]
			last.body = append(last.body, trimmed)
		}
	}
	return all
}

// learning reads a section's heading and fields. A field's value may go on over several lines.
func (s section) learning() Learning {
	var l Learning
	l.ID, l.Summary = splitHeading(s.heading)
	fields := map[string]*string{"scope": &l.Scope, "rule": &l.Rule, "why": &l.Why, "origin": &l.Origin}
	var current *string
	for _, line := range s.body {
		label, value := splitField(line)
		endsField := line == "" || strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "# ")
		switch {
		case fields[label] != nil:
			current = fields[label]
			*current = value
		case endsField:
			current = nil
		case current != nil:
			*current = strings.TrimSpace(*current + " " + line)
		}
	}
	return l
}

// splitHeading reads "ID — summary". People type the dash in several ways; the first one ends the id.
func splitHeading(heading string) (id, summary string) {
	id, summary = heading, heading
	for _, dash := range []string{"—", " – ", " -- ", " - ", ": "} {
		before, after, found := strings.Cut(heading, dash)
		if found && len(before) < len(id) {
			id = before
			summary = strings.TrimSpace(after)
		}
	}
	return strings.Join(strings.Fields(id), " "), summary
}

// splitField reads "- Label: value". The label comes back in lower case, or empty for other lines.
func splitField(line string) (label, value string) {
	label, value, found := strings.Cut(line, ":")
	if !found {
		return "", ""
	}
	if strings.Count(label, "**") == 1 { // **Scope:** value
		value = strings.TrimPrefix(value, "**")
	}
	label = strings.Trim(label, "-+*_ \t\u00a0")
	return strings.ToLower(label), strings.TrimSpace(value)
}
