package check

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

const allowWord = "gatepost:allow"

// applyAllows marks the findings that a `gatepost:allow RULE -- reason` comment covers. A comment
// covers one finding: on its own line if there is one, else on the next. A match in the comment's
// own words, such as "eval" in "no-eval", is allowed without using it up.
func applyAllows(findings []finding.Finding, lines map[string][]string) {
	type place struct {
		file string
		line int
	}
	// Each line is read once, since thousands of findings may share it.
	unused := map[place][]allow{}
	for above := range 2 {
		for i := range findings {
			f := &findings[i]
			at := place{f.File, f.Line - above}
			if f.Status != finding.Open || at.line < 1 || at.line > len(lines[f.File]) {
				continue
			}
			allows, read := unused[at]
			if !read {
				allows = allowsOn(lines[f.File][at.line-1])
			}
			n := slices.IndexFunc(allows, func(a allow) bool { return names(a.rule, f) })
			if n >= 0 {
				allows[n].apply(f)
				inOwnWords := above == 0 && allows[n].start < f.Column && f.Column <= allows[n].end
				if !inOwnWords {
					allows = slices.Delete(allows, n, n+1)
				}
			}
			unused[at] = allows
		}
	}
}

// allow is one comment.
type allow struct {
	rule, reason string
	// Columns after start and up to end lie in a comment that has its line to itself.
	start, end int
}

func allowsOn(line string) []allow {
	opener, rest, found := strings.Cut(line, allowWord)
	if !found {
		return nil
	}
	var a allow
	if !strings.ContainsFunc(opener, unicode.IsLetter) {
		a.start = utf8.RuneCountInString(opener)
		a.end = a.start + utf8.RuneCountInString(allowWord+beforeCloser(rest))
	}
	var allows []allow
	for comment := range strings.SplitSeq(rest, allowWord) {
		a.rule, a.reason = parseAllow(comment)
		allows = append(allows, a)
	}
	return allows
}

func (a allow) apply(f *finding.Finding) {
	switch {
	case bool(f.Unwaivable):
		f.Hint = "this rule cannot be allowed inline"
	case a.reason == "":
		f.Hint = "the allow needs a reason: " + allowWord + " " + a.rule + " -- REASON, with your own words for REASON"
	default:
		f.Status = finding.Allowed
		f.Reason = text.Clip(a.reason, 200)
	}
}

// beforeCloser cuts text at the end of a block comment.
func beforeCloser(rest string) string {
	for _, closer := range []string{"*/", "-->", "#}", "%>", "--}}"} {
		rest, _, _ = strings.Cut(rest, closer)
	}
	return rest
}

// names reports whether an allow's RULE means f's rule.
func names(rule string, f *finding.Finding) bool {
	if f.Rule == "" {
		return rule == f.Source
	}
	return strings.EqualFold(rule, f.Rule) || strings.EqualFold(rule, f.Source+"/"+f.Rule)
}

// parseAllow reads what follows the allow word. The end of a block comment is no reason.
func parseAllow(rest string) (rule, reason string) {
	words := strings.Fields(beforeCloser(rest))
	if len(words) == 0 || !strings.HasPrefix(rest, " ") && !strings.HasPrefix(rest, "\t") {
		return "", ""
	}
	// Editors turn a double hyphen into a dash.
	if len(words) < 3 || words[1] != "--" && words[1] != "—" && words[1] != "–" {
		return words[0], ""
	}
	reason = strings.Join(words[2:], " ")
	if !text.IsReason(reason) {
		return words[0], ""
	}
	return words[0], reason
}
