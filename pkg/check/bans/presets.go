package bans

import (
	"bytes"
	"regexp"

	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// presets are on by default, so each would rather miss an odd case than raise a false alarm.
var presets = []rule{
	{
		Ban:      config.Ban{ID: "conflict-markers", Message: "Unresolved merge conflict"},
		advice:   "Keep the side you want and remove the markers.",
		literals: []string{"<<<<<<< ", ">>>>>>> "},
		find:     findConflicts,
	},
	{
		Ban:      config.Ban{ID: "private-keys", Message: "Private key", Severity: finding.Critical},
		advice:   "Anyone who can read the history can use it. Remove it, and replace the key if it was pushed.",
		secret:   true,
		literals: []string{"PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"},
		find:     findPrivateKeys,
	},
	{
		Ban:      config.Ban{ID: "focused-tests", Message: "Focused test"},
		advice:   "The other tests are skipped while it is there.",
		literals: []string{".only", "fit", "fdescribe", "fcontext", "focus"},
		find: findInCode(map[*language]pattern{
			javaScript: lazy.Regexp(`^\s*((?:describe|it|test|context|suite|specify)(?:\.\w+)*\.only\s*[.(]|f(?:describe|it)\(\s*["'` + "`])"),
			ruby:       lazy.Regexp(`^\s*((?:RSpec\.)?f(?:describe|context|it)[ (]+["'].*\bdo\b|(?:RSpec\.)?(?:describe|context|it)\b.*, (?::focus|focus: true)\b.*\bdo\b)`),
			golang:     lazy.Regexp(`^\s*(?:var _ = )?((?:ginkgo\.)?F(?:Describe|Context|It|DescribeTable)\(\s*".*func\()`),
		}),
	},
	{
		Ban:      config.Ban{ID: "debuggers", Message: "Debugger left in the code"},
		advice:   "It stops the program when this line runs.",
		literals: []string{"debugger", "breakpoint(", ".set_trace(", "binding.pry", "binding.irb", "byebug"},
		find: findInCode(map[*language]pattern{
			javaScript: lazy.Regexp(`(?:^|[;{}]|\)|\belse\s)\s*(debugger)\s*(?:;|$)|(?:[;)>]\s*\{|;)\s*(debugger)\s*\}`),
			python:     lazy.Regexp(`(?:^|[;:])\s*(breakpoint\(\)|(?:i?pdb|pudb)\.set_trace\(\))\s*(?:;|$)`),
			ruby:       lazy.Regexp(`(?:^|;)\s*(binding\.(?:pry|irb)|byebug)\s*(?:;|$|if\s|unless\s)`),
		}),
	},
}

// pattern is compiled on first use: most commits never need it.
type pattern func() *regexp.Regexp

// findInCode matches a language's pattern outside comments and strings. The first group that
// matched is the place.
func findInCode(patterns map[*language]pattern) func(source) []hit {
	return func(s source) []hit {
		lang := languageOf(s.path)
		if patterns[lang] == nil {
			return nil
		}
		code := lang.blank(s.content)
		var hits []hit
		for _, l := range s.candidates {
			match := patterns[lang]().FindSubmatchIndex(code[l.start:l.end])
			for group := 2; group < len(match); group += 2 {
				if match[group] >= 0 {
					hits = append(hits, s.hitAt(l, match[group]))
					break
				}
			}
		}
		return hits
	}
}

// gitLabel is what git writes after a marker: a ref, a commit with its subject, or a stash's words.
var gitLabel = lazy.Regexp(`^(?:[\w./:@^~-]+|(?:parent of )?[0-9a-f]{7,64}(?:\.\.\.)? .*|Updated upstream|Stashed changes)$`)

// findConflicts reports a conflict once, at its opening marker, and a marker that was left behind
// alone. A row of equals signs proves nothing: it also underlines headings.
func findConflicts(s source) []hit {
	var hits []hit
	inConflict := false
	for i, l := range s.candidates {
		code := s.content[l.start:l.end]
		opens := bytes.HasPrefix(code, []byte("<<<<<<< "))
		closes := bytes.HasPrefix(code, []byte(">>>>>>> "))
		if !opens && !closes {
			continue
		}
		if closes && inConflict {
			inConflict = false
			continue
		}
		label := bytes.TrimSpace(code[len("<<<<<<< "):])
		if opens && s.hasDividerAfter(i) || gitLabel().Match(label) {
			hits = append(hits, s.hitAt(l, 0))
			inConflict = opens
		}
	}
	return hits
}

// hasDividerAfter reports whether a ======= line lies between a candidate and the next one.
func (s source) hasDividerAfter(i int) bool {
	if i+1 == len(s.candidates) {
		return false
	}
	between := s.content[s.candidates[i].end:s.candidates[i+1].start]
	return bytes.Contains(between, []byte("\n======="))
}

// privateKey wants key material after the header, which code that only parses keys does not have.
// Between the two it accepts armour headers and whatever quotes a string in source code.
var privateKey = lazy.Regexp(`^-----BEGIN (?:[A-Z0-9]+ )*PRIVATE KEY(?: BLOCK)?-----` +
	`(?:\\+[rn]|[\s"'` + "`" + `+,#*/\\]|[A-Z][\w-]+: [^\n\\]*)*([A-Za-z0-9+/]{48,})`)

// maxKeySize is well over the length of an 8192-bit key.
const maxKeySize = 16 << 10

func findPrivateKeys(s source) []hit {
	var hits []hit
	for _, l := range s.candidates {
		start, key := firstKeyOn(s.content, l)
		if key == nil {
			continue
		}
		h := s.hitAt(l, start-l.start)
		// The whole key is the subject, so that another key in its place is a new finding.
		h.subject = string(key)
		moreLines := bytes.Count(key, []byte{'\n'})
		if moreLines > 0 {
			h.endLine = l.number + moreLines
		}
		hits = append(hits, h)
	}
	return hits
}

// firstKeyOn returns the offset and the text of the first key that starts on a line, or a nil key.
func firstKeyOn(content []byte, l line) (start int, key []byte) {
	for start = l.start; ; start++ {
		skipped := bytes.Index(content[start:l.end], []byte("-----BEGIN "))
		if skipped < 0 {
			return 0, nil
		}
		start += skipped
		window := content[start:min(len(content), start+maxKeySize)]
		match := privateKey().FindSubmatch(window)
		if match != nil && !isPlaceholder(match[1]) {
			footer := bytes.Index(window, []byte("-----END "))
			return start, window[:max(len(match[0]), footer)]
		}
	}
}

// isPlaceholder recognises dummy key material, such as XXXX…, by how few characters it uses.
func isPlaceholder(material []byte) bool {
	distinct := map[byte]bool{}
	for _, b := range material {
		distinct[b] = true
	}
	return len(distinct) < 12
}
