package finding_test

import (
	"fmt"

	"github.com/gatepost/gatepost/pkg/finding"
)

// The code around two equal findings tells which of them was fixed.
func ExampleMatch() {
	at := func(line int, file []string) finding.Finding {
		f := finding.Finding{Source: "bans", Rule: "no-console", File: "a.js", Line: line, Subject: file[line-1]}
		f.Hash(file)
		return f
	}
	before := []string{"function open() {", "  console.log(id)", "}", "function close() {", "  console.log(id)", "}"}
	after := []string{"function open() {", "}", "function close() {", "\tconsole.log(id)", "}"}

	earlier := []finding.Finding{at(2, before), at(5, before)}
	pairs := finding.Match(earlier, []finding.Finding{at(4, after)}, nil)
	fmt.Println("line 4 was line", earlier[pairs[0]].Line)
	// Output: line 4 was line 5
}
