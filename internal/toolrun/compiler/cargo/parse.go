package cargo

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/finding"
)

// event is a line of cargo's JSON messages.
type event struct {
	Reason string
	Target target
	// Filenames are what an artifact consists of.
	Filenames []string
	Message   struct {
		Message, Level string
		Code           struct{ Code string }
		Spans          []span
	}
}

type span struct {
	File      string `json:"file_name"`
	Line      int    `json:"line_start"`
	Column    int    `json:"column_start"`
	Primary   bool   `json:"is_primary"`
	Label     string
	Expansion *struct{ Span span }
}

// parseEvents passes over other lines: a procedural macro may print anything.
func parseEvents(output []byte) []event {
	var events []event
	for line := range bytes.Lines(output) {
		var e event
		if json.Unmarshal(line, &e) == nil && e.Reason != "" {
			events = append(events, e)
		}
	}
	return events
}

func (e event) isDiagnostic() bool { return e.Reason == "compiler-message" }

// uncoded is the rule of an error that rustc gives no code, such as one of syntax.
const uncoded = "rustc"

// finding reads an error. Its paths start at the folder of the workspace.
func (e event) finding(checkout toolrun.Locator, root string) (finding.Finding, bool) {
	m := e.Message
	if !e.isDiagnostic() || !strings.HasPrefix(m.Level, "error") || strings.HasPrefix(m.Message, "aborting due to") {
		return finding.Finding{}, false
	}
	f := finding.Finding{Rule: m.Code.Code}
	f.Title, f.Body, _ = strings.Cut(checkout.Scrub(m.Message), "\n")
	if f.Rule == "" {
		f.Rule = uncoded
	}
	at := slices.IndexFunc(m.Spans, func(s span) bool { return s.Primary })
	if at < 0 {
		return toolrun.Place(checkout, root, e.Target.Source, f), true
	}
	place := m.Spans[at]
	// "mismatched types" alone would make all such errors in a file the same one.
	if place.Label != "" {
		f.Title += ": " + checkout.Scrub(place.Label)
	}
	// An error inside someone else's macro belongs where the macro is used.
	for place.Expansion != nil && (filepath.IsAbs(place.File) || strings.HasPrefix(place.File, "<")) {
		place = place.Expansion.Span
	}
	f.Line, f.Column = place.Line, place.Column
	return toolrun.Place(checkout, root, place.File, f), true
}

// stopsEarly reports whether rustc, after this error, may leave the crate's types unchecked: an
// error of syntax or of a macro, or an import, module, crate or feature that is not there.
func stopsEarly(f finding.Finding) bool {
	return slices.Contains([]string{uncoded, "E0432", "E0433", "E0463", "E0554", "E0583", "E0761", "E0765"}, f.Rule)
}
