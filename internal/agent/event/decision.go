package event

import (
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/shell"
)

// decisions are the uses of gatepost that let something past the gate: a command, and a word that follows it.
var decisions = []struct{ command, word, effect string }{
	{"findings", "dismiss", "dismisses a finding"},
	{"auditor", "--waive", "waives the auditor's verdict"},
	{"workflow", "--skip", "skips a stage"},
}

// DecisionOf says what one of the event's commands would decide in a person's place, or returns "".
func (e Event) DecisionOf(c shell.Command) string {
	if c.OnlyReads() {
		return ""
	}
	if c.Starts("gh") || c.Starts("curl") {
		// A comment's text may come from a here-document or a pipe, so look at the whole script.
		script := strings.ToLower(strings.Join(e.Scripts, "\n"))
		if strings.Contains(script, "/gatepost dismiss") || strings.Contains(script, "/gatepost waive") {
			return "dismisses or waives findings of a pull request"
		}
	}
	if !c.Starts("gatepost") && shell.Known(c.Name()) || slices.Contains(c.Args, "--help") {
		return ""
	}
	for _, d := range decisions {
		at := slices.Index(c.Args, d.command)
		isWord := func(arg string) bool { return arg == d.word || strings.HasPrefix(arg, d.word+"=") }
		if at > 0 && slices.ContainsFunc(c.Args[at:], isWord) {
			return d.effect
		}
	}
	return ""
}
