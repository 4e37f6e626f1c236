package diagnostic

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/text/lazy"
)

// reference gathers the three ways in which a result names its rule.
func (r *sarifResult) reference() sarifReference {
	var reference sarifReference
	if r.Rule != nil {
		reference = *r.Rule
	}
	reference.ID = cmp.Or(r.RuleID, reference.ID)
	reference.Index = cmp.Or(reference.Index, r.RuleIndex)
	return reference
}

// rule finds a rule and the component that defines it. An unknown rule is an empty one.
func (s *sarifRun) rule(reference sarifReference) (*sarifComponent, *sarifRule) {
	component := s.component(reference)
	rule := item(component.Rules, reference.Index)
	if rule != nil {
		return component, rule
	}
	rule = component.find(reference)
	if rule != nil {
		return component, rule
	}
	for i := range s.Tool.Extensions {
		rule = s.Tool.Extensions[i].find(reference)
		if rule != nil {
			return &s.Tool.Extensions[i], rule
		}
	}
	return component, &sarifRule{}
}

// component returns the extension that a reference names, or else the driver.
func (s *sarifRun) component(reference sarifReference) *sarifComponent {
	wanted := reference.Component
	if wanted == nil {
		return &s.Tool.Driver
	}
	c := item(s.Tool.Extensions, wanted.Index)
	if c != nil {
		return c
	}
	for i := range s.Tool.Extensions {
		c := &s.Tool.Extensions[i]
		sameGUID := wanted.GUID != "" && wanted.GUID == c.GUID
		sameName := wanted.Name != "" && wanted.Name == c.Name
		if sameGUID || sameName {
			return c
		}
	}
	return &s.Tool.Driver
}

// find looks a rule up by guid, or by id less any /sub parts.
func (c *sarifComponent) find(reference sarifReference) *sarifRule {
	if c.byKey == nil {
		c.byKey = make(map[string]*sarifRule, len(c.Rules))
		for i := range c.Rules {
			rule := &c.Rules[i]
			c.byKey[rule.ID] = rule
			c.byKey[rule.GUID] = rule
		}
		delete(c.byKey, "")
	}
	rule := c.byKey[reference.GUID]
	for id := reference.ID; rule == nil && id != ""; id = parentID(id) {
		rule = c.byKey[id]
	}
	return rule
}

// parentID drops the last /sub part of a rule's id. It is empty if the id has none.
func parentID(id string) string {
	slash := strings.LastIndexByte(id, '/')
	return id[:max(slash, 0)]
}

// overrides gives, for each invocation, the levels that it set by rule id.
func (s *sarifRun) overrides() []map[string]string {
	levels := make([]map[string]string, len(s.Invocations))
	for i, invocation := range s.Invocations {
		levels[i] = map[string]string{}
		for _, override := range invocation.Overrides {
			_, rule := s.rule(override.Descriptor)
			id := cmp.Or(override.Descriptor.ID, rule.ID)
			if id != "" {
				levels[i][id] = override.Configuration.Level
			}
		}
	}
	return levels
}

// render gives a message's text. A plain text with a single brace in it comes from a tool that
// does not double them, and is left as it is.
func (m *sarifMessage) render(rule *sarifRule, component *sarifComponent) string {
	if m.Text != "" && len(m.Arguments) == 0 && !allBracesDoubled(m.Text) {
		return m.Text
	}
	template := cmp.Or(m.Text, rule.Messages[m.ID].Text, component.Messages[m.ID].Text, m.Markdown, rule.Short.Text, m.ID)
	var b strings.Builder
	for template != "" && b.Len() < 4*maxBody {
		if strings.HasPrefix(template, "{{") || strings.HasPrefix(template, "}}") {
			b.WriteByte(template[0])
			template = template[2:]
		} else if argument, rest, ok := m.placeholder(template); ok {
			b.WriteString(argument)
			template = rest
		} else {
			b.WriteByte(template[0])
			template = template[1:]
		}
	}
	return b.String()
}

// allBracesDoubled reports whether s has braces, and only in pairs such as {{ and }}.
func allBracesDoubled(s string) bool {
	if !strings.ContainsAny(s, "{}") {
		return false
	}
	s = strings.ReplaceAll(s, "{{", "")
	s = strings.ReplaceAll(s, "}}", "")
	return !strings.ContainsAny(s, "{}")
}

var relatedLink = lazy.Regexp(`(^|\s)\[([^\[\]]+)\]\(\d+\)`)

// withoutLinks keeps only the words of each [link](1) to a related location.
func withoutLinks(message string) string {
	if !strings.Contains(message, "](") {
		return message
	}
	message = relatedLink().ReplaceAllString(message, "$1$2")
	// Brackets are escaped where they would read as a link. Elsewhere a backslash is the tool's own.
	if strings.Contains(message, `\](`) {
		return strings.NewReplacer(`\\`, `\`, `\[`, "[", `\]`, "]").Replace(message)
	}
	return message
}

// findsSecrets reports whether the lines that a rule points at must not be shown.
func (rule *sarifRule) findsSecrets() bool {
	tagged := slices.ContainsFunc(rule.Properties.Tags, func(tag string) bool {
		return strings.EqualFold(tag, "secret") || strings.EqualFold(tag, "secrets")
	})
	isSemgrepSecret := strings.Contains(rule.ID, "generic.secrets.")
	return tagged || isSemgrepSecret
}

// isSecretScanner reports whether all that a tool finds is secrets.
func isSecretScanner(tool string) bool {
	scanners := []string{"gitleaks", "trufflehog", "detect-secrets", "ggshield", "secretlint"}
	name := Slug(tool)
	return slices.ContainsFunc(scanners, func(scanner string) bool { return strings.Contains(name, scanner) })
}

// securitySeverity is a CVSS score, as GitHub's code scanning reads it, or a word such as HIGH.
type securitySeverity string

func (s *securitySeverity) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*s = securitySeverity(strings.ToLower(strings.Trim(string(data), `"`)))
	}
	return nil
}

// The lowest scores of a high and of a medium risk.
const (
	highRisk   = 7.0
	mediumRisk = 4.0
)

// raise returns the level that the risk calls for, if that is above the given one.
func (s securitySeverity) raise(level string) string {
	if s == "" {
		return level
	}
	score, _ := strconv.ParseFloat(string(s), 64)
	switch {
	case score >= highRisk || s == "high" || s == "critical":
		return "error"
	case (score >= mediumRisk || s == "medium") && level != "error":
		return "warning"
	}
	return level
}

// placeholder reads the {N} at the start of a template.
func (m *sarifMessage) placeholder(template string) (argument, rest string, ok bool) {
	if template[0] != '{' {
		return "", "", false
	}
	digits, rest, closed := strings.Cut(template[1:], "}")
	n, err := strconv.Atoi(digits)
	if !closed || err != nil || item(m.Arguments, &n) == nil {
		return "", "", false
	}
	return m.Arguments[n], rest, true
}
