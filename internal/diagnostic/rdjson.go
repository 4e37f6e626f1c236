package diagnostic

import (
	"bytes"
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

// isCleanRDJSON reports whether an object with these keys is a result whose empty list was left out.
func isCleanRDJSON(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return key != "source" && key != "severity" && key != "diagnostics" })
}

func parseRDJSON(data []byte) ([]*Run, error) {
	var result struct {
		Source      rdSource       `json:"source"`
		Severity    rdSeverity     `json:"severity"`
		Diagnostics []rdDiagnostic `json:"diagnostics"`
	}
	if err := decode(data, &result); err != nil {
		return nil, err
	}
	if result.Diagnostics == nil {
		var fields map[string]json.RawMessage
		err := decode(data, &fields)
		keys := slices.Collect(maps.Keys(fields))
		if err != nil || fields == nil || !isCleanRDJSON(keys) {
			return nil, errors.New(`it has no "diagnostics"`)
		}
	}
	run := &Run{Source: result.Source.Name}
	for i := range result.Diagnostics {
		if err := result.Diagnostics[i].addTo(run, result.Severity); err != nil {
			return nil, fmt.Errorf("diagnostics[%d]: %w", i, err)
		}
	}
	return []*Run{run}, nil
}

func parseRDJSONL(data []byte) ([]*Run, error) {
	run := &Run{}
	decoder := json.NewDecoder(bytes.NewReader(data))
	end := int64(len(bytes.TrimRight(data, " \t\r\n")))
	for decoder.InputOffset() < end {
		var d rdDiagnostic
		if err := decoder.Decode(&d); err != nil {
			run.Failure = fmt.Errorf("read as rdjsonl: %w", explainJSON(data[decoder.InputOffset():], err))
			if !errors.Is(run.Failure, errCutOff) {
				run.Failure = fmt.Errorf("read as rdjsonl: record %d: %w", len(run.diagnostics)+1, err)
			}
			break
		}
		if err := d.addTo(run, ""); err != nil {
			return nil, fmt.Errorf("line %d: %w", text.LineAt(data, decoder.InputOffset()), err)
		}
	}
	return []*Run{run}, nil
}

// maxCompared is how many of a diagnostic's suggestions the later ones are compared with. It keeps
// the work linear.
const maxCompared = 100

// addTo adds the diagnostic to a run. fallback is its severity if it gives none.
func (r *rdDiagnostic) addTo(run *Run, fallback rdSeverity) error {
	if r.Message == "" && r.Code.Value == "" && len(r.Suggestions) == 0 {
		return errors.New(`it has no "message"`)
	}
	at := r.Location.Range
	u := unitOf(cmp.Or(r.Source.Name, run.Source), utf8Bytes)
	d := diagnostic{
		path: r.Location.Path, at: lineSpan(at.Start.Line, at.Start.Column, at.End.Line, at.End.Column, u),
		level: string(cmp.Or(r.Severity, fallback)), rule: cmp.Or(r.Code.Value, r.Source.Name), url: r.Code.URL, message: r.Message,
	}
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
