package check

import (
	"slices"

	"github.com/gatepost/gatepost/internal/text/credential"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// maskCredentials withholds the tokens that their shape gives away, though no finding reports them: one
// on a removed line, in an untouched file, or met by a check that runs without bans.
func maskCredentials(result *verdict.Result) {
	// Each line is read once, since thousands of findings may share it.
	inLine := map[finding.Anchor]bool{}
	for _, findings := range [][]finding.Finding{result.Findings, result.Suppressed} {
		for i := range findings {
			f := &findings[i]
			maskMessage(f)
			at := finding.Anchor{File: f.File, Line: f.Line}
			holds, read := inLine[at]
			if !read && f.Excerpt != "" {
				holds = holdsCredential(f.Excerpt)
				inLine[at] = holds
			}
			if holds {
				f.Secret = true
				f.Excerpt = ""
			}
			if f.Suggestion != nil && (holds || holdsCredential(*f.Suggestion)) {
				f.Suggestion = nil
				f.Hint = "" // it may quote a part of the suggestion, too short to be known for a token
			}
		}
	}
	for i := range result.Checks {
		result.Checks[i].Reason = credential.Mask(result.Checks[i].Reason)
	}
	result.Notes = maskEach(result.Notes)
}

func maskMessage(f *finding.Finding) {
	for _, field := range []*string{&f.Title, &f.Body, &f.Reason, &f.Hint} {
		masked := credential.Mask(*field)
		if masked != *field {
			*field = masked
			f.Hashes.Words = ""
		}
	}
	f.Evidence = maskEach(f.Evidence)
}

func holdsCredential(text string) bool { return credential.Mask(text) != text }

// maskEach leaves the list itself, which may be a check's, as it is.
func maskEach(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = credential.Mask(text)
	}
	return texts
}
