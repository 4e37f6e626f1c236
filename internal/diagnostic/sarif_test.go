package diagnostic

import (
	"fmt"
	"strings"
	"testing"
)

func sarif(run string, results ...string) string {
	if !strings.Contains(run, `"tool"`) {
		run += `"tool": {"driver": {"name": "t"}},`
	}
	return `{"version": "2.1.0", "runs": [{` + run + `"results": [` + strings.Join(results, ",") + `]}]}`
}

func at(artifact, region string) string {
	return fmt.Sprintf(`{"message": {"text": "m"}, "locations": [{"physicalLocation": {"artifactLocation": {%s}, "region": {%s}}}]}`, artifact, region)
}

func TestSARIFLevelsAndRules(t *testing.T) {
	const run = `"tool": {"driver": {"name": "t", "rules": [
			{"id": "first", "defaultConfiguration": {"level": "note"}},
			{"id": "strict", "defaultConfiguration": {"level": "error"}},
			{"id": "eased", "defaultConfiguration": {"level": "error"}}]},
		"extensions": [{"name": "pack", "rules": [{"id": "packed", "defaultConfiguration": {"level": "error"}}]}]},
		"invocations": [{"executionSuccessful": true, "ruleConfigurationOverrides": [{"descriptor": {"index": 2}, "configuration": {"level": "note"}}]}],`
	result := func(fields string) string { return `{"message": {"text": "m"}, ` + fields + `}` }
	expect(t, Origin{}, "", sarif(run,
		result(`"ruleId": "unknown"`),
		result(`"ruleId": "unknown", "ruleIndex": -1`),
		result(`"ruleId": "strict"`),
		result(`"ruleId": "strict/sub/part"`),
		result(`"ruleIndex": 1`),
		result(`"ruleIndex": 1, "level": "warning"`),
		result(`"ruleId": "eased"`),
		result(`"rule": {"index": 0, "toolComponent": {"index": 0}}`),
		result(`"ruleId": "packed"`),
		result(`"ruleId": "strict", "kind": "review"`),
		result(`"ruleId": "strict", "kind": "pass"`),
		result(`"ruleId": "strict", "baselineState": "absent"`),
		result(`"ruleId": "strict", "suppressions": []`),
		result(`"ruleId": "strict", "suppressions": [{"status": "rejected"}]`),
		result(`"ruleId": "strict", "suppressions": [{"status": "accepted"}, {"status": "underReview"}]`),
		result(`"ruleId": "strict", "suppressions": [{"status": "accepted", "justification": "known"}]`),
		result(`"ruleId": "strict", "suppressions": [{"kind": "inSource"}]`),
	),
		":0:0 minor [unknown] m", ":0:0 minor [unknown] m", ":0:0 major [strict] m", ":0:0 major [strict/sub/part] m",
		":0:0 major [strict] m", ":0:0 minor [strict] m", ":0:0 trivial [eased] m", ":0:0 major [packed] m", ":0:0 major [packed] m",
		":0:0 trivial [strict] m", ":0:0 major [strict] m", ":0:0 major [strict] m", ":0:0 major [strict] m",
		":0:0 major [strict] m (known)", ":0:0 major [strict] m (suppressed in the tool)")
}

func TestSARIFMessages(t *testing.T) {
	const run = `"tool": {"driver": {"name": "t", "globalMessageStrings": {"g": {"text": "global {0}"}, "r": {"text": "hidden"}},
		"rules": [{"id": "x", "messageStrings": {"r": {"text": "{1} and {0} in {{{0}}} {7}"}}}]}},`
	for message, want := range map[string]string{
		`"id": "r", "arguments": ["a{1}", "b"]`:  "b and a{1} in {a{1}} {7}",
		`"id": "g", "arguments": ["a"]`:          "global a",
		`"text": "use {{}}", "id": "r"`:          "use {}",
		`"text": "type {a: {b: 1}}"`:             "type {a: {b: 1}}",
		`"text": "from [user input](1) a[i](0)"`: "from user input a[i](0)",
	} {
		expect(t, Origin{}, "", sarif(run, `{"ruleId": "x", "message": {`+message+`}}`), ":0:0 minor [x] "+want)
	}
}

func TestSARIFPlaces(t *testing.T) {
	origin := originOf(t, map[string]string{"a+b c.js": "", "a%20b.js": "", "a b.js": "", "web/src/x.js": "😀 one\ntwo\nthree\n", "x.js": ""})
	const run = `"artifacts": [{"location": {"uri": "x.js", "uriBaseId": "SRC"}}], "originalUriBaseIds": {
		"ROOT": {"uri": "file:///C:/work/app/"}, "WEB": {"uri": "web/", "uriBaseId": "ROOT"}, "SRC": {"uri": "src/", "uriBaseId": "WEB"},
		"BARE": {}, "LOOP": {"uri": "l/", "uriBaseId": "LOOP"}},`
	for _, c := range [][3]string{
		{`"uri": "a+b%20c.js"`, ``, "a+b c.js:0:0"},
		{`"uri": "a%2520b.js"`, ``, "a%20b.js:0:0"},
		{`"uri": "a%20b.js"`, ``, "a b.js:0:0"},
		{`"uri": "x.js", "uriBaseId": "SRC"`, `"startLine": 2`, "web/src/x.js:2:0"},
		{`"uri": "x.js", "uriBaseId": "BARE"`, ``, "x.js:0:0"},
		{`"uri": "x.js", "uriBaseId": "%SRCROOT%"`, ``, "x.js:0:0"},
		{`"uri": "x.js", "uriBaseId": "LOOP"`, ``, "x.js:0:0"},
		{`"index": 0`, `"startLine": 1, "startColumn": 4`, "web/src/x.js:1:3"},
		{`"index": 0`, `"charOffset": 8`, "web/src/x.js:2:2"},
		{`"index": 0`, `"byteOffset": 13, "byteLength": 2`, "web/src/x.js:3:1"},
		{`"index": 0`, `"startLine": 2, "endLine": 3, "endColumn": 1`, "web/src/x.js:2:0"},
		{`"index": 9`, `"startLine": 2`, ":0:0"},
	} {
		expect(t, origin, "", sarif(run, at(c[0], c[1])), c[2]+" minor [] m")
	}
	expect(t, origin, "", sarif(run+`"columnKind": "unicodeCodePoints",`, at(`"index": 0`, `"startLine": 1, "startColumn": 3, "endLine": 2`)),
		"web/src/x.js:1:3 minor [] m to 2")
}

func TestSARIFThatSaysTheToolFailed(t *testing.T) {
	const crash = `"toolExecutionNotifications": [{"level": "error", "message": {"text": "out of memory"}}]`
	for report, want := range map[string]string{
		`{"runs": []}`:                  "no tool ran",
		`{"runs": [{}]}`:                `no "results"`,
		`{"runs": [{"results": null}]}`: `no "results"`,
		sarif(`"invocations": [{"executionSuccessful": false, ` + crash + `}],`): "(executionSuccessful is false): out of memory",
		sarif(`"invocations": [{` + crash + `}],`):                               "failed: out of memory",
	} {
		if _, err := Read(t.Context(), []byte(report), "", Origin{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", report, err, want)
		}
	}
	if out := expect(t, Origin{}, "", sarif(`"invocations": [{"executionSuccessful": true, `+crash+`}],`)); !out.Partial {
		t.Error("a run with errors of its own may resolve findings")
	}
}

func TestSARIFPartialFingerprintsAreOnlyIngredients(t *testing.T) {
	result := func(rule, message string) string {
		return fmt.Sprintf(`{"ruleId": %q, "message": {"text": %q}, "partialFingerprints": {"hash/v1": "abc"}}`, rule, message)
	}
	first, _ := Read(t.Context(), []byte(sarif("", result("a", "one"), result("b", "one"), result("b", "one"))), "", Origin{})
	reworded, _ := Read(t.Context(), []byte(sarif("", result("a", "two"))), "", Origin{})
	a, b, twin := first.Findings[0].Fingerprint, first.Findings[1].Fingerprint, first.Findings[2].Fingerprint
	if a != reworded.Findings[0].Fingerprint || a == b || b == twin {
		t.Errorf("fingerprints %s %s %s, reworded %s", a, b, twin, reworded.Findings[0].Fingerprint)
	}
}

func TestSARIFFromASecretScannerIsSecret(t *testing.T) {
	run := `"tool": {"driver": {"name": "t", "rules": [{"id": "key", "properties": {"tags": ["Secret"]}}]}},`
	out, _ := Read(t.Context(), []byte(sarif(run, `{"ruleId": "key"}`, `{"ruleId": "other"}`)), "", Origin{})
	if !out.Findings[0].Secret || out.Findings[1].Secret {
		t.Errorf("secret: %v and %v", out.Findings[0].Secret, out.Findings[1].Secret)
	}
}

func TestSARIFFixNeedsToKnowWhatItsColumnsCount(t *testing.T) {
	origin := originOf(t, map[string]string{"a.js": "😀abc\n"})
	result := strings.TrimSuffix(at(`"uri": "a.js"`, `"startLine": 1`), "}") + `, "fixes": [{"artifactChanges": [{"artifactLocation": {"uri": "a.js"},
		"replacements": [{"deletedRegion": {"startLine": 1, "startColumn": 3, "endColumn": 4}}]}]}]}`
	for run, want := range map[string]string{
		`"columnKind": "utf16CodeUnits",`:    ` => "😀bc"`,
		`"columnKind": "unicodeCodePoints",`: ` => "😀ac"`,
		``:                                   "",
	} {
		expect(t, origin, "", sarif(run, result), "a.js:1:0 minor [] m"+want)
	}
}
