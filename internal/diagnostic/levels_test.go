package diagnostic

import (
	"fmt"
	"testing"

	"github.com/gatepost/gatepost/pkg/finding"
)

func TestLevelsMeanWhatTheirToolsSay(t *testing.T) {
	scanned := func(tool, rule, result string) string {
		return sarif(fmt.Sprintf(`"tool": {"driver": {"name": %q, "rules": [{%s}]}},`, tool, rule), `{"ruleIndex": 0`+result+`}`)
	}
	risk := func(score string) string { return `"properties": {"security-severity": ` + score + `}` }
	for report, want := range map[string]finding.Severity{
		scanned("Gitleaks", ``, ``):                                                           finding.Major,
		scanned("TruffleHog", ``, `, "level": "warning"`):                                     finding.Major,
		scanned("Trivy", `"properties": {"tags": ["secret"]}`, `, "level": "note"`):           finding.Major,
		scanned("Semgrep OSS", `"id": "generic.secrets.security.detected-jwt"`, ``):           finding.Major,
		scanned("Semgrep OSS", `"defaultConfiguration": {"level": "note"}`, ``):               finding.Trivial,
		scanned("CodeQL", risk(`"7.0"`), ``):                                                  finding.Major,
		scanned("CodeQL", risk(`"6.9"`), ``):                                                  finding.Minor,
		scanned("CodeQL", risk(`"6.1"`), `, "level": "error"`):                                finding.Major,
		scanned("t", risk(`"HIGH"`), ``):                                                      finding.Major,
		scanned("t", ``, `, "level": "note", `+risk(`4`)):                                     finding.Minor,
		scanned("t", risk(`"3.9"`), `, "level": "note"`):                                      finding.Trivial,
		"::warning file=a,line=1,endLine=1::Found unverified AWS result\n":                    finding.Major,
		"::warning file=a,line=1::m\n":                                                        finding.Minor,
		"::notice file=a,line=1::m\n":                                                         finding.Trivial,
		"a.py:1:0: E0602: Undefined variable 'x' (undefined-variable)\n":                      finding.Major,
		"a.py:1:0: W0611: Unused import os (unused-import)\n":                                 finding.Minor,
		"a.py:1:0: C0114: Missing module docstring (missing-module-docstring)\n":              finding.Trivial,
		"a.py:1:0: I0011: Locally disabling x (locally-disabled)\n":                           finding.Trivial,
		"a.py:1:1: I001 Import block is un-sorted\n":                                          finding.Major,
		"a.rb:1:1: W: Lint/Debugger: Remove debugger entry point.\n":                          finding.Minor,
		`<checkstyle><file name="a"><error severity="info" message="m"/></file></checkstyle>`: finding.Trivial,
	} {
		out, err := Read(t.Context(), []byte(report), "", Origin{})
		if err != nil || len(out.Findings) != 1 || out.Findings[0].Severity != want {
			t.Errorf("%s: %+v, %v; want %s", report, out.Findings, err, want)
		}
	}
}
