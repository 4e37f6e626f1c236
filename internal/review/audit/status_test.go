package audit

import (
	"errors"
	"testing"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
)

func TestAFindingInNoFileIsRefused(t *testing.T) {
	f := openAudit(t)
	for _, file := range []string{"no/such.js", "../tree/../x.js", f.t.TempDir()} {
		_, err := f.tryReport("security", fault("db.js", "S2-major", "Real"), fault(file, "S2-major", "Invented"))
		if refusal, ok := errors.AsType[*evidence.Refusal](err); !ok || refusal.Code != unknownFile {
			t.Errorf("%s: %v", file, err)
		}
	}
	if listing, err := f.List(t.Context(), ""); err != nil || len(listing.Findings) != 0 {
		t.Errorf("a refused report left %v, %v", listing, err)
	}
}

func TestStatusAndList(t *testing.T) {
	f := openAudit(t)
	recorded, err := f.tryReport("security", fault("db.js", "S2-major", "Injection"), fault("db.js", "S4-nit", "Long name"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := f.Decide(t.Context(), Decision{Fingerprint: recorded.Appended[0], Verb: "accept"}); err != nil {
		t.Fatal(err)
	}
	listing, err := f.List(t.Context(), "Accepted")
	if err != nil || len(listing.Findings) != 1 || listing.Findings[0].Summary != "Injection" {
		t.Errorf("listed %v, %v", listing, err)
	}
	overview, err := f.Status(t.Context())
	if err != nil || overview.Open.Worktree != f.worktree || overview.Counts[Raised] != 1 || overview.Counts[Accepted] != 1 {
		t.Errorf("status %v, %v", overview, err)
	}
	if _, err := f.Close(t.Context(), false); err != nil {
		t.Fatal(err)
	}
	if overview, err := f.Status(t.Context()); err != nil || overview.Open != nil {
		t.Errorf("after closing: %v, %v", overview, err)
	}
}
