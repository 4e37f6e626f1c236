package pullrequest

import (
	"fmt"
	"slices"
	"strings"
)

// sectionOverhead is room for a section's heading and for the line that counts what is left out.
const sectionOverhead = 250

// section is a list in the summary.
type section struct {
	title, intro string
	// folded hides the items until a reader asks for them.
	folded bool
	items  []string
	size   int
	// unlisted counts further items whose text is not known.
	unlisted int
}

func (s *section) add(item string) {
	s.items = append(s.items, item)
	s.size += len(item) + 1
}

// layOut renders the sections that are not empty within budget bytes. Short ones are shown whole
// and long ones share the rest equally, so that 2,000 findings do not crowd out one decision.
func layOut(sections []*section, budget int) string {
	sections = slices.DeleteFunc(sections, func(s *section) bool { return len(s.items)+s.unlisted == 0 })
	budget -= len(sections) * sectionOverhead
	rendered := map[*section]string{}
	shortestFirst := slices.SortedStableFunc(slices.Values(sections), func(a, b *section) int { return a.size - b.size })
	for i, s := range shortestFirst {
		text, used := s.render(budget / (len(sections) - i))
		rendered[s] = text
		budget -= used
	}
	var out strings.Builder
	for _, s := range sections {
		out.WriteString(rendered[s])
	}
	return out.String()
}

func (s *section) render(share int) (text string, used int) {
	var body strings.Builder
	if s.intro != "" {
		body.WriteString("\n" + s.intro + "\n")
	}
	shown := 0
	for _, item := range s.items {
		if used+len(item)+1 <= share {
			body.WriteString("\n" + item)
			shown++
			used += len(item) + 1
		} else if len(item) < share {
			break
		}
	}
	total := len(s.items) + s.unlisted
	if shown < total {
		fmt.Fprintf(&body, "\n\n… and %d more, left out for length.", total-shown)
	}
	title := fmt.Sprintf("%s (%d)", s.title, total)
	if s.folded {
		return fold(title, body.String()), used
	}
	return "\n\n#### " + title + "\n" + body.String(), used
}

// fold hides Markdown, which starts with a line break, behind a title.
func fold(title, body string) string {
	return "\n\n<details><summary>" + title + "</summary>\n" + body + "\n\n</details>"
}
