package diagnostic

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// The Reviewdog Diagnostic Format is JSON made from protocol buffers: zero values are left out,
// and a severity is a name or a number. Columns count bytes.

type rdDiagnostic struct {
	Message  string `json:"message"`
	Location struct {
		Path  string  `json:"path"`
		Range rdRange `json:"range"`
	} `json:"location"`
	Severity rdSeverity `json:"severity"`
	Source   rdSource   `json:"source"`
	Code     struct {
		Value string `json:"value"`
		URL   string `json:"url"`
	} `json:"code"`
	Suggestions []struct {
		Range rdRange `json:"range"`
		Text  string  `json:"text"`
	} `json:"suggestions"`
}

type rdSource struct {
	Name string `json:"name"`
}

type rdRange struct {
	Start, End struct{ Line, Column int }
}

type rdSeverity string

func (s *rdSeverity) UnmarshalJSON(data []byte) error {
	word := strings.ToLower(strings.Trim(string(data), `"`))
	switch word {
	case "0", "null", "unknown_severity":
		*s = ""
	case "1":
		*s = "error"
	case "2":
		*s = "warning"
	default:
		*s = rdSeverity(word)
	}
	return nil
}

// The keys that the format has, in both of the spellings that protocol buffers allow.
const (
	rdResultKeys     = "$schema source severity diagnostics"
	rdDiagnosticKeys = "message location severity source code suggestions original_output originalOutput related_locations relatedLocations"
	rdLocationKeys   = "path range"
)

// foreignKey returns the first of keys that is not among the known ones, or nothing.
func foreignKey(keys []string, known string) string {
	own := strings.Fields(known)
	for _, key := range keys {
		if !slices.Contains(own, key) {
			return key
		}
	}
	return ""
}

// refuseForeign returns an error if a JSON object has a key that is not among the known ones.
func refuseForeign(object []byte, known string) error {
	var fields map[string]json.RawMessage
	if err := decode(object, &fields); err != nil {
		return err
	}
	key := foreignKey(slices.Sorted(maps.Keys(fields)), known)
	if key != "" {
		return fmt.Errorf("it has %q, so it is in another format", text.Clip(key, 40))
	}
	return nil
}

func parseRDJSON(data []byte) ([]*Run, error) {
	var result *struct {
		Source      rdSource          `json:"source"`
		Severity    rdSeverity        `json:"severity"`
		Diagnostics []json.RawMessage `json:"diagnostics"`
	}
	if err := decode(data, &result); err != nil {
		return nil, err
	}
	if result == nil {
		return nil, errors.New(`it has no "diagnostics"`)
	}
	if len(result.Diagnostics) == 0 {
		if err := refuseForeign(data, rdResultKeys); err != nil {
			return nil, fmt.Errorf(`it has no "diagnostics": %w`, err)
		}
	}
	run := &Run{Source: result.Source.Name}
	for i, raw := range result.Diagnostics {
		var d rdDiagnostic
		err := decode(raw, &d)
		if err == nil {
			err = d.addTo(run, raw, result.Severity)
		}
		if err != nil {
			return nil, fmt.Errorf("diagnostics[%d]: %w", i, err)
		}
	}
	return []*Run{run}, nil
}

func parseRDJSONL(data []byte) ([]*Run, error) {
	run := &Run{}
	err := eachValue(data, func(d *rdDiagnostic, raw []byte) error { return d.addTo(run, raw, "") })
	if err != nil {
		run.Failure = fmt.Errorf("read as rdjsonl: %w", err)
	}
	return []*Run{run}, nil
}

// checkPlace refuses a record that has no place in this format, and may have one in another's keys.
func (r *rdDiagnostic) checkPlace(raw []byte) error {
	if r.Location.Path != "" && r.Location.Range.Start.Line > 0 {
		return nil
	}
	var parts struct{ Location json.RawMessage }
	if err := decode(raw, &parts); err != nil {
		return err
	}
	if parts.Location != nil {
		if err := refuseForeign(parts.Location, rdLocationKeys); err != nil {
			return err
		}
	}
	return refuseForeign(raw, rdDiagnosticKeys)
}

// maxCompared is how many of a diagnostic's suggestions the later ones are compared with. It keeps
// the work linear.
const maxCompared = 100

// addTo adds the diagnostic to a run. raw is its JSON, and fallback its severity if it gives none.
func (r *rdDiagnostic) addTo(run *Run, raw []byte, fallback rdSeverity) error {
	if err := r.checkPlace(raw); err != nil {
		return err
	}
	if r.Message == "" && r.Code.Value == "" && len(r.Suggestions) == 0 {
		return errors.New(`it has no "message"`)
	}
	at := r.Location.Range
	u := unitOf(cmp.Or(r.Source.Name, run.Source), utf8Bytes)
	d := diagnostic{
		path: r.Location.Path, at: lineSpan(at.Start.Line, at.Start.Column, at.End.Line, at.End.Column, u),
		level: string(cmp.Or(r.Severity, fallback)), rule: cmp.Or(r.Code.Value, r.Source.Name), url: r.Code.URL, message: r.Message,
	}
	d.stop = stopOf(&d)
	for _, s := range r.Suggestions {
		e := s.Range.edit(s.Text, u)
		// Suggestions for one place are alternatives; those for different places belong together.
		compared := d.fix[:min(len(d.fix), maxCompared)]
		isAlternative := slices.ContainsFunc(compared, func(other edit) bool { return other.start == e.start })
		if !isAlternative {
			d.fix = append(d.fix, e)
		}
	}
	run.add(d)
	return nil
}

// edit reads a range without columns as whole lines, and one without an end as an insertion.
func (r rdRange) edit(replacement string, u unit) edit {
	if r.Start.Column == 0 && r.End.Column == 0 {
		var lines []string
		if replacement != "" {
			lines = []string{replacement}
		}
		return replaceLines(r.Start.Line, max(r.End.Line-r.Start.Line, 0)+1, lines)
	}
	end := r.End
	if end.Line == 0 {
		end = r.Start
	}
	return edit{span: lineSpan(r.Start.Line, r.Start.Column, end.Line, max(end.Column, 1), u), text: replacement}
}
