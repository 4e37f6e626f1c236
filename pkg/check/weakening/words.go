package weakening

import (
	"bytes"
	"iter"
	"slices"
	"strings"
)

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || b >= 0x80
}

func isNotWord(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) }

// wordSet is the distinct names, numbers and words of some text.
type wordSet map[string]bool

func wordsOf(s string) wordSet {
	words := wordSet{}
	words.add(s)
	return words
}

func (w wordSet) add(s string) {
	for word := range strings.FieldsFuncSeq(s, isNotWord) {
		w[word] = true
	}
}

// shareIn returns how much of w is in other, from 0 to 1.
func (w wordSet) shareIn(other wordSet) float64 {
	shared := 0
	for word := range w {
		if other[word] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(w), 1))
}

// likeness is 1 for equal sets, and 0 for those that share nothing.
func (w wordSet) likeness(other wordSet) float64 {
	return 2 * w.shareIn(other) * float64(len(w)) / float64(max(len(w)+len(other), 1))
}

// occurrences yields each offset of a literal. Patterns run only there, since they are far slower.
func occurrences(content []byte, literal string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(literal) {
			i := bytes.Index(content[at:], []byte(literal))
			at += i
			if i < 0 || !yield(at) {
				return
			}
		}
	}
}

// longestLine bounds how far from a literal a pattern looks, so that a bundle's one line stays cheap.
const longestLine = 500

// lineAround returns the bounds of the line that holds an offset.
func lineAround(content []byte, offset int) (start, end int) {
	start = max(0, offset-longestLine)
	start += bytes.LastIndexByte(content[start:offset], '\n') + 1
	end = min(len(content), offset+longestLine)
	i := bytes.IndexByte(content[offset:end], '\n')
	if i >= 0 {
		end = offset + i
	}
	return start, end
}

// closing returns the offset just past the bracket that closes the first one from an offset on.
func closing(code []byte, from int) int {
	depth := 0
	for i := from; i < len(code); i++ {
		switch code[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
			if depth <= 0 {
				return i + 1
			}
		}
	}
	return len(code)
}

// opening returns the offset of the innermost bracket that is open at an offset, or -1.
func opening(code []byte, at int) int {
	depth := 0
	for i := at - 1; i >= 0; i-- {
		switch code[i] {
		case ')', ']', '}':
			depth++
		case '(', '[', '{':
			depth--
			if depth < 0 {
				return i
			}
		}
	}
	return -1
}

// statementEnd returns the end of the first line, from an offset on, that leaves no bracket open and
// that no chained call continues.
func statementEnd(code []byte, from int) int {
	for i := from; i < len(code); i++ {
		switch code[i] {
		case '(', '[', '{':
			i = closing(code, i) - 1
		case ')', ']', '}', ';':
			return i
		case '\n':
			if !bytes.HasPrefix(bytes.TrimLeft(code[i:], " \t\n"), []byte(".")) {
				return i
			}
		}
	}
	return len(code)
}

// pairOff takes out of two lists the pairs that have the same key, in order, and tells each to join.
func pairOff[T any](old, now []T, key func(T) string, join func(old, now T)) (oldLeft, nowLeft []T) {
	waiting := map[string][]int{}
	for i, item := range old {
		k := key(item)
		waiting[k] = append(waiting[k], i)
	}
	taken := make([]bool, len(old))
	for _, item := range now {
		k := key(item)
		if len(waiting[k]) == 0 {
			nowLeft = append(nowLeft, item)
			continue
		}
		taken[waiting[k][0]] = true
		if join != nil {
			join(old[waiting[k][0]], item)
		}
		waiting[k] = waiting[k][1:]
	}
	for i, item := range old {
		if !taken[i] {
			oldLeft = append(oldLeft, item)
		}
	}
	return oldLeft, nowLeft
}

// maxComparisons bounds the pairing by likeness. Past it, what is left counts as removed and added.
const maxComparisons = 4_000_000

// pairBest is pairOff by a score: each old item takes the best of the others, if that scores above 0.
func pairBest[T any](old, now []T, score func(old, now T) float64, join func(old, now T)) (oldLeft, nowLeft []T) {
	if len(old)*len(now) > maxComparisons {
		return old, now
	}
	nowLeft = slices.Clone(now)
	for _, item := range old {
		best := -1
		bestScore := 0.0
		for i, candidate := range nowLeft {
			s := score(item, candidate)
			if s > bestScore {
				best, bestScore = i, s
			}
		}
		if best < 0 {
			oldLeft = append(oldLeft, item)
			continue
		}
		if join != nil {
			join(item, nowLeft[best])
		}
		nowLeft = slices.Delete(nowLeft, best, best+1)
	}
	return oldLeft, nowLeft
}
