package check

import (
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
	type comment struct {
		file        string
		line, index int
	}
	used := map[comment]bool{}
	for above := range 2 {
		for i := range findings {
			f := &findings[i]
			line := f.Line - above
			if f.Status != finding.Open || line < 1 || line > len(lines[f.File]) {
				continue
			}
			for index, rest := range strings.Split(lines[f.File][line-1], allowWord)[1:] {
				rule, reason := parseAllow(rest)
				at := comment{f.File, line, index}
				if used[at] || !names(rule, f) {
					continue
				}
				used[at] = above > 0 || !insideAllow(lines[f.File][line-1], f.Column)
				switch {
				case bool(f.Unwaivable):
					f.Hint = "this rule cannot be allowed inline"
				case reason == "":
					f.Hint = "the allow needs a reason: " + allowWord + " " + rule + " -- REASON, with your own words for REASON"
				default:
					f.Status = finding.Allowed
					f.Reason = text.Clip(reason, 200)
				}
				break
			}
		}
	}
}

// insideAllow reports whether a column lies in an allow comment that has its line to itself.
func insideAllow(line string, column int) bool {
	opener, rest, _ := strings.Cut(line, allowWord)
	start := utf8.RuneCountInString(opener)
	return !strings.ContainsFunc(opener, unicode.IsLetter) &&
		start < column && column <= start+utf8.RuneCountInString(allowWord+beforeCloser(rest))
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
