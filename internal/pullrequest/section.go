package pullrequest

import (
	"fmt"
	"slices"
	"strings"
)

// sectionOverhead is room for a section's heading and for the line that counts what is left out.
const sectionOverhead = 200

// section is a list in the summary.
type section struct {
	title, intro string
	items        []string
	size         int
	// unlisted counts further items whose text is not known.
	unlisted int
}

func (s *section) add(item string) {
	s.items, s.size = append(s.items, item), s.size+len(item)+1
}

// layOut renders the sections that are not empty within budget bytes. Short ones are shown whole
// and long ones share the rest equally, so that 2,000 findings do not crowd out one decision.
func layOut(sections []*section, budget int) string {
	sections = slices.DeleteFunc(sections, func(s *section) bool { return len(s.items)+s.unlisted == 0 })
	budget -= len(sections) * sectionOverhead
	rendered := map[*section]string{}
	for i, s := range slices.SortedStableFunc(slices.Values(sections), func(a, b *section) int { return a.size - b.size }) {
		var used int
		rendered[s], used = s.render(budget / (len(sections) - i))
		budget -= used
	}
	var out strings.Builder
	for _, s := range sections {
		out.WriteString(rendered[s])
	}
	return out.String()
}

func (s *section) render(share int) (text string, used int) {
	var out strings.Builder
	total := len(s.items) + s.unlisted
	fmt.Fprintf(&out, "\n\n#### %s (%d)\n", s.title, total)
	if s.intro != "" {
		out.WriteString("\n" + s.intro + "\n")
	}
	shown := 0
	for _, item := range s.items {
		if used+len(item)+1 <= share {
			out.WriteString("\n" + item)
			shown, used = shown+1, used+len(item)+1
		} else if len(item) < share {
			break
		}
	}
	if shown < total {
		fmt.Fprintf(&out, "\n\n… and %d more, left out for length.", total-shown)
	}
	return out.String(), used
}
