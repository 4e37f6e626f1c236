package diagnostic

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

func parseSARIF(data []byte) ([]*Run, error) {
	var log sarifLog
	if err := decodeLarge(withoutCounts(data), &log); err != nil {
		return nil, err
	}
	switch {
	case log.Version != "" && !strings.HasPrefix(log.Version, "2.1"):
		return nil, fmt.Errorf("version is %q: only 2.1.0 is read", log.Version)
	case len(log.Runs) == 0:
		return nil, errors.New(`it has no "runs", so no tool ran`)
	}
	runs := make([]*Run, len(log.Runs))
	for i := range log.Runs {
		runs[i] = log.Runs[i].read()
	}
	return runs, nil
}

func (s *sarifRun) read() *Run {
	run := &Run{Source: s.Tool.Driver.Name, diagnostics: make([]diagnostic, 0, len(s.Results))}
	s.noteFailures(run)
	s.unit = s.columnUnit()
	s.isSecretScanner = isSecretScanner(s.Tool.Driver.Name)
	overrides := s.overrides()
	for _, r := range s.Results {
		if r == nil {
			r = &sarifResult{}
		}
		isProblem := r.BaselineState != "absent" && r.Kind != "pass" && r.Kind != "notApplicable"
		if isProblem {
			run.add(s.diagnostic(r, overrides))
		}
	}
	return run
}

func (s *sarifRun) columnUnit() unit {
	switch s.ColumnKind {
	case "unicodeCodePoints":
		return characters
	case "utf16CodeUnits":
		return utf16Units
	}
	return unitOf(s.Tool.Driver.Name, unstated)
}

// diagnostic converts a result. overrides holds the levels that each invocation set.
func (s *sarifRun) diagnostic(r *sarifResult, overrides []map[string]string) diagnostic {
	reference := r.reference()
	component, rule := s.rule(reference)
	d := diagnostic{
		rule:       cmp.Or(reference.ID, rule.ID),
		url:        rule.HelpURI,
		message:    withoutLinks(r.Message.render(rule, component)),
		level:      "none",
		suppressed: r.suppression(),
		identity:   r.identity(),
		secret:     rule.findsSecrets() || s.isSecretScanner,
	}
	if r.Kind == "" || r.Kind == "fail" {
		levels := r.ownOverrides(overrides)
		d.level = cmp.Or(r.Level, levels[d.rule], levels[rule.ID], rule.Default.Level, "warning")
		d.level = cmp.Or(r.Properties.Risk, rule.Properties.Risk).raise(d.level)
	}
	d.stop = stopOf(&d)
	if len(r.Locations) > 0 {
		at := &r.Locations[0].Physical
		d.path = s.uri(at.Artifact)
		d.at = s.span(at.Region)
		d.fix = s.fix(r.Fixes, d.path)
	}
	return d
}

// ownOverrides picks the levels of the invocation that gave the result: the one it names, or the only one.
func (r *sarifResult) ownOverrides(overrides []map[string]string) map[string]string {
	if r.Provenance.Invocation == nil && len(overrides) == 1 {
		return overrides[0]
	}
	levels := item(overrides, r.Provenance.Invocation)
	if levels != nil {
		return *levels
	}
	return nil
}

// noteFailures sets the run's Failure if the tool says that it did not finish. An error among its
// notifications says so too, unless the invocation claims success: then only a part was missed.
func (s *sarifRun) noteFailures(run *Run) {
	for _, invocation := range s.Invocations {
		var causes []string
		for _, n := range slices.Concat(invocation.Configuration, invocation.Execution) {
			if n.Level == "error" {
				causes = append(causes, text.Clip(n.Message.render(&sarifRule{}, &s.Tool.Driver), maxTitle))
			}
		}
		claimed := invocation.Successful
		switch {
		case claimed != nil && !*claimed:
			run.Failure = errors.New(strings.TrimSuffix("the tool says that it failed (executionSuccessful is false): "+text.List(causes, 3), ": "))
		case len(causes) > 0 && claimed == nil:
			run.Failure = errors.New("the tool says that it failed: " + text.List(causes, 3))
		case len(causes) > 0:
			run.Partial = true
			run.Notes = append(run.Notes, s.Tool.Driver.Name+" had errors of its own: "+text.List(causes, 3))
		}
	}
	if s.Results == nil && run.Failure == nil {
		run.Failure = errors.New(`the tool failed: its run has no "results", where a clean one has []`)
	}
}

// suppression returns why a result is set aside, or nothing. One rejection or open review is
// enough to make it count.
func (r *sarifResult) suppression() string {
	reason := ""
	for _, s := range r.Suppressions {
		if s.Status != "" && s.Status != "accepted" {
			return ""
		}
		reason = cmp.Or(strings.TrimSpace(s.Justification), reason, suppressedByTool)
	}
	return reason
}

const suppressedByTool = "suppressed in the tool"

func (r *sarifResult) identity() string {
	if len(r.Partial) == 0 {
		return ""
	}
	// With room for the usual few, neither list is allocated.
	keys := make([]string, 0, 4)
	parts := make([]string, 0, 8)
	for key := range r.Partial {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	for _, key := range keys {
		value := r.Partial[key]
		if value != "" {
			parts = append(parts, key, value)
		}
	}
	return strings.Join(parts, " ")
}

// uri follows an artifact's index and its chain of bases. A base that is not defined, or has no
// URI, is the root of the repository, and so is a loop.
func (s *sarifRun) uri(artifact sarifArtifact) string {
	listed := item(s.Artifacts, artifact.Index)
	if artifact.URI == "" && listed != nil {
		artifact = listed.Location
	}
	uri, base := artifact.URI, artifact.Base
	for steps := 0; base != "" && isRelativeURI(uri); steps++ {
		if steps > len(s.Bases) {
			return encoded(artifact.URI)
		}
		next := s.Bases[base]
		base = next.Base
		if next.URI != "" {
			uri = strings.TrimSuffix(next.URI, "/") + "/" + uri
		}
	}
	return encoded(uri)
}

func isRelativeURI(uri string) bool {
	return uri != "" && !isAbsolute(uri) && !strings.HasPrefix(uri, "file:")
}

// encoded marks a reference with escapes in it as a URI, so that they are decoded exactly once.
func encoded(uri string) string {
	if strings.Contains(uri, "%") && !strings.HasPrefix(uri, "file:") {
		return "file:" + uri
	}
	return uri
}

func (s *sarifRun) span(region sarifRegion) span {
	u := s.unit
	switch {
	case region.StartLine > 0:
		return lineSpan(region.StartLine, region.StartColumn, cmp.Or(region.EndLine, region.StartLine), region.EndColumn, u)
	case region.CharOffset != nil && *region.CharOffset >= 0:
		return span{atOffset(*region.CharOffset), atOffset(*region.CharOffset + region.CharLength), u}
	case region.ByteOffset != nil && *region.ByteOffset >= 0:
		return span{atOffset(*region.ByteOffset), atOffset(*region.ByteOffset + region.ByteLength), utf8Bytes}
	}
	return span{}
}

// fix returns the first of the alternatives that changes only the text of the result's own file.
func (s *sarifRun) fix(fixes []sarifFix, uri string) []edit {
	for _, fix := range fixes {
		if edits, ok := s.textEdits(fix, uri); ok {
			return edits
		}
	}
	return nil
}

// textEdits converts a fix, unless it changes another file than uri or inserts binary content.
func (s *sarifRun) textEdits(fix sarifFix, uri string) (edits []edit, ok bool) {
	for _, change := range fix.Changes {
		if !isSameFile(uri, s.uri(change.Artifact)) {
			return nil, false
		}
		for _, r := range change.Replacements {
			if r.Inserted.Binary != "" {
				return nil, false
			}
			edits = append(edits, edit{span: s.span(r.Deleted), text: r.Inserted.Text})
		}
	}
	return edits, true
}

// isSameFile allows for tools that give a result an absolute path and its fix a relative one.
func isSameFile(resultURI, fixURI string) bool {
	if resultURI == fixURI {
		return true
	}
	_, isTail := cutTail(resultURI, fixURI)
	return isTail && isAbsolute(slashed(fromURI(resultURI)))
}
