// Package markdown puts other people's text into GitHub Flavored Markdown so that it stays
// text: it cannot add HTML, links or images, mention anyone, or end the block that holds it.
package markdown

import (
	"net/url"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// GitHub finds mentions and issue references after it has decoded escapes and entities, so
// only a character in between stops them.
const zeroWidthSpace = "&#8203;"

var (
	escaper = strings.NewReplacer(
		"&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@"+zeroWidthSpace, "#", `\#`+zeroWidthSpace, "GH-", "GH-"+zeroWidthSpace,
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
		// A bare address becomes a link that swallows the escapes and code spans after it.
		"://", ":"+zeroWidthSpace+"//", "www.", "www"+zeroWidthSpace+".",
	)
	blockOpener = lazy.Regexp(`^(\d*)([-+=.):])`)
	backticks   = lazy.Regexp("`+")
	fenceLine   = lazy.Regexp("^\\s*(```+|~~~+)[^`]*$")
	listItem    = lazy.Regexp(`^\s*[-*] +(\S.*)`)
)

func oneLine(s string) string {
	return text.Printable(strings.Join(strings.Fields(s), " "))
}

// Text shows s as it is, on one line.
func Text(s string) string {
	return blockOpener().ReplaceAllString(escaper.Replace(oneLine(s)), `$1\$2`)
}

// Code shows s as one code span. It is not for a table's cells, where a pipe would end it.
func Code(s string) string {
	s = defuse(oneLine(s))
	if s == "" {
		return ""
	}
	if !strings.Contains(s, "`") {
		return "`" + s + "`"
	}
	ticks := strings.Repeat("`", longestRun(s)+1)
	return ticks + " " + s + " " + ticks
}

// Prose is Text that keeps `code spans`. Like Code, it is not for a table's cells.
func Prose(s string) string {
	parts := strings.Split(oneLine(s), "`")
	for i, part := range parts {
		inner := i > 0 && i < len(parts)-1
		isCode := i%2 == 1
		unpaired := len(parts)%2 == 0
		emptySpan := inner && (part == "" || isCode && strings.TrimSpace(part) == "")
		if unpaired || emptySpan {
			return Text(s)
		}
		if isCode {
			parts[i] = Code(part)
		} else {
			parts[i] = escaper.Replace(part)
		}
	}
	return blockOpener().ReplaceAllString(strings.Join(parts, ""), `$1\$2`)
}

// Paragraphs is Prose for many lines. It keeps blank lines, bullets and fenced code.
func Paragraphs(s string) string {
	var out, code []string
	fence := ""
	for _, line := range text.Lines([]byte(strings.TrimSpace(s))) {
		opener := fenceLine().FindStringSubmatch(line)
		item := listItem().FindStringSubmatch(line)
		switch {
		case fence == "" && opener != nil:
			fence = opener[1]
		case fence != "" && strings.HasPrefix(strings.TrimSpace(line), fence):
			out = append(out, "", Fence("", strings.Join(code, "\n")), "")
			code = nil
			fence = ""
		case fence != "":
			code = append(code, line)
		case item != nil:
			out = append(out, "- "+Prose(item[1]))
		default:
			out = append(out, Prose(line))
		}
	}
	if code != nil {
		out = append(out, "", Fence("", strings.Join(code, "\n")))
	}
	return strings.TrimSpace(strings.Join(out, "\n"))
}

// LaidOut reports whether s is plain text whose indentation carries meaning, which Paragraphs would
// lose. Text with bullets at the margin or fenced code is taken to be Markdown already.
func LaidOut(s string) bool {
	indented := false
	for _, line := range text.Lines([]byte(s)) {
		switch {
		case strings.TrimSpace(line) == "":
		case fenceLine().MatchString(line):
			return false
		case line[0] == ' ' || line[0] == '\t':
			indented = true
		case listItem().MatchString(line):
			return false
		}
	}
	return indented
}

// Fence shows s as a block of code.
func Fence(language, s string) string {
	ticks := strings.Repeat("`", max(3, longestRun(s)+1))
	return ticks + language + "\n" + fenced(s) + ticks
}

// Exact reports whether Fence keeps s byte for byte, as a suggestion needs.
func Exact(s string) bool { return s == "" || fenced(s) == s+"\n" }

func fenced(s string) string {
	if s == "" {
		return ""
	}
	var b strings.Builder
	for line := range strings.SplitSeq(defuse(s), "\n") {
		cells := strings.Split(strings.TrimSuffix(line, "\r"), "\t")
		for i := range cells {
			cells[i] = text.Printable(cells[i])
		}
		b.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return b.String()
}

// defuse breaks up what would read as one of our hidden markers in the source of a comment.
func defuse(s string) string { return strings.ReplaceAll(s, "<!-- gatepost", "<!-- \u200bgatepost") }

func longestRun(s string) int {
	longest := 0
	for _, run := range backticks().FindAllString(s, -1) {
		longest = max(longest, len(run))
	}
	return longest
}

var addressEscaper = strings.NewReplacer(
	"(", "%28", ")", "%29", "<", "%3C", ">", "%3E", " ", "%20", `\`, "%5C", "`", "%60", "|", "%7C", `"`, "%22",
)

// Link makes label, which is already Markdown, a link if address is a web address.
func Link(label, address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || len(address) > 500 {
		return label
	}
	return "[" + label + "](" + addressEscaper.Replace(oneLine(u.String())) + ")"
}
