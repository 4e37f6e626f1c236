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
		why:      "Keep the side you want and remove the markers.",
		literals: []string{"<<<<<<< ", ">>>>>>> "},
		find:     findConflicts,
	},
	{
		Ban:      config.Ban{ID: "private-keys", Message: "Private key", Severity: finding.Critical},
		why:      "Anyone who can read the history can use it. Remove it, and replace the key if it was pushed.",
		secret:   true,
		literals: []string{"PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"},
		find:     findPrivateKeys,
	},
	{
		Ban:      config.Ban{ID: "focused-tests", Message: "Focused test"},
		why:      "The other tests are skipped while it is there.",
		literals: []string{".only", "fit", "fdescribe", "fcontext", "focus"},
		find: findInCode(map[*language]pattern{
			javaScript: lazy.Regexp(`^\s*((?:describe|it|test|context|suite|specify)(?:\.\w+)*\.only\s*[.(]|f(?:describe|it)\(\s*["'` + "`])"),
			ruby:       lazy.Regexp(`^\s*((?:RSpec\.)?f(?:describe|context|it)[ (]+["'].*\bdo\b|(?:RSpec\.)?(?:describe|context|it)\b.*, (?::focus|focus: true)\b.*\bdo\b)`),
			golang:     lazy.Regexp(`^\s*(?:var _ = )?((?:ginkgo\.)?F(?:Describe|Context|It|DescribeTable)\(\s*".*func\()`),
		}),
	},
	{
		Ban:      config.Ban{ID: "debuggers", Message: "Debugger left in the code"},
		why:      "It stops the program when this line runs.",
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
	opened := false
	for i, l := range s.candidates {
		code := s.content[l.start:l.end]
		opens, closes := bytes.HasPrefix(code, []byte("<<<<<<< ")), bytes.HasPrefix(code, []byte(">>>>>>> "))
		switch {
		case closes && opened:
			opened = false
		case opens || closes:
			divided := opens && i+1 < len(s.candidates) &&
				bytes.Contains(s.content[l.end:s.candidates[i+1].start], []byte("\n======="))
			if divided || gitLabel().Match(bytes.TrimSpace(code[8:])) {
				hits, opened = append(hits, s.hitAt(l, 0)), opens
			}
		}
	}
	return hits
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
		for at := l.start; ; at++ {
			i := bytes.Index(s.content[at:l.end], []byte("-----BEGIN "))
			if i < 0 {
				break
			}
			at += i
			key := s.content[at:min(len(s.content), at+maxKeySize)]
			match := privateKey().FindSubmatch(key)
			if match == nil || isPlaceholder(match[1]) {
				continue
			}
			key = key[:max(len(match[0]), bytes.Index(key, []byte("-----END ")))]
			h := s.hitAt(l, at-l.start)
			// The whole key is the subject, so that another key in its place is a new finding.
			h.subject = string(key)
			if more := bytes.Count(key, []byte{'\n'}); more > 0 {
				h.endLine = l.number + more
			}
			hits = append(hits, h)
			break
		}
	}
	return hits
}

// isPlaceholder recognises XXXX… and its kin by how few characters they use.
func isPlaceholder(material []byte) bool {
	distinct := map[byte]bool{}
	for _, b := range material {
		distinct[b] = true
	}
	return len(distinct) < 12
}
