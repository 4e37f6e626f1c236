package finding

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatepost/gatepost/internal/testenv/property"
)

// function is generated code whose catch block looks like every other's.
type function struct {
	name, file string
	logs       bool
	rethrows   bool
}

// layout is a formatter's choices.
type layout struct{ spaced, wrapped, semicolons bool }

func (fn function) lines(l layout) []string {
	call := "report(e,'failed')"
	if fn.logs {
		call = "console.log(e,'failed')"
	}
	body := []string{"  try {", "    start_" + fn.name + "(a,b)", "  } catch (e) {", "    " + call}
	if fn.rethrows {
		body = append(body, "    throw e")
	}
	body = append(body, "  }", "  finish_"+fn.name+"(a,b)")
	var lines []string
	for _, line := range slices.Concat([]string{"function " + fn.name + "(a,b) {"}, body, []string{"}"}) {
		if l.semicolons && !strings.ContainsAny(line, "{}") {
			line += ";"
		}
		if l.spaced {
			line = strings.NewReplacer(",", ", ", "'", `"`).Replace(line)
		}
		if l.wrapped && strings.Contains(line, ",") {
			indent := "\n" + line[:len(line)-len(strings.TrimSpace(line))]
			line = strings.NewReplacer("(", "("+indent+"  ", ")", ","+indent+")").Replace(line)
		}
		lines = append(lines, strings.Split(line, "\n")...)
	}
	return lines
}

// scanProgram returns a finding for each function that logs, and the names of those functions.
func scanProgram(program []function, l layout) (findings []Finding, names []string) {
	files := map[string][]string{}
	for _, fn := range program {
		for _, line := range fn.lines(l) {
			files[fn.file] = append(files[fn.file], line)
			if strings.Contains(line, "console.log") {
				f := Finding{Source: "bans", Rule: "r", Status: Open, File: fn.file, Line: len(files[fn.file]), Column: 5, Subject: line}
				findings = append(findings, f)
				names = append(names, fn.name)
			}
		}
	}
	for i := range findings {
		NewHasher(files[findings[i].File]).Hash(&findings[i])
	}
	return findings, names
}

var fileNames = []string{"a.js", "b.js", "c.js"}

func drawProgram(t *rapid.T) []function {
	program := make([]function, rapid.IntRange(2, 8).Draw(t, "functions"))
	for i := range program {
		program[i] = function{
			name: fmt.Sprint("task", i), file: rapid.SampledFrom(fileNames).Draw(t, "file"),
			logs: rapid.Bool().Draw(t, "logs"), rethrows: rapid.Bool().Draw(t, "rethrows"),
		}
	}
	return program
}

func drawLayout(t *rapid.T) layout {
	return layout{rapid.Bool().Draw(t, "spaced"), rapid.Bool().Draw(t, "wrapped"), rapid.Bool().Draw(t, "semicolons")}
}

func dismissSome(t *rapid.T, findings []Finding) {
	for i := range findings {
		if rapid.Bool().Draw(t, "dismissed") {
			findings[i].Status = Dismissed
		}
	}
}

// requireOwnPairs fails unless each finding is paired with the one of its own function, or with none.
func requireOwnPairs(t *rapid.T, got []int, earlierNames, presentNames []string) {
	for j, name := range presentNames {
		if want := slices.Index(earlierNames, name); got[j] != want {
			t.Fatalf("%s is paired with %d, want %d; earlier: %v", name, got[j], want, earlierNames)
		}
	}
}

func TestBoilerplateCarriesNothingToAnotherFunction(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		program, l := drawProgram(t), drawLayout(t)
		earlier, earlierNames := scanProgram(program, l)
		for i := range program {
			program[i].logs = rapid.Bool().Draw(t, "logs now")
			program[i].file = rapid.SampledFrom(fileNames).Draw(t, "file now")
		}
		present, presentNames := scanProgram(rapid.Permutation(program).Draw(t, "order"), l)
		// Wrapping leaves four equal lines around each finding. Only the files can tell that from a move.
		if !l.wrapped {
			requireOwnPairs(t, Subtract(earlier, present, nil), earlierNames, presentNames)
		}
		dismissSome(t, earlier)
		requireOwnPairs(t, Match(earlier, present, nil), earlierNames, presentNames)
	})
}

func TestFindingsFollowSwappedAndRotatedNames(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		program, l := drawProgram(t), drawLayout(t)
		earlier, earlierNames := scanProgram(program, l)
		dismissSome(t, earlier)
		renamed := rapid.Permutation(fileNames).Draw(t, "names")
		for i := range program {
			program[i].file = renamed[slices.Index(fileNames, program[i].file)]
		}
		present, presentNames := scanProgram(program, l)
		// A diff sees no rename, and lines up the boilerplate of one file with that of another.
		misled := func(i int) Place { return Place{earlier[i].File, earlier[i].Line, earlier[i].Line} }
		requireOwnPairs(t, Match(earlier, present, misled), earlierNames, presentNames)
	})
}

func TestFindingsOutlastAFormatter(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		program := drawProgram(t)
		earlier, earlierNames := scanProgram(program, drawLayout(t))
		dismissSome(t, earlier)
		present, presentNames := scanProgram(program, drawLayout(t))
		requireOwnPairs(t, Match(earlier, present, nil), earlierNames, presentNames)
	})
}

func TestAStoredFindingWithoutTheLaterHashes(t *testing.T) {
	stored := func() []Finding {
		findings, _ := scanProgram([]function{{"load", "a.js", true, false}}, layout{})
		f := &findings[0]
		f.Status = Dismissed
		f.Hashes = Hashes{Subject: f.Hashes.Subject, Words: f.Hashes.Words, Before: f.Hashes.Before, After: f.Hashes.After}
		return findings
	}
	for name, c := range map[string]struct {
		program []function
		want    int
	}{
		"shifted":          {[]function{{"pay", "a.js", false, false}, {"load", "a.js", true, false}}, 0},
		"next line edited": {[]function{{"pay", "a.js", false, false}, {"load", "a.js", true, true}}, 0},
		"file renamed":     {[]function{{"load", "b.js", true, false}}, 0},
		"other file":       {[]function{{"load", "a.js", false, false}, {"pay", "b.js", true, false}}, -1},
		"other function":   {[]function{{"load", "a.js", false, false}, {"pay", "a.js", true, false}}, -1},
	} {
		present, _ := scanProgram(c.program, layout{})
		if got := Match(stored(), present, nil); got[0] != c.want {
			t.Errorf("%s: Match = %v, want %d", name, got, c.want)
		}
	}
}

func TestACopyDoesNotTakeTheDecision(t *testing.T) {
	earlier, _ := scanProgram([]function{{"load", "a.js", true, false}}, layout{})
	earlier[0].Status = Dismissed
	present, _ := scanProgram([]function{{"load", "a.js", true, true}, {"load", "b.js", true, false}}, layout{})
	unmoved := func(int) Place { return Place{"a.js", earlier[0].Line, earlier[0].Line} }
	if got := Match(earlier, present, unmoved); !slices.Equal(got, []int{0, -1}) {
		t.Errorf("Match = %v", got)
	}
}

func TestADecisionOutlastsARenamedFunction(t *testing.T) {
	scanNamed := func(name string) []Finding {
		lines := []string{"function " + name + "() {", "  console.log(e)", "  finish()", "}"}
		f := Finding{File: "a", Line: 2, Subject: lines[1]}
		NewHasher(lines).Hash(&f)
		return []Finding{f}
	}
	if got := Match(with(Dismissed, scanNamed("load")), scanNamed("fetch"), nil); got[0] != 0 {
		t.Errorf("Match = %v", got)
	}
}

func TestThousandsRewordedInOneFile(t *testing.T) {
	var before, after []string
	for i := range 3000 {
		before = append(before, fmt.Sprintf("console.log(order, item%d)", i), fmt.Sprintf("step%d()", i))
		after = append(after, fmt.Sprintf("console.log(order, item%d, more)", i), fmt.Sprintf("step%d()", i))
	}
	for j, i := range Match(scanLines("a", before), scanLines("a", append([]string{"first"}, after...)), nil) {
		if i != j {
			t.Fatalf("finding %d is paired with %d", j, i)
		}
	}
}

// These values are stored in pull request comments.
func TestPinnedHasherValues(t *testing.T) {
	findings, _ := scanProgram([]function{{"load", "a.js", true, false}}, layout{})
	h := findings[0].Hashes
	if got := h.Scope + " " + h.Lead + " " + h.Trail; got != "0cf67f ecbf72 086fd1" {
		t.Errorf("scope, lead and trail = %s", got)
	}
}
