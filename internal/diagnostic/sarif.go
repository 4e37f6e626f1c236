package diagnostic

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

func parseSARIF(data []byte) ([]*Run, error) {
	var log sarifLog
	if err := decode(withoutCounts(data), &log); err != nil {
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
	s.judge(run)
	switch s.ColumnKind {
	case "unicodeCodePoints":
		s.unit = characters
	case "utf16CodeUnits":
		s.unit = utf16Units
	default:
		s.unit = unitOf(run.Source, unstated)
	}
	overrides := s.overrides()
	for _, r := range s.Results {
		if r == nil {
			r = &sarifResult{}
		}
		if r.BaselineState == "absent" || r.Kind == "pass" || r.Kind == "notApplicable" {
			continue
		}
		reference := r.reference()
		component, rule := s.rule(reference)
		d := diagnostic{
			rule: cmp.Or(reference.ID, rule.ID), url: rule.HelpURI, message: withoutLinks(r.Message.render(rule, component)),
			level: "none", suppressed: r.suppression(), identity: r.identity(), secret: rule.findsSecrets(s.Tool.Driver.Name),
		}
		if r.Kind == "" || r.Kind == "fail" {
			invocation := r.Provenance.Invocation
			if invocation == nil && len(overrides) == 1 {
				invocation = new(0)
			}
			override := ""
			if levels := item(overrides, invocation); levels != nil {
				override = cmp.Or((*levels)[d.rule], (*levels)[rule.ID])
			}
			d.level = cmp.Or(r.Level, override, rule.Default.Level, "warning")
		}
		if len(r.Locations) > 0 {
			at := &r.Locations[0].Physical
			d.path, d.at = s.uri(at.Artifact), s.span(at.Region)
			d.fix = s.fix(r.Fixes, d.path)
		}
		run.add(d)
	}
	return run
}

// judge sets the run's Failure if the tool says that it did not finish. An error among its
// notifications says so too, unless the invocation claims success: then only a part was missed.
func (s *sarifRun) judge(run *Run) {
	for _, invocation := range s.Invocations {
		var causes []string
		for _, n := range slices.Concat(invocation.Configuration, invocation.Execution) {
			if n.Level == "error" {
				causes = append(causes, text.Clip(n.Message.render(&sarifRule{}, &s.Tool.Driver), maxTitle))
			}
		}
		switch claimed := invocation.Successful; {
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
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(r.Partial)) {
		if value := r.Partial[key]; value != "" {
			parts = append(parts, key, value)
		}
	}
	return strings.Join(parts, " ")
}

// uri follows an artifact's index and its chain of bases. A base that is not defined, or has no
// URI, is the root of the repository, and so is a loop.
func (s *sarifRun) uri(artifact sarifArtifact) string {
	if listed := item(s.Artifacts, artifact.Index); artifact.URI == "" && listed != nil {
		artifact = listed.Location
	}
	uri, base := artifact.URI, artifact.Base
	for steps := 0; uri != "" && base != "" && !isAbsolute(uri) && !strings.HasPrefix(uri, "file:"); steps++ {
		if steps > len(s.Bases) {
			return encoded(artifact.URI)
		}
		next := s.Bases[base]
		if base = next.Base; next.URI != "" {
			uri = strings.TrimSuffix(next.URI, "/") + "/" + uri
		}
	}
	return encoded(uri)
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
		var edits []edit
		usable := true
		for _, change := range fix.Changes {
			other := s.uri(change.Artifact)
			_, isTail := cutTail(uri, other)
			usable = usable && (other == uri || isTail && isAbsolute(slashed(fromURI(uri))))
			for _, r := range change.Replacements {
				usable = usable && r.Inserted.Binary == ""
				edits = append(edits, edit{span: s.span(r.Deleted), text: r.Inserted.Text})
			}
		}
		if usable {
			return edits
		}
	}
	return nil
}
