package finding

import (
	"slices"
	"sort"
	"strings"

	"github.com/gatepost/gatepost/internal/text/code"
	"github.com/gatepost/gatepost/internal/text/secret"
)

// Secrets knows where the secrets of some findings are and, as far as it can tell, what they say.
type Secrets struct {
	text secret.Set
	// spans holds the secret lines of each file, in order and without overlap.
	spans map[string][]span
	// inLine remembers which lines hold one, since thousands of findings may share a line.
	inLine map[sourceLine]bool
}

type span struct{ first, last int }

type sourceLine struct {
	file string
	line int
}

// maxLine stands for the end of any file.
const maxLine = 1 << 30

// FindSecrets learns from the findings that are marked Secret. lines holds the text of their files.
// Where it lacks one, the messages about a secret's lines are taken to quote it.
func FindSecrets(lines map[string][]string, lists ...[]Finding) *Secrets {
	s := &Secrets{spans: map[string][]span{}, inLine: map[sourceLine]bool{}}
	var marked []*Finding
	for _, findings := range lists {
		for i := range findings {
			if findings[i].Secret {
				marked = append(marked, &findings[i])
			}
		}
	}
	if len(marked) == 0 {
		return s
	}
	read := map[sourceLine]bool{}
	var cursor code.Cursor
	for _, f := range marked {
		at := spanOf(f)
		s.spans[f.File] = append(s.spans[f.File], at)
		for line := max(at.first, 1); line <= min(at.last, len(lines[f.File])); line++ {
			text := lines[f.File][line-1]
			if line == f.Line {
				offset, _ := cursor.Offset(text, f.Column)
				s.text.LearnAt(text, offset)
			}
			if !read[sourceLine{f.File, line}] {
				read[sourceLine{f.File, line}] = true
				s.text.LearnKeys(text)
			}
		}
	}
	for file, spans := range s.spans {
		s.spans[file] = merged(spans)
	}
	for _, findings := range lists {
		for i := range findings {
			f := &findings[i]
			if f.Line > len(lines[f.File]) || f.Line == 0 {
				s.learnFromMessage(f)
			}
		}
	}
	return s
}

// spanOf takes a secret without a line to be anywhere in its file.
func spanOf(f *Finding) span {
	if f.Line == 0 && f.Secret {
		return span{0, maxLine}
	}
	return span{f.Line, max(f.Line, f.EndLine)}
}

func merged(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return a.first - b.first })
	kept := spans[:1]
	for _, next := range spans[1:] {
		last := &kept[len(kept)-1]
		if next.first <= last.last {
			last.last = max(last.last, next.last)
		} else {
			kept = append(kept, next)
		}
	}
	return kept
}

func (s *Secrets) learnFromMessage(f *Finding) {
	if !s.covers(f) {
		return
	}
	message := f.Title + "\n" + f.Body + "\n" + strings.Join(f.Evidence, "\n")
	for _, harmless := range []string{f.File, f.Rule} {
		if harmless != "" {
			message = strings.ReplaceAll(message, harmless, " ")
		}
	}
	if f.Secret {
		s.text.LearnKeys(message)
	} else {
		s.text.LearnQuoted(message)
	}
}

// covers reports whether a finding shares a line with a secret.
func (s *Secrets) covers(f *Finding) bool {
	if f.File == "" {
		return f.Secret
	}
	spans, own := s.spans[f.File], spanOf(f)
	i := sort.Search(len(spans), func(i int) bool { return spans[i].last >= own.first })
	return i < len(spans) && spans[i].first <= own.last
}

// Redact returns a text with "[secret]" in the place of each secret.
func (s *Secrets) Redact(text string) string { return s.text.Redact(text) }

// Withhold takes the secrets out of all that a finding says. One whose lines hold a secret is marked
// Secret too, and loses its excerpt and its suggestion.
func (s *Secrets) Withhold(f *Finding) {
	if len(s.spans) == 0 {
		return
	}
	message := f.Title + f.Body
	for _, field := range []*string{&f.Title, &f.Body, &f.Diagram, &f.Reason, &f.Hint} {
		*field = s.Redact(*field)
	}
	f.Evidence = s.redactEach(f.Evidence)
	f.AlsoApplies = s.redactEach(f.AlsoApplies)
	if s.Redact(f.URL) != f.URL {
		f.URL = ""
	}
	if f.Suggestion != nil && s.Redact(*f.Suggestion) != *f.Suggestion {
		f.withholdSuggestion()
	}
	if s.covers(f) || s.isInExcerpt(f) {
		f.Secret = true
		f.Excerpt = ""
		f.withholdSuggestion()
	}
	if f.Secret || message != f.Title+f.Body {
		f.Hashes.Words = ""
	}
}

func (s *Secrets) isInExcerpt(f *Finding) bool {
	at := sourceLine{f.File, f.Line}
	holds, known := s.inLine[at]
	if !known && f.Excerpt != "" {
		holds = s.Redact(f.Excerpt) != f.Excerpt
		s.inLine[at] = holds
	}
	return holds
}

// redactEach leaves the list itself, which may be a check's, as it is.
func (s *Secrets) redactEach(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = s.Redact(text)
	}
	return texts
}

// withholdSuggestion drops a suggestion along with the hint, which may quote it.
func (f *Finding) withholdSuggestion() {
	if f.Suggestion != nil {
		f.Suggestion = nil
		f.Hint = ""
	}
}
