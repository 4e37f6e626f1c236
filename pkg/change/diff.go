package change

import (
	"slices"
	"sort"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// diffPatience bounds the search for a minimal diff. Past it the hunks are right but coarser.
const diffPatience = 5 * time.Second

// exactLimit is the most lines, of both versions together, that are compared in one piece. That takes
// quadratic time, so more are first cut at the lines that each version has once.
const exactLimit = 2000

// MapLines compares two versions of a file, given as lines without their endings.
func MapLines(old, now []string) LineMap {
	a, b := sharedLines(old, now)
	d := differ{deadline: time.Now().Add(diffPatience), next: linePair{1, 1}}
	start := linePair{}
	for _, anchor := range anchors(a.symbols, b.symbols) {
		d.compare(a.slice(start.old, anchor.old), b.slice(start.now, anchor.now))
		d.keep(a.numbers[anchor.old], b.numbers[anchor.now])
		start = linePair{anchor.old + 1, anchor.now + 1}
	}
	d.compare(a.slice(start.old, len(a.symbols)), b.slice(start.now, len(b.symbols)))
	d.keep(len(old)+1, len(now)+1)
	return d.hunks
}

// linePair is a place in each version.
type linePair struct{ old, now int }

// version is some lines of a file: one character for each, which is what the library compares, and
// their numbers.
type version struct {
	symbols []rune
	numbers []int
}

func (v version) slice(from, to int) version { return version{v.symbols[from:to], v.numbers[from:to]} }

func (v *version) add(symbol rune, number int) {
	v.symbols = append(v.symbols, symbol)
	v.numbers = append(v.numbers, number)
}

// sharedLines leaves out the lines that only one version has. They cannot be kept, and after a
// formatter has run they are nearly all.
func sharedLines(old, now []string) (a, b version) {
	const unshared, surrogates, afterSurrogates = 0, 0xD800, 0xE000
	known := make(map[string]rune, len(old))
	for _, line := range old {
		known[line] = unshared
	}
	next := rune(unshared + 1)
	for i, line := range now {
		symbol, inOld := known[line]
		if inOld && symbol == unshared && next <= utf8.MaxRune {
			symbol = next
			known[line] = next
			next++
			if next == surrogates {
				next = afterSurrogates
			}
		}
		if symbol != unshared {
			b.add(symbol, i+1)
		}
	}
	for i, line := range old {
		if known[line] != unshared {
			a.add(known[line], i+1)
		}
	}
	return a, b
}

// anchors returns the indexes of the longest series of symbols that each version has once, and in
// the same order. It returns none for versions that are short enough to compare whole.
func anchors(a, b []rune) []linePair {
	if len(a)+len(b) <= exactLimit {
		return nil
	}
	type tally struct{ inA, inB, indexInB int }
	tallies := make([]tally, slices.Max(a)+1)
	for _, symbol := range a {
		tallies[symbol].inA++
	}
	for j, symbol := range b {
		tallies[symbol].inB++
		tallies[symbol].indexInB = j
	}
	type link struct {
		linePair
		previous *link
	}
	// ends[n] is the series of n+1 symbols that ends earliest in b.
	var ends []*link
	for i, symbol := range a {
		t := tallies[symbol]
		if t.inA != 1 || t.inB != 1 {
			continue
		}
		l := &link{linePair: linePair{i, t.indexInB}}
		n := sort.Search(len(ends), func(n int) bool { return ends[n].now > l.now })
		if n > 0 {
			l.previous = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, nil)
		}
		ends[n] = l
	}
	if len(ends) == 0 {
		return nil
	}
	var series []linePair
	for l := ends[len(ends)-1]; l != nil; l = l.previous {
		series = append(series, l.linePair)
	}
	slices.Reverse(series)
	return series
}

// differ builds hunks from the lines that are kept.
type differ struct {
	deadline time.Time
	hunks    LineMap
	// next is the lines after the last that were kept.
	next linePair
}

func (d *differ) keep(oldLine, newLine int) {
	if (linePair{oldLine, newLine}) != d.next {
		d.hunks = append(d.hunks, Hunk{d.next.old, oldLine - d.next.old, d.next.now, newLine - d.next.now})
	}
	d.next = linePair{oldLine + 1, newLine + 1}
}

func (d *differ) compare(a, b version) {
	if len(a.symbols) == 0 || len(b.symbols) == 0 {
		return
	}
	// To the library a timeout of zero is none.
	library := diffmatchpatch.DiffMatchPatch{DiffTimeout: max(time.Until(d.deadline), time.Nanosecond)}
	var at linePair
	for _, run := range library.DiffMainRunes(a.symbols, b.symbols, false) {
		n := utf8.RuneCountInString(run.Text)
		switch run.Type {
		case diffmatchpatch.DiffEqual:
			for i := range n {
				d.keep(a.numbers[at.old+i], b.numbers[at.now+i])
			}
			at = linePair{at.old + n, at.now + n}
		case diffmatchpatch.DiffDelete:
			at.old += n
		case diffmatchpatch.DiffInsert:
			at.now += n
		}
	}
}
