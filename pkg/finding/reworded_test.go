package finding

import (
	"strconv"
	"strings"
	"testing"
)

func TestNeighbourIsNotTakenForARewording(t *testing.T) {
	code := strings.Fields("a b c d e f g h i j")
	review := func(status Status, title string, line int) []Finding {
		f := Finding{Source: "review", Format: FormatReview, Kind: Defect, Status: status, File: "a", Line: line, Title: title, Subject: title}
		f.Hash(code)
		return []Finding{f}
	}
	const first, other = "The total ignores the discount", "The user's name is not escaped"
	for _, c := range []struct {
		status   Status
		was, now string
		// The earlier finding was on line 5, which the diff carries to from..to.
		line, from, to int
		// withoutDiff is true if the answer is the same when no diff is known.
		same, withoutDiff bool
	}{
		{Open, first, "Coupon is never applied", 6, 5, 5, true, true},
		{Open, first, "Discounts go unused", 7, 5, 5, true, false},
		{Open, first, other, 7, 5, 5, false, true},
		{Dismissed, first, "Coupon is never applied", 5, 5, 5, true, true},
		{Dismissed, first, "Discounts go unused", 6, 5, 5, true, true},
		{Dismissed, first, "Discounts go unused", 4, 5, 5, true, true},
		{Dismissed, first, other, 6, 5, 5, false, true},
		{Dismissed, first, other, 3, 5, 5, false, true},
		{Dismissed, first, "The total can overflow", 7, 5, 5, false, true},
		{Dismissed, first, "Discount is left out of totals", 7, 5, 5, true, false},
		{Dismissed, first, other, 5, 5, 9, false, false},
		{Dismissed, "合计忽略了折扣", "折扣没有生效", 6, 5, 5, true, true},
		{Dismissed, "合计忽略了折扣", "用户名未转义", 6, 5, 5, false, true},
	} {
		carries := []Carry{func(int) Place { return Place{"a", c.from, c.to} }}
		if c.withoutDiff {
			carries = append(carries, nil)
		}
		for _, carry := range carries {
			if got := Match(review(c.status, c.was, 5), review(Open, c.now, c.line), carry)[0] == 0; got != c.same {
				t.Errorf("%+v, with a diff %v: paired = %v", c, carry != nil, got)
			}
		}
	}
}

// BenchmarkNothingPairs is the worst case: one file whose stored findings all gave way to others.
func BenchmarkNothingPairs(b *testing.B) {
	const count = 5000
	findings := func(word string) []Finding {
		code, all := make([]string, count), make([]Finding, count)
		for i := range code {
			code[i] = word + strconv.Itoa(i)
		}
		for i := range all {
			all[i] = Finding{Source: "bans", Rule: "r", File: "a", Line: i + 1, Subject: code[i]}
			all[i].Hash(code)
		}
		return all
	}
	earlier, present := findings("old"), findings("new")
	for b.Loop() {
		Match(earlier, present, nil)
	}
}
