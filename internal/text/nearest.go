package text

import "strings"

// Nearest returns the choice that takes the fewest edits to reach from word, ignoring letter case.
func Nearest(word string, choices []string) string {
	best := ""
	least := 0
	for _, choice := range choices {
		d := editDistance(strings.ToLower(Clip(word, 100)), strings.ToLower(choice))
		if best == "" || d < least {
			best = choice
			least = d
		}
	}
	return best
}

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
