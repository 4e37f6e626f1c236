package audit

import (
	"context"
	"strings"
)

// Decision is a person's answer to a finding. Fingerprints may be unique prefixes.
type Decision struct {
	Fingerprint string
	// Verb is accept, decline or merge.
	Verb   string
	SameAs string
	Note   string
}

// Decided is the outcome of Decide.
type Decided struct {
	Fingerprint string `json:"fingerprint"`
	Status      Status `json:"status"`
	SameAs      string `json:"same_as,omitempty"`
}

// Decide stores a decision, which replaces any earlier one. No audit need be open.
func (p *Project) Decide(ctx context.Context, d Decision) (*Decided, error) {
	statusOfVerb := map[string]Status{"accept": Accepted, "decline": Declined, "merge": Merged}
	status := statusOfVerb[strings.ToLower(d.Verb)]
	switch {
	case status == "":
		return nil, unknownDecision.Refuse("%q is no decision: use accept, decline or merge", d.Verb)
	case status == Merged && d.SameAs == "":
		return nil, mergeWithoutSurvivor.Refuse("a merge needs --same-as, the finding that stays")
	case status != Merged && d.SameAs != "":
		return nil, sameAsRefused.Refuse("--same-as goes only with a merge")
	}
	var l line
	err := p.update(ctx, func(h *history) ([]line, error) {
		f, err := h.byPrefix(d.Fingerprint, unknownFinding)
		if err != nil {
			return nil, err
		}
		l = f.statusLine(status, p.now())
		l.Note = d.Note
		if status == Merged {
			l.SameAs, err = h.mergeTarget(f, d.SameAs)
		}
		return []line{l}, err
	})
	if err != nil {
		return nil, err
	}
	return &Decided{l.Fingerprint, l.Status, l.SameAs}, nil
}

// mergeTarget returns the fingerprint of the finding that f is to be merged into. It refuses a loop.
func (h *history) mergeTarget(f *Finding, prefix string) (string, error) {
	target, err := h.byPrefix(prefix, unknownSurvivor)
	switch {
	case err != nil:
		return "", err
	case target == f:
		return "", mergeIntoSelf.Refuse("%s cannot be merged into itself", f.Fingerprint)
	case h.survivor(target, f) == f:
		return "", mergeIntoSelf.Refuse("%s is merged into %s already, so neither would be left", target.Fingerprint, f.Fingerprint)
	}
	return target.Fingerprint, nil
}
