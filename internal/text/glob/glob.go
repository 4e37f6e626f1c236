// Package glob matches repository paths against the patterns that users write.
//
// The syntax is doublestar's, from the root of the repository. Match asks about a path that exists,
// and Overlap asks whether two patterns could ever match the same one.
package glob

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Validate explains what is wrong with a pattern, if anything is.
func Validate(pattern string) error {
	switch {
	case Clean(pattern) == "":
		return fmt.Errorf(`glob %q is empty: "**" means every file`, pattern)
	case strings.HasPrefix(pattern, "!"):
		return fmt.Errorf("glob %q: negation is not supported; list what to leave out under exclude", pattern)
	case !doublestar.ValidatePattern(pattern):
		return fmt.Errorf("invalid glob %q: check its brackets and braces", pattern)
	}
	return nil
}

// Clean spells a pattern from the root: "./src/" and "/src/" are both "src/**".
func Clean(pattern string) string {
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	if strings.HasSuffix(pattern, "/") {
		return pattern + "**"
	}
	return pattern
}

// Match reports whether a valid pattern matches a whole path. A pattern without wildcards also
// matches everything in the folder that it names.
func Match(pattern, path string) bool {
	pattern = Clean(pattern)
	rest, ok := strings.CutPrefix(path, pattern)
	if ok && (rest == "" || rest[0] == '/') {
		return true
	}
	return doublestar.MatchUnvalidated(pattern, path)
}

// Quote returns a pattern that matches just this path.
func Quote(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(path)
}

// Any reports whether one of the patterns matches path.
func Any(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, path) })
}
