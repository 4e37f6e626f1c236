package format

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatepost/gatepost/internal/testenv/property"
)

func TestApplyingEverySuggestionGivesTheFormattedText(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "b", " a"}), 1, 8)
	property.Check(t, func(t *rapid.T) {
		have, want := lines.Draw(t, "have"), lines.Draw(t, "want")
		var got []string
		done := 0
		for _, e := range replacements(have, want) {
			if e.from < done || e.to <= e.from {
				t.Fatalf("%+v overlaps another edit or replaces no line", e)
			}
			if len(want) > 1 && slices.Equal(e.lines, []string{""}) {
				t.Fatalf("%+v would be taken for a deletion", e)
			}
			got, done = slices.Concat(got, have[done:e.from], e.lines), e.to
		}
		if got = append(got, have[done:]...); !slices.Equal(got, want) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestOneSuggestionMendsNearbyPlaces(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "b", " a"}), 1, 8)
	property.Check(t, func(t *rapid.T) {
		have, want := lines.Draw(t, "have"), lines.Draw(t, "want")
		edits := replacements(have, want)
		if len(edits) == 0 {
			return
		}
		whole := span(have, edits)
		got := slices.Concat(have[:whole.from], whole.lines, have[whole.to:])
		if !slices.Equal(got, want) {
			t.Fatalf("got %q", got)
		}
	})
}
