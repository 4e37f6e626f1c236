package command

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
)

// fixFlags make the common linters and formatters mend files in place.
var fixFlags = []string{"--fix", "--fix-only", "--write", "--apply", "--autocorrect", "--autocorrect-all", "--in-place"}

// asksForFixes reports whether the command shows that it writes. The engine would find that out,
// at the cost of running the tools beside it twice.
func (e *entry) asksForFixes() bool {
	return slices.ContainsFunc(e.words(), func(word string) bool { return slices.Contains(fixFlags, word) })
}

// cacheFlags take the place of a tool's own cache.
var cacheFlags = []string{"--cache-location", "--cache-dir", "--cache-file", "--cacheDirectory", "--tsBuildInfoFile"}

// caches lists, from the root, the places in the repository that the command names for a cache.
func (e *entry) caches() (places []string) {
	words := e.words()
	for i, word := range words {
		flag, place, hasValue := strings.Cut(word, "=")
		if !slices.Contains(cacheFlags, flag) {
			continue
		}
		if !hasValue && i+1 < len(words) {
			place = words[i+1]
		}
		fromRoot := path.Join(e.Dir, place)
		if place != "" && !path.IsAbs(place) && filepath.IsLocal(fromRoot) {
			places = append(places, fromRoot)
		}
	}
	return places
}

// RefuseRewrites fails if a file of the change no longer holds the head's content, since a tool
// does not report what it has mended.
func RefuseRewrites(ctx context.Context, checkout *toolrun.Checkout, advice string) error {
	if !checkout.IsHead() {
		return nil
	}
	rewritten, err := checkout.Rewritten(ctx, checkout.Touched)
	rewritten = slices.DeleteFunc(rewritten, checkout.Config.Excludes)
	if err != nil || len(rewritten) == 0 {
		return err
	}
	return fmt.Errorf("it rewrites %s, so its report is not about what is being committed: %s", text.List(rewritten, 3), advice)
}
