package weakening

import (
	"bytes"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/pkg/finding"
)

var (
	// rustItem matches a module or a function that has attributes. Its groups are those, and the item.
	rustItem      = lazy.Regexp(`((?:#\s*\[[^\]]*\]\s*)+)(?:pub(?:\([^)]*\))?\s+)?(?:async\s+)?((?:mod|fn)\s+\w+)`)
	rustCondition = lazy.Regexp(`#\s*\[\s*cfg\s*\(([^\]]*)\)\s*\]`)
	// holdsInTests matches a condition, without its spaces, that every build for tests meets.
	holdsInTests = lazy.Regexp(`^(?:test|any\((?:[^()]*,)?test(?:,.*)?\))$`)
	// neverHolds matches the conditions that are marks, and reported as such.
	neverHolds = lazy.Regexp(`^(?:any\(\)|false|FALSE)$`)
)

// gatedItem is a Rust module or function.
type gatedItem struct {
	name   string
	isTest bool
	// gate is the attribute that keeps it out of some builds for tests, if it has one.
	gate   string
	offset int
}

func readGatedItems(v *version) []gatedItem {
	var items []gatedItem
	code := v.code()
	for _, match := range rustItem().FindAllSubmatchIndex(code, -1) {
		attributes := code[match[2]:match[3]]
		item := gatedItem{name: squeeze(string(code[match[4]:match[5]])), isTest: dialectOf(v).opens().Match(attributes)}
		for _, cfg := range rustCondition().FindAllSubmatchIndex(attributes, -1) {
			condition := strings.Join(strings.Fields(string(attributes[cfg[2]:cfg[3]])), "")
			switch {
			case holdsInTests().MatchString(condition):
				item.isTest = item.isTest || strings.HasPrefix(item.name, "mod ")
			case !neverHolds().MatchString(condition):
				item.offset = match[2] + cfg[0]
				item.gate = squeeze(string(v.content[item.offset : match[2]+cfg[1]]))
			}
		}
		items = append(items, item)
	}
	return items
}

// gatedTests reports the Rust tests, and modules of them, that were always built and now have a condition.
func gatedTests(e *edit) []finding.Finding {
	isRust := e.old.ecosystem == project.Cargo && e.now.ecosystem == project.Cargo
	if !isRust || !bytes.Contains(e.now.content, []byte("cfg")) {
		return nil
	}
	var findings []finding.Finding
	old, now := pairOff(readGatedItems(e.old), readGatedItems(e.now), func(i gatedItem) string { return i.name + i.gate }, nil)
	pairOff(old, now, func(i gatedItem) string { return i.name }, func(was, is gatedItem) {
		if was.isTest && was.gate == "" {
			title := is.name + " is no longer built for every run of the tests"
			findings = append(findings, weakened(ruleTestSkipped, e, e.now.lineAt(is.offset), title, "", is.gate))
		}
	})
	return findings
}
