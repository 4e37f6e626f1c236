package text

import (
	"slices"
	"strings"
)

// Nearest returns the choice that word is most likely a slip for, ignoring letter case. It returns
// "" if none is near: a slip changes at most a third of a word, or drops or adds its ending.
func Nearest(word string, choices []string) string {
	word = strings.ToLower(Clip(word, 100))
	best := ""
	least := 0
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		d := editDistance(word, lower)
		shorter := min(len(word), len(lower))
		sameStem := shorter >= 4 && word[:shorter] == lower[:shorter]
		isNear := d <= max(1, shorter/3) || sameStem || d == 2 && sortedBytes(word) == sortedBytes(lower)
		if isNear && (best == "" || d < least) {
			best = choice
			least = d
		}
	}
	return best
}

// sortedBytes is equal for two words that differ only by swapped letters.
func sortedBytes(s string) string { return string(slices.Sorted(slices.Values([]byte(s)))) }

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
