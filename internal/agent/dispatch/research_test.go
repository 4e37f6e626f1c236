package dispatch

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
)

func TestBriefs(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{"src/a b.js": "1\n2\n", ".gitignore": "ignored.js\n"})
	r.Write(map[string]string{"new.js": "1", "ignored.js": "1\n"})
	kinds := map[string]string{
		"src/a b.js:2": "repo", "./src/a b.js:1-2": "repo", "new.js:1": "repo", "https://example.com:443": "web",
		"src/a b.js:3": "unknown", "src/a b.js:0": "unknown", "src:1": "unknown", "ignored.js:1": "unknown", "../x:1": "unknown",
		".git/HEAD:1": "unknown", "new.js": "unknown", "ftp://example.com/a": "unknown", "": "unknown",
	}
	var claims []Claim
	for citation := range kinds {
		claims = append(claims, Claim{ID: "of " + citation, Citation: citation})
	}
	for recommendation, want := range map[string]string{
		`{"based_on": ["of new.js:1"]}`:                               "repo 9",
		`{"based_on": ["of new.js:1", "of https://example.com:443"]}`: "mixed 9",
		`{"based_on": ["nothing"]}`:                                   "none 10",
		`"just do it"`:                                                " 10",
	} {
		brief := fmt.Sprintf(`{"structured_output": {"question": "q", "findings": %s, "recommendation": %s}}`, encode(claims), recommendation)
		research, err := CheckBrief(t.Context(), r.Dir, []byte(brief))
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(" ", len(research.Violations))
		if research.Recommendation != nil {
			got = research.Recommendation.Provenance + got
		}
		if got != want || research.OK {
			t.Errorf("%s: got %q, want %q", recommendation, got, want)
		}
		for _, claim := range research.Findings {
			if claim.Kind != kinds[claim.Citation] {
				t.Errorf("%q is %s", claim.Citation, claim.Kind)
			}
		}
	}
	for brief, code := range map[string]string{
		`{"findings": [{}]}`: "malformed-brief", `{"question": "q", "findings": []}`: "malformed-brief",
		`{"question": "q", "findings": [{"id": "a"}, {"id": "a"}]}`: "duplicate-finding-id",
	} {
		if _, err := CheckBrief(t.Context(), r.Dir, []byte(brief)); err == nil || !strings.Contains(err.Error(), code) {
			t.Errorf("%s: %v", brief, err)
		}
	}
}
