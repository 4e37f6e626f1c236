package diagnostic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text/lazy"
)

// A shape is one way in which tools lay a diagnostic out as text. Each method here looks at the
// reader's next lines and returns how many of them it took, which is 0 if they have another shape.

var (
	annotation    = lazy.Regexp(`^(?i)::(error|warning|notice|debug|group|endgroup)(?: +(.*?))?::(.*)$`)
	ruleInTitle   = lazy.Regexp(`^(?:\S+ \((\S+)\)|(\S+))$`)
	trufflehogHit = lazy.Regexp(`^Found (?:un)?verified .* result`)
)

// annotation reads a workflow command of GitHub Actions: "::error file=a.py,line=1::message".
func (r *textReader) annotation(lines []string) int {
	line := strings.TrimSpace(lines[0])
	if !strings.HasPrefix(line, "::") {
		return 0
	}
	m := annotation().FindStringSubmatch(line)
	switch {
	case m == nil:
		return 0
	case slices.Contains([]string{"debug", "group", "endgroup"}, strings.ToLower(m[1])):
		return 1
	}
	property := map[string]string{}
	for pair := range strings.SplitSeq(m[2], ",") {
		key, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
		property[strings.ToLower(key)] = r.unescape.Replace(value)
	}
	at := lineSpan(number(property["line"]), number(property["col"]), number(property["endline"]), number(property["endcolumn"]), characters)
	d := diagnostic{path: property["file"], at: at, level: m[1], message: r.unescape.Replace(m[3])}
	title := ruleInTitle().FindStringSubmatch(property["title"])
	if title != nil {
		d.rule = cmp.Or(title[1], title[2])
	} else {
		d.detail = property["title"]
	}
	// ruff says the place and the rule again, for those who read the log.
	repeated := splitPlace(d.message, false)
	if _, ok := cutTail(slashed(d.path), slashed(repeated.path)); ok && repeated.at.start.line > 0 {
		d.message = strings.TrimLeft(strings.TrimPrefix(repeated.message, d.rule), ": ")
	}
	d.secret = trufflehogHit().MatchString(d.message)
	r.add(d)
	return 1
}

var (
	listEntry = lazy.Regexp(`^\s+(?:cell (\d+):)?(\d+):(\d+)\s+(?:(error|warning|info|✖|×|⚠|‼|ℹ)\s+(.*?)(?:\s{2,}\(?([^\s()]+)\)?)?|((?:[A-Z]+\d+|[a-z-]+:) .*))$`)
	// markLevels gives the level for the marks that stylelint and Biome print in its place.
	markLevels = map[string]string{"✖": "error", "×": "error", "⚠": "warning", "‼": "warning", "!": "warning", "ℹ": "info", "i": "info"}
)

// listing reads a file's name on a line of its own, and the indented "line:column level message
// rule" beneath it: ESLint's stylish, the defaults of stylelint and yamllint, and ruff's grouped.
func (r *textReader) listing(lines []string) int {
	if !isIndented(lines[0]) {
		name := strings.TrimSuffix(lines[0], ":")
		// The last line of a long message also comes before an entry. It has its rule after a gap.
		isHeading := len(lines) > 1 && isIndented(lines[1]) && !strings.Contains(name, "  ") && listEntry().MatchString(lines[1])
		if !isHeading {
			return 0
		}
		r.heading = name
		return 1
	}
	m := listEntry().FindStringSubmatch(lines[0])
	if m == nil {
		return 0
	}
	d := diagnostic{
		path: r.heading, cell: number(m[1]), at: lineSpan(number(m[2]), number(m[3]), 0, 0, utf16Units),
		level: cmp.Or(markLevels[m[4]], m[4]), message: m[5], rule: m[6],
	}
	if m[7] != "" {
		d.at.unit = characters
		d.message = m[7]
		d.takeHeadline()
	}
	if !isIgnoreNotice(d.rule, d.at.start.line, d.message) {
		r.add(d)
	}
	return 1
}

var (
	arrow     = lazy.Regexp(`^\s*--> (.+?)(?::cell (\d+))?(?::(\d+):(\d+))?$`)
	namedRule = lazy.Regexp(`^([a-z]+(?:-[a-z\d]+)*): (?:\[\*\] )?`)
)

// arrowed reads a message with " --> file:line:column" beneath it and then quoted code, as ruff,
// rustc and their kin print.
func (r *textReader) arrowed(lines []string) int {
	if !startsArrowed(lines) {
		return 0
	}
	m := arrow().FindStringSubmatch(lines[1])
	d := diagnostic{path: m[1], cell: number(m[2]), at: lineSpan(number(m[3]), number(m[4]), 0, 0, characters), message: lines[0]}
	d.takeHeadline()
	r.add(d)
	taken := 2
	for taken < len(lines) && arrowedDetail().MatchString(lines[taken]) {
		taken++
	}
	return taken
}

func startsArrowed(lines []string) bool {
	return len(lines) > 1 && !isIndented(lines[0]) && strings.Contains(lines[1], "--> ") && arrow().MatchString(lines[1])
}

var arrowedDetail = lazy.Regexp(`^(?:\s*\d*\s*[|+~-](?: |$)|\s+(?:=|:::|-->) |\s*\.\.\.|(?:help|note|info): )`)

// takeHeadline moves the level and the rule out of a message that may start with a rule's name.
func (d *diagnostic) takeHeadline() {
	d.takeLevel()
	m := namedRule().FindStringSubmatch(d.message)
	switch {
	case d.rule != "":
	case m != nil && d.level == "":
		d.rule = m[1]
		d.message = d.message[len(m[0]):]
	default:
		d.takeRule()
	}
}

var biomeHeading = lazy.Regexp(`^(.+?)(?::(\d+):(\d+))? ([\w/]+)(?: +[A-Z]+)* +━+$`)

// ruled reads Biome's default: a heading that ends in a rule across the page, and an indented body
// that starts with the level's mark and the message.
func (r *textReader) ruled(lines []string) int {
	if !strings.HasSuffix(lines[0], "━") {
		return 0
	}
	m := biomeHeading().FindStringSubmatch(lines[0])
	if m == nil {
		return 0
	}
	d := diagnostic{path: m[1], at: lineSpan(number(m[2]), number(m[3]), 0, 0, characters), rule: m[4], stop: biomeStop(m[4])}
	taken := 1
	for ; taken < len(lines) && (lines[taken] == "" || isIndented(lines[taken])); taken++ {
		if d.message == "" {
			mark, message, _ := strings.Cut(strings.TrimSpace(lines[taken]), " ")
			d.level = markLevels[mark]
			d.message = message
		}
	}
	r.add(d)
	return taken
}

var (
	shellcheckHeading = lazy.Regexp(`^In (.+) line (\d+):$`)
	shellcheckComment = lazy.Regexp(`^\s*\^[-^]* (SC\d+)(?: \((\w+)\))?: (.*)$`)
)

// pointed reads ShellCheck's default: "In file line 1:", that line, and comments that point into it.
func (r *textReader) pointed(lines []string) int {
	if len(lines) < 3 || !strings.HasPrefix(lines[0], "In ") {
		return 0
	}
	heading := shellcheckHeading().FindStringSubmatch(lines[0])
	if heading == nil || !shellcheckComment().MatchString(lines[2]) {
		return 0
	}
	taken := 2
	for ; taken < len(lines); taken++ {
		m := shellcheckComment().FindStringSubmatch(lines[taken])
		if m == nil {
			break
		}
		at := lineSpan(number(heading[2]), 0, 0, 0, characters)
		r.add(diagnostic{path: heading[1], at: at, rule: m[1], level: m[2], message: m[3], url: shellcheckWiki + m[1]})
	}
	offersFix := taken+2 < len(lines) && strings.HasPrefix(lines[taken+1], "Did you mean:")
	if offersFix {
		taken += 3
	}
	return taken
}
