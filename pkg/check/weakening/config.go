package weakening

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// loosenedConfig compares Gatepost's own config as it is parsed, so its spelling makes no difference.
func loosenedConfig(edits []*edit, inUse *config.Config) []finding.Finding {
	c := configComparison{}
	old := config.Default()
	now := config.Default()
	var oldErr, nowErr error
	for _, e := range edits {
		if isConfig(e.old.Path, inUse) {
			old, oldErr = config.Parse(e.old.Path, e.old.content)
			c.edit = cmp.Or(c.edit, e)
		}
		if isConfig(e.now.Path, inUse) {
			now, nowErr = config.Parse(e.now.Path, e.now.content)
			c.edit = e
		}
	}
	// A first config loosens nothing, and a broken one stops every check.
	if oldErr != nil || nowErr != nil || old.Path == "" {
		return nil
	}
	c.compare(old, now)
	return c.findings
}

func isConfig(file string, inUse *config.Config) bool {
	return file != "" && file == inUse.Path || config.IsFileName(file)
}

type configComparison struct {
	edit     *edit
	findings []finding.Finding
}

// report takes a key as words, such as "bans no-eval severity".
func (c *configComparison) report(key, what, before, after string) {
	line := lineOf(c.edit.now, strings.Fields(key)...)
	c.findings = append(c.findings, weakened(ruleGateLoosened, c.edit, line, "the config's "+key+" "+what, before, after))
}

func (c *configComparison) compare(old, now *config.Config) {
	if old.FailOn != finding.None && (now.FailOn == finding.None || now.FailOn.Rank() > old.FailOn.Rank()) {
		c.report("fail_on", "blocks less", string(old.FailOn), string(now.FailOn))
	}
	c.exemptions("exclude", old.Exclude, now.Exclude)
	c.selections("presets", old.Presets, now.Presets)
	c.selections("sensitive", old.Sensitive, now.Sensitive)
	c.selections("cycles layers", old.Cycles.Layers, now.Cycles.Layers)
	c.selections("moves strict", old.Moves.Strict, now.Moves.Strict)
	c.exemptions("moves allow", old.Moves.Allow, now.Moves.Allow)
	c.exemptions("hygiene ignore", old.Hygiene.Ignore, now.Hygiene.Ignore)
	c.severity("cycles tangle_severity", old.Cycles.TangleSeverity, now.Cycles.TangleSeverity)
	c.flag("cycles types", old.Cycles.Types, now.Cycles.Types)
	if now.Hygiene.MaxBytes() > old.Hygiene.MaxBytes() {
		c.report("hygiene max_size", "was raised", cmp.Or(old.Hygiene.MaxSize, "not set"), cmp.Or(now.Hygiene.MaxSize, "not set"))
	}
	if old.Weakening.Blocks() && !now.Weakening.Blocks() && now.TurnsOn("weakening") {
		c.report("weakening", "no longer blocks", "block", "report")
	}
	c.approvals(old.Approvals, now.Approvals)
	c.checks(old, now)
	c.bans(old.Bans, now.Bans)
	if old.TurnsOn("linters") && now.TurnsOn("linters") {
		c.linters(old.Linters, now.Linters)
	}
	if old.TurnsOn("generated") && now.TurnsOn("generated") {
		c.generators(old.Generated, now.Generated)
	}
	c.tools("tools", old.Tools, now.Tools)
	switch {
	case now.TuningOf("typecheck").Off || now.Typecheck == nil:
	case old.Typecheck == nil:
		c.report("typecheck", "no longer detects the compilers", "not set", fmt.Sprint(len(now.Typecheck), " listed"))
	default:
		c.tools("typecheck", old.Typecheck, now.Typecheck)
	}
}

func (c *configComparison) approvals(old, now config.Approvals) {
	if !old.Self && now.Self {
		c.report("approvals self", "lets the author decide", "false", "true")
	}
	if len(old.By) > 0 && len(now.By) == 0 {
		c.report("approvals by", "lets anyone decide", strings.Join(old.By, ", "), "")
	} else if len(old.By) > 0 {
		c.exemptions("approvals by", old.By, now.By)
	}
}

// checks compares the tuning of every check, so a new one needs no code here to be kept on.
func (c *configComparison) checks(old, now *config.Config) {
	names := slices.Concat(slices.Collect(maps.Keys(old.Tunings)), slices.Collect(maps.Keys(now.Tunings)), []string{"format"})
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		replaced := func(tool config.Tool) bool { return strings.EqualFold(tool.Name, name) }
		switch {
		case !runs(old, name):
		case !runs(now, name):
			c.report(name, "is turned off", "on", "off")
		case slices.ContainsFunc(now.Tools, replaced) && !slices.ContainsFunc(old.Tools, replaced):
			c.report(name, "is replaced by an entry of tools", "built in", "a command")
		default:
			c.tuning(name, old.Tunings[name], now.Tunings[name])
		}
	}
}

// runs reports whether a check runs without being named.
func runs(cfg *config.Config, name string) bool {
	switch name {
	case "bans", "typecheck", "cycles", "move":
		return !cfg.Tunings[name].Off
	case "format":
		return cfg.Format != nil && !cfg.Tunings[name].Off
	}
	return cfg.TurnsOn(name)
}

func (c *configComparison) tuning(key string, old, now config.Tuning) {
	if old.Off {
		return
	}
	if now.Off {
		c.report(key, "is turned off", "on", "off")
	}
	if now.Stage.After(cmp.Or(old.Stage, config.Commit)) {
		c.report(key+" stage", "is later", string(cmp.Or(old.Stage, config.Commit)), string(now.Stage))
	}
	c.severity(key+" severity", old.Severity, now.Severity)
	c.paths(key+" paths", old.Paths, now.Paths)
	c.exemptions(key+" exclude", old.Exclude, now.Exclude)
}

func (c *configComparison) bans(old, now []config.Ban) {
	matched := func(b config.Ban) string { return b.Pattern + b.Text + b.Syntax }
	compare := func(was, is config.Ban) {
		key := "bans " + is.ID
		// Which of two patterns finds more cannot be told, unless one only adds alternatives.
		extended := strings.HasPrefix(matched(is), matched(was)+"|") || strings.HasSuffix(matched(is), "|"+matched(was))
		if matched(was) != matched(is) && !extended {
			c.report(key, "matches something else", matched(was), matched(is))
		}
		c.paths(key+" paths", was.Paths, is.Paths)
		c.paths(key+" in", was.In, is.In)
		c.exemptions(key+" exclude", was.Exclude, is.Exclude)
		c.severity(key+" severity", was.Severity, is.Severity)
		wasWaivable := was.Waivable == nil || *was.Waivable
		if !wasWaivable && (is.Waivable == nil || *is.Waivable) {
			c.report(key, "can now be waived", "waivable: false", "waivable: true")
		}
	}
	old, now = pairOff(old, now, func(b config.Ban) string { return b.ID }, compare)
	old, _ = pairOff(old, now, func(b config.Ban) string { return cmp.Or(matched(b), strings.Join(b.Paths, " ")) }, compare)
	for _, ban := range old {
		c.report("bans", "lost the ban "+ban.ID, cmp.Or(matched(ban), strings.Join(ban.Paths, ", ")), "")
	}
}

func (c *configComparison) tools(list string, old, now []config.Tool) {
	compare := func(was, is config.Tool) {
		key := list + " " + is.Name
		if isAnotherCommand(was.Run, is.Run) || was.Dir != is.Dir {
			c.report(key, "runs something else", was.Run, is.Run)
		}
		c.paths(key+" paths", was.Paths, is.Paths)
		c.tuning(key, was.Tuning, is.Tuning)
	}
	old, now = pairOff(old, now, func(t config.Tool) string { return t.Name }, compare)
	old, _ = pairOff(old, now, func(t config.Tool) string { return t.Run }, compare)
	for _, tool := range old {
		c.report(list, "lost the entry "+tool.Name, tool.Run, "")
	}
}

// isAnotherCommand reports whether a command can no longer fail, or has lost most of its words.
func isAnotherCommand(old, now string) bool {
	silenced := cannotFail().MatchString(now) && !cannotFail().MatchString(old)
	return silenced || wordsOf(old).shareIn(wordsOf(now)) < 0.5
}

func (c *configComparison) generators(old, now []config.Generator) {
	compare := func(was, is config.Generator) {
		key := "generated " + is.Name
		if isAnotherCommand(was.Run, is.Run) {
			c.report(key, "runs something else", was.Run, is.Run)
		}
		c.selections(key+" inputs", was.Inputs, is.Inputs)
		c.selections(key+" outputs", was.Outputs, is.Outputs)
	}
	old, now = pairOff(old, now, func(g config.Generator) string { return g.Name }, compare)
	old, _ = pairOff(old, now, func(g config.Generator) string { return g.Run }, compare)
	for _, generator := range old {
		c.report("generated", "lost the entry "+generator.Name, generator.Run, "")
	}
}

func (c *configComparison) linters(old, now config.Linters) {
	c.flag("linters auto", old.Detects(), now.Detects())
	for _, is := range now.Named {
		was, named := old.Of(is.Name)
		if named || old.Detects() {
			c.tuning("linters "+is.Name, was.Tuning, is.Tuning)
		}
	}
	for _, was := range old.Named {
		_, kept := now.Of(was.Name)
		if !kept && !was.Tuning.Off && !now.Detects() {
			c.report("linters", "lost "+was.Name, was.Name, "")
		}
	}
}

func (c *configComparison) flag(key string, old, now bool) {
	if old && !now {
		c.report(key, "is turned off", "true", "false")
	}
}

func (c *configComparison) severity(key string, old, now finding.Severity) {
	old = cmp.Or(old, finding.Major)
	now = cmp.Or(now, finding.Major)
	if now.Rank() < old.Rank() {
		c.report(key, "was lowered", string(old), string(now))
	}
}

// outside returns the entries that no glob of a list takes in.
func outside(entries, list []string) []string {
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
		return slices.Contains(list, entry) || glob.Any(list, glob.Clean(entry))
	})
}

func (c *configComparison) exemptions(key string, old, now []string) {
	added := outside(now, old)
	if len(added) > 0 {
		c.report(key, "lets more through", strings.Join(old, ", "), "also "+strings.Join(added, ", "))
	}
}

func (c *configComparison) selections(key string, old, now []string) {
	dropped := outside(old, now)
	if len(dropped) > 0 {
		c.report(key, "lost "+strings.Join(dropped, ", "), strings.Join(old, ", "), strings.Join(now, ", "))
	}
}

// paths compares lists in which none means all.
func (c *configComparison) paths(key string, old, now []string) {
	if len(old) == 0 {
		old = []string{"**"}
	}
	if len(now) > 0 {
		c.selections(key, old, now)
	}
}
