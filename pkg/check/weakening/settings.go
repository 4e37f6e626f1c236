package weakening

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// setting names a key of a tool. A key is its path with slashes, in which lists leave no trace.
type setting struct{ tool, key string }

// settings are a file's values. A key has several if it is a list, or stands in several blocks.
type settings map[setting][]string

// slashInKey stands for a slash inside one part of a key, as in a plugin's rule.
const slashInKey = "\x00"

func matches(pattern, name string) bool {
	return doublestar.MatchUnvalidated(pattern, strings.ToLower(name))
}

func matchesKey(pattern, key string) bool { return matches(pattern, strings.ReplaceAll(key, "-", "_")) }

// isSettings reports whether a file can hold settings or steps.
func isSettings(file string) bool {
	name := path.Base(file)
	if project.LanguageOf(file) != "" && !strings.Contains(name, "config.") && !strings.Contains(name, "rc.") {
		return false
	}
	return holdsSteps(file) || slices.ContainsFunc(sources, func(s source) bool { return matches(s.files, name) })
}

func readSettings(v *version) settings {
	found := settings{}
	if v.ecosystem == project.Cargo && bytes.Contains(v.content, []byte("#![")) {
		for _, match := range rustLints().FindAllSubmatch(v.code(), -1) {
			for _, lint := range listOf(string(match[2])) {
				found.add(rustSource, lint.value, string(match[1]))
			}
		}
	}
	if v.Path == "" || !isSettings(v.Path) {
		return found
	}
	document := parseDocument(v)
	tools := []string{commandLine}
	for _, s := range sources {
		if matches(s.files, path.Base(v.Path)) {
			found.addSection(s, document, "")
			tools = append(tools, s.tool)
		}
	}
	if isWorkflow(v.Path) && len(readSteps(nil, v)) > 0 {
		found.flatten(workflow, "on", document.child("on"))
	}
	for _, t := range textSettings {
		if !slices.Contains(tools, t.tool) {
			continue
		}
		for _, line := range v.lines() {
			trimmed := strings.TrimSpace(line)
			if !strings.Contains(line, t.literal) || strings.HasPrefix(trimmed, "#") || strings.HasPrefix(trimmed, "//") {
				continue
			}
			for _, match := range t.pattern().FindAllStringSubmatch(line, -1) {
				found.add(t.tool, t.key, match[1])
			}
		}
	}
	return found
}

func (s settings) add(tool, key string, values ...string) {
	s[setting{tool, key}] = append(s[setting{tool, key}], values...)
}

func childKey(key string, child *node) string {
	if child.key == "" {
		return key
	}
	return strings.TrimPrefix(key+"/"+strings.ReplaceAll(child.key, "/", slashInKey), "/")
}

// addSection flattens the parts of a document that belong to a source.
func (s settings) addSection(from source, n *node, key string) {
	if from.section == "" || key != "" && matchesKey(from.section, key) {
		s.flatten(from.tool, "", n)
		return
	}
	for _, child := range n.children {
		s.addSection(from, child, childKey(key, child))
	}
}

func (s settings) flatten(tool, key string, n *node) {
	values := n.scalars()
	// After a rule's level come its options.
	if len(values) > 1 {
		rule := ruleFor(setting{tool, key})
		if rule != nil && rule.direction == ranked {
			values = values[:1]
		}
	}
	s.add(tool, key, values...)
	for _, child := range n.children {
		if child.key != "" || len(child.children) > 0 {
			s.flatten(tool, childKey(key, child), child)
		}
	}
}

func ruleFor(s setting) *settingRule {
	for i := range settingRules {
		rule := &settingRules[i]
		if matches(rule.tools, s.tool) && matchesKey(rule.keys, s.key) {
			return rule
		}
	}
	return nil
}

// inherited returns the compiler options that a tsconfig takes from the files that it extends.
func inherited(ctx context.Context, snapshot *change.Snapshot, file string, own settings, visited map[string]bool) (settings, error) {
	options := settings{}
	for _, parent := range own[setting{"tsc", "extends"}] {
		target := path.Join(path.Dir(file), strings.TrimSuffix(parent, ".json")+".json")
		if visited[target] {
			continue
		}
		visited[target] = true
		lines, err := snapshot.ReadLines(ctx, []string{target})
		if err != nil {
			return nil, err
		}
		theirs := readSettings(newVersion(change.Entry{Path: "tsconfig.json"}, []byte(strings.Join(lines[target], "\n"))))
		above, err := inherited(ctx, snapshot, target, theirs, visited)
		if err != nil {
			return nil, err
		}
		maps.Copy(options, above)
		maps.Copy(options, theirs)
	}
	maps.DeleteFunc(options, func(s setting, _ []string) bool { return !strings.HasPrefix(s.key, "compilerOptions/") })
	return options, nil
}

// difference is how one setting changed in one file.
type difference struct {
	setting
	edit         *edit
	rule         *settingRule
	old, now     settings
	lost, gained []string
}

// differences compares the settings in force on both sides of an edit.
func differences(ctx context.Context, c *change.Change, e *edit) ([]difference, error) {
	old := readSettings(e.old)
	now := readSettings(e.now)
	extends := setting{"tsc", "extends"}
	sameParents := slices.Equal(old[extends], now[extends])
	oldAbove, oldErr := inherited(ctx, c.Base, e.old.Path, old, map[string]bool{})
	nowAbove, nowErr := inherited(ctx, c.Head, e.now.Path, now, map[string]bool{})
	if e.old.Path == "" {
		oldAbove = nowAbove
	}
	hidden, err := shadowed(ctx, c.Head, e.now.Path, old, now)
	if err != nil {
		return nil, err
	}
	old = over(hidden, old)
	var changed []setting
	for _, side := range []settings{old, now, oldAbove, nowAbove} {
		for s := range side {
			// What changed only in a parent is reported there.
			if !sameParents || old[s] != nil || now[s] != nil {
				changed = append(changed, s)
			}
		}
	}
	slices.SortFunc(changed, func(a, b setting) int { return cmp.Or(cmp.Compare(a.tool, b.tool), cmp.Compare(a.key, b.key)) })
	old = over(oldAbove, old)
	now = over(nowAbove, now)
	var found []difference
	for _, s := range slices.Compact(changed) {
		lost, gained := pairOff(old[s], now[s], strings.ToLower, nil)
		if len(lost)+len(gained) == 0 {
			continue
		}
		rule := ruleFor(s)
		if rule != nil {
			found = append(found, difference{s, e, rule, old, now, lost, gained})
		}
	}
	return found, cmp.Or(oldErr, nowErr)
}

func over(below, own settings) settings {
	merged := settings{}
	maps.Copy(merged, below)
	maps.Copy(merged, own)
	return merged
}

// changedSettings returns the differences in all the files.
func changedSettings(ctx context.Context, c *change.Change, edits []*edit) ([]difference, error) {
	var all []difference
	for _, e := range edits {
		mayHold := isSettings(e.path()) || isSettings(e.old.Path) || e.now.ecosystem == project.Cargo
		if !mayHold || e.folderGone {
			continue
		}
		found, err := differences(ctx, c, e)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// noLongerIgnored returns the entries that left a list of exemptions, such as a linter's rules.
func noLongerIgnored(all []difference) wordSet {
	entries := wordSet{}
	for _, d := range all {
		for _, entry := range d.lost {
			stillIgnored := slices.ContainsFunc(all, func(other difference) bool { return slices.Contains(other.gained, entry) })
			if d.rule.direction == exempts && !stillIgnored {
				entries[entry] = true
			}
		}
	}
	return entries
}

func loosenedSettings(edits []*edit, all []difference) []finding.Finding {
	var findings []finding.Finding
	for _, d := range all {
		// A hook manager reads its settings only at the root.
		isExample := d.rule.rule == ruleGateLoosened && !holdsSteps(d.edit.path())
		if d.edit.folderNew || isExample || d.isAdoption() {
			continue
		}
		d.dropMoved(all)
		d.dropRenamed(edits)
		before, after, loosened := d.judge()
		if !loosened {
			continue
		}
		name := strings.ReplaceAll(path.Base(d.key), slashInKey, "/")
		words := strings.Split(strings.ReplaceAll(d.key, slashInKey, "/"), "/")
		line := lineOf(d.edit.now, append(words, d.gained[:min(len(d.gained), 1)]...)...)
		title := fmt.Sprintf("%s: %s %s", d.tool, name, d.rule.direction.verb())
		findings = append(findings, weakened(cmp.Or(d.rule.rule, ruleSettingLoosened), d.edit, line, title, before, after))
	}
	return findings
}

func (d direction) verb() string {
	return []string{"is less strict", "was lowered", "was raised", "leaves more out", "takes less in"}[d]
}

// isAdoption reports whether the file takes up a tool, whose first exceptions take nothing away. A file
// that does no more than switch a tool off is no adoption.
func (d *difference) isAdoption() bool {
	if d.old.has(d.tool) {
		return false
	}
	blunt := strings.HasSuffix(d.edit.path(), "ignore") || matchesKey("**/{ignore_errors,nocheck}", d.key)
	return !blunt && (d.tool != commandLine || d.edit.old.Path == "")
}

// dropMoved forgets the values that only went to, or came from, another file or section.
func (d *difference) dropMoved(all []difference) {
	sameName := func(other difference) bool {
		name := func(key string) string { return strings.TrimPrefix(path.Base(key), "extend-") }
		pythonLinters := matches("{ruff,flake8}", d.tool) && matches("{ruff,flake8}", other.tool)
		return (other.tool == d.tool || pythonLinters) && name(other.key) == name(d.key) && (other.edit != d.edit || other.key != d.key)
	}
	for _, other := range all {
		if !sameName(other) {
			continue
		}
		isList := d.rule.direction >= exempts
		if isList || len(d.now[d.setting]) == 0 {
			d.lost, _ = pairOff(d.lost, other.gained, strings.ToLower, nil)
		}
		if isList || len(d.old[d.setting]) == 0 {
			d.gained, _ = pairOff(d.gained, other.lost, strings.ToLower, nil)
		}
	}
}

// dropRenamed forgets the paths of a list that only follow their files.
func (d *difference) dropRenamed(edits []*edit) {
	d.lost, d.gained = pairBest(d.lost, d.gained, func(old, now string) float64 {
		followsFile := slices.ContainsFunc(edits, func(e *edit) bool {
			return e.old.Path != e.now.Path && glob.Match(old, e.old.Path) && glob.Match(now, e.now.Path) && !glob.Match(now, e.old.Path)
		})
		if d.rule.direction >= exempts && (followsFile || path.Base(old) == path.Base(now)) {
			return 1
		}
		return 0
	}, nil)
}

// isIncludedInstead reports whether another project of a test runner takes up what one leaves out.
func (d *difference) isIncludedInstead(entry string) bool {
	include := setting{d.tool, path.Join(path.Dir(d.key), "include")}
	return d.tool == "vitest" && slices.Contains(d.now[include], entry) && !slices.Contains(d.old[include], entry)
}

// judge says whether the difference loosens the setting, and gives the values that show it.
func (d *difference) judge() (before, after string, loosened bool) {
	switch d.rule.direction {
	case exempts:
		added := slices.DeleteFunc(d.uncovered(d.gained, d.old[d.setting]), d.isIncludedInstead)
		return text.List(d.old[d.setting], 5), "also " + strings.Join(added, ", "), len(added) > 0
	case selects:
		dropped := d.uncovered(d.lost, d.now[d.setting])
		// Without these lists, a tool takes in everything.
		takesAll := len(d.now[d.setting]) == 0 && (matchesKey("**/{include,testpaths}", d.key) || d.setting == setting{"flake8", "select"})
		return strings.Join(dropped, ", "), text.List(d.now[d.setting], 5), len(dropped) > 0 && !takesAll
	default:
		was, wasRank := d.extreme(d.lost, d.old, +1)
		is, isRank := d.extreme(d.gained, d.now, -1)
		return was, is, len(d.lost)+len(d.gained) > 0 && isRank < wasRank
	}
}

// uncovered returns the entries that matter, and that no entry of a list takes in.
func (d *difference) uncovered(entries, list []string) []string {
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
		irrelevant := d.rule.scale != "" && !slices.Contains(strings.Fields(d.rule.scale), entry)
		covered := slices.ContainsFunc(list, func(other string) bool {
			rest, isPrefix := strings.CutPrefix(entry, other)
			_, err := strconv.Atoi(rest)
			return other == "ALL" || isPrefix && err == nil || glob.Match(other, entry)
		})
		return irrelevant || covered || buildOutput().MatchString(entry) || retiredLinter().MatchString(entry)
	})
}

// extreme returns the strictest (+1) or loosest (-1) of some values, or else the default. Its rank is
// NaN, which compares with nothing, if the value is not known.
func (d *difference) extreme(values []string, side settings, sign float64) (shown string, rank float64) {
	rank = math.NaN()
	for _, value := range values {
		r := d.rule.rank(value)
		if math.IsNaN(rank) || r*sign > rank*sign {
			shown, rank = value, r
		}
	}
	if len(values) > 0 {
		return shown, rank
	}
	unset := d.rule.unset
	if key, ok := strings.CutPrefix(unset, "="); ok {
		unset = slices.Concat(side[setting{d.tool, key}], []string{"false"})[0]
	}
	// An override that joins the main value is measured against that.
	kept := side[d.setting]
	if len(kept) > 0 && sign > 0 {
		return d.extreme(kept, side, sign)
	}
	return "not set", d.rule.rank(unset)
}

// rank is higher for a stricter value.
func (r *settingRule) rank(value string) float64 {
	for i, equals := range strings.Fields(r.scale) {
		if slices.Contains(strings.Split(equals, "|"), strings.ToLower(value)) {
			return float64(i)
		}
	}
	number, err := strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64)
	switch {
	case err != nil || r.direction == ranked:
		return math.NaN()
	case r.direction == ceiling:
		return -number
	}
	return number
}
