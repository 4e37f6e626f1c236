package finding

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// scan makes a finding of each line that holds "log". The lines are given joined by "|".
func scan(file, code string) []Finding { return scanLines(file, strings.Split(code, "|")) }

func scanLines(file string, lines []string) []Finding {
	var findings []Finding
	for i, line := range lines {
		if strings.Contains(line, "log") {
			f := Finding{Source: "bans", Rule: "r", Kind: Defect, Status: Open, File: file, Line: i + 1, Subject: line}
			f.Hash(lines)
			findings = append(findings, f)
		}
	}
	return findings
}

func with(status Status, findings []Finding) []Finding {
	findings[0].Status = status
	return findings
}

func TestMatch(t *testing.T) {
	for name, c := range map[string]struct {
		earlier, present []Finding
		want             []int
	}{
		"shifted and re-indented":  {scan("a", "f|log(x)|g"), scan("a", "n|m|f|   log(x)|g"), []int{0}},
		"first of two equal fixed": {scan("a", "f|log(x)|g|h|i|log(x)|j"), scan("a", "f|g|h|i|log(x)|j"), []int{1}},
		"equal one added above":    {scan("a", "f|log(x)|g"), scan("a", "n|log(x)|m|f|log(x)|g"), []int{-1, 0}},
		"functions swapped":        {scan("a", "f|log(x)|}|g|log(x)|}"), scan("a", "g|log(x)|}|f|log(x)|}"), []int{1, 0}},
		"file renamed":             {scan("a", "f|log(x)|g"), scan("b", "f|log(x)|g"), []int{0}},
		"one-line file renamed":    {scan("a", "log(x)"), scan("b", "log(x)"), []int{0}},
		"same line, other file":    {scan("a", "f|log(x)|g"), scan("b", "n|log(x)|m"), []int{-1}},
		"trailing comment edited":  {scan("a", "f|log(x) // one|g"), scan("a", "f|log(x) // quite another thing|h"), []int{0}},
		"unlike line in its place": {scan("a", "f|log(x)|g"), scan("a", "f|log(user.password, token)|g"), []int{-1}},
		"like line elsewhere":      {scan("a", "f|c.log(x)|g"), scan("a", "f|g|n|m|c.log(y)|k"), []int{-1}},
		"moved within the file":    {scan("a", "f|log(x)|g"), scan("a", "f|g|n|m|log(x)|k"), []int{0}},
		"dismissal does not move":  {with(Dismissed, scan("a", "f|log(x)|g")), scan("a", "f|g|n|m|log(x)|k"), []int{-1}},
		"nor stay in new code":     {with(Dismissed, scan("a", "f|log(x)|g")), scan("a", "n|log(x)|m"), []int{-1}},
		"but stays at the top":     {with(Dismissed, scan("a", "log(x)|g")), scan("a", "log(x)|m"), []int{0}},
		"live before resolved":     {with(Resolved, scan("a", "f|log(x)|g|h|log(x)|i")), scan("a", "n|m|log(x)|k"), []int{1}},
		"resolved one returns":     {with(Resolved, scan("a", "f|log(x)|g|h|log(x)|i")), scan("a", "f|log(x)|g|h|i"), []int{0}},
	} {
		if got := Match(c.earlier, c.present, nil); !slices.Equal(got, c.want) {
			t.Errorf("%s: Match = %v, want %v", name, got, c.want)
		}
	}
}

func TestSubtractNeedsAnEqualSubject(t *testing.T) {
	base, head := scan("a", "f|c.log(a == b)|g"), scan("a", "f|c.log(a != b)|g")
	if got := Subtract(base, head, nil); got[0] != -1 {
		t.Error("an altered line passed as old")
	}
	if got := Match(base, head, nil); got[0] != 0 {
		t.Error("an altered line lost its thread")
	}
}

func TestRewordedReviewerFinding(t *testing.T) {
	code := strings.Split("a|b|c|d|e|f|g|h|i|j|k|l", "|")
	review := func(title string, line int, lines []string) Finding {
		f := Finding{Source: "review", Format: FormatReview, Kind: Defect, File: "a", Line: line, Subject: title}
		f.Hash(lines)
		return f
	}
	earlier := []Finding{review("Total ignores the discount", 3, code)}
	shifted := append([]string{"v", "w", "x", "y", "z"}, code...)
	for name, c := range map[string]struct {
		present []Finding
		want    []int
	}{
		"off by one":             {[]Finding{review("Coupon is never applied", 4, code)}, []int{0}},
		"off by one, code moved": {[]Finding{review("Coupon is never applied", 7, shifted)}, []int{0}},
		"other code":             {[]Finding{review("Coupon is never applied", 10, code)}, []int{-1}},
		"other code, same line":  {[]Finding{review("Coupon is never applied", 3, shifted)}, []int{-1}},
		"the closer one wins":    {[]Finding{review("Leak", 2, code), review("Coupon is never applied", 3, code)}, []int{-1, 0}},
	} {
		if got := Match(earlier, c.present, nil); !slices.Equal(got, c.want) {
			t.Errorf("%s: Match = %v, want %v", name, got, c.want)
		}
	}
}

// tracked is a line and, if it is a finding of the first revision, that finding's index.
type tracked struct {
	code   string
	origin int
}

// history is a random file, in which all findings are equal, and its random edits.
type history struct {
	*rand.Rand
	serial int
}

func (h *history) filler() tracked {
	h.serial++
	return tracked{fmt.Sprintf("step%d()", h.serial), -1}
}

func (h *history) file() (lines []tracked) {
	for origin := range 1 + h.IntN(6) {
		for range 2 + h.IntN(3) {
			lines = append(lines, h.filler())
		}
		lines = append(lines, tracked{"log(x)", origin}, h.filler(), tracked{"}", -1}, h.filler())
	}
	return lines
}

// edit inserts, re-indents, and either adds or fixes findings. One fixed and an equal one added
// is a move by definition, so a history does only one of the two.
func (h *history) edit(lines []tracked, edits int) []tracked {
	lines, adds := slices.Clone(lines), h.IntN(2) == 0
	for range edits {
		switch at := h.IntN(len(lines)); h.IntN(3) {
		case 0:
			lines = slices.Insert(lines, at, h.filler())
		case 1:
			lines[at].code = "\t " + lines[at].code
		case 2:
			if adds {
				lines = slices.Insert(lines, at, h.filler(), h.filler(), tracked{"log(x)", -1}, h.filler(), h.filler())
			} else if i := slices.IndexFunc(lines[at:], func(l tracked) bool { return l.origin >= 0 }); i >= 0 {
				lines = slices.Delete(lines, at+i, at+i+1)
			}
		}
	}
	return lines
}

func findingsOf(file string, lines []tracked) (findings []Finding, origins []int) {
	var code []string
	for _, l := range lines {
		if code = append(code, l.code); strings.Contains(l.code, "log") {
			origins = append(origins, l.origin)
		}
	}
	return scanLines(file, code), origins
}

func TestEqualLinesKeepTheirOwnThreads(t *testing.T) {
	for seed := range uint64(3000) {
		h := &history{Rand: rand.New(rand.NewPCG(seed, 1))}
		before := h.file()
		earlier, _ := findingsOf("a", before)

		// With the old commit gone, one edit leaves enough surrounding code.
		present, want := findingsOf("a", h.edit(before, 1))
		if got := Match(earlier, present, nil); !slices.Equal(got, want) {
			t.Fatalf("seed %d, no diff: Match = %v, want %v", seed, got, want)
		}

		// With the diff, any number of edits and a rename do no harm.
		present, want = findingsOf("b", h.edit(before, 30))
		carry := func(i int) Place {
			if at := slices.Index(want, i); at >= 0 {
				return Place{"b", present[at].Line, present[at].Line}
			}
			return Place{File: "b"}
		}
		if got := Match(earlier, present, carry); !slices.Equal(got, want) {
			t.Fatalf("seed %d, with the diff: Match = %v, want %v", seed, got, want)
		}
	}
}

func TestNoFindingIsLostOrDoubled(t *testing.T) {
	for seed := range uint64(3000) {
		h := &history{Rand: rand.New(rand.NewPCG(seed, 2))}
		before := h.file()
		after := h.edit(before, 30)
		h.Shuffle(h.IntN(len(after)), func(i, j int) { after[i], after[j] = after[j], after[i] })
		earlier, _ := findingsOf("a", before)
		present, _ := findingsOf("a", after)
		got := Match(earlier, present, nil)
		paired := slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(got), func(i int) bool { return i < 0 }))))
		fresh := len(present) - min(len(earlier), len(present))
		if len(got) != len(present) || len(paired) != len(present)-fresh || strings.Count(fmt.Sprint(got), "-1") != fresh {
			t.Fatalf("seed %d: %d earlier, Match = %v", seed, len(earlier), got)
		}
	}
}
