package lexer

import (
	"bytes"
	"strings"

	"github.com/gatepost/gatepost/internal/text/lazy"
)

// heredocStart wants a marker in capitals or quotes, which a shift's operand seldom is.
var heredocStart = lazy.Regexp(`^(?:[-~]?(?:([A-Z_][A-Z0-9_]*)\b|["'](\w+)["'])|-? (?:(EO[A-Z]+)\b|'(EO[A-Z]+)'))`)

// noteHeredoc is called just past a "<".
func (s *scanner) noteHeredoc() {
	start := s.at - 1
	if !s.has(start, s.heredoc) || start > 0 && s.content[start-1] == '<' {
		return
	}
	const longest = 64
	marker := start + len(s.heredoc)
	match := heredocStart().FindSubmatch(s.content[marker:min(len(s.content), marker+longest)])
	if match != nil {
		s.heredocs = append(s.heredocs, string(bytes.Join(match[1:], nil)))
		s.at = marker + len(match[0])
	}
}

// readHeredocs is called at the start of a line.
func (s *scanner) readHeredocs() {
	for _, marker := range s.heredocs {
		end := s.at
		for line := range bytes.Lines(s.content[s.at:]) {
			if string(bytes.Trim(line, " \t\r\n;,)")) == marker {
				s.add(String, s.at, end)
				s.at = end + len(line)
				break
			}
			end += len(line)
		}
		if end == len(s.content) {
			// It was a shift after all. Looking again at each would take quadratic time.
			plain := *s.Language
			plain.heredoc = ""
			s.Language = &plain
			break
		}
	}
	s.heredocs = nil
}

var markupOpener = lazy.Regexp(`(?i)<!--|<(script|style)(?:\s(?:[^>"']|"[^"]*"|'[^']*')*)?>`)

// markupSpans reads HTML and the components that look like it. Scripts and styles are read in their
// own languages. A template counts as code, since its attributes and braces hold some.
func markupSpans(content []byte) []Span {
	var spans []Span
	at := 0
	if bytes.HasPrefix(content, []byte("---")) { // Astro's script
		at = min(len(content), indexFrom(content, len("---"), "\n---")+1)
		spans = javaScript.scan(spans, content[:at], 0)
	}
	for {
		match := markupOpener().FindSubmatchIndex(content[at:])
		if match == nil {
			return spans
		}
		start := at + match[0]
		inside := at + match[1]
		if match[2] < 0 {
			at = min(len(content), indexFrom(content, inside, "-->")+len("-->"))
			spans = append(spans, Span{Comment, start, at})
			continue
		}
		tag := string(content[at+match[2] : at+match[3]])
		language := javaScript
		if strings.EqualFold(tag, "style") {
			language = css
		}
		at = inside
		if !bytes.HasSuffix(content[:inside], []byte("/>")) {
			at = indexFrom(content, inside, "</"+tag)
			spans = language.scan(spans, content[:at], inside)
		}
	}
}

// indexFrom returns the offset of the next closer, or the end of content.
func indexFrom(content []byte, from int, closer string) int {
	i := bytes.Index(content[from:], []byte(closer))
	if i < 0 {
		return len(content)
	}
	return from + i
}
