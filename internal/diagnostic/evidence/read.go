package evidence

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// maxSize is the size of the largest report that Read takes.
const maxSize = 16 << 20

// object is a JSON object whose values are yet to be read.
type object map[string]json.RawMessage

// Read validates a whole report. Absolute paths below one of the roots become relative to it.
// Every error is a *Refusal.
func Read(data []byte, roots ...string) ([]Item, error) {
	if len(data) > maxSize {
		return nil, NotAList.Refuse("the report is over the limit of %d MiB", maxSize>>20)
	}
	data = text.Decode(data)
	var entries []json.RawMessage
	err := json.Unmarshal(data, &entries)
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return nil, NotAList.Refuse("the report is empty: a clean one is []")
	case isSyntax:
		return nil, NotAList.Refuse("the report is not JSON: line %d: %v", text.LineAt(data, syntax.Offset), err)
	case err != nil || entries == nil:
		return nil, NotAList.Refuse("the report must be a JSON list of findings; a clean one is []")
	}
	items := make([]Item, len(entries))
	for i, entry := range entries {
		at := fmt.Sprintf("evidence[%d]", i)
		item, err := readItem(at, entry)
		if err != nil {
			return nil, err
		}
		if err := item.Validate(at); err != nil {
			return nil, err
		}
		item.File = CleanPath(item.File, roots...)
		items[i] = item
	}
	return items, nil
}

func readItem(at string, entry json.RawMessage) (Item, error) {
	var fields object
	err := json.Unmarshal(entry, &fields)
	if err != nil || fields == nil {
		return Item{}, Incomplete.Refuse("%s is not an object", at)
	}
	for _, key := range []string{"fingerprint", "status", "axis", "audit_id", "ts", "epic", "same_as"} {
		if _, set := fields[key]; set {
			return Item{}, CarriesIdentity.Refuse("%s sets %q, which only the store may: remove it", at, key)
		}
	}
	// The outer Confidence hides the item's, to tell a missing value from 0.
	var read struct {
		Item
		Confidence *float64 `json:"confidence"`
	}
	err = json.Unmarshal(entry, &read)
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isMistyped:
		return Item{}, Incomplete.Refuse("%s.%s cannot be a JSON %s", at, strings.TrimPrefix(mistyped.Field, "Item."), mistyped.Value)
	case err != nil:
		return Item{}, Incomplete.Refuse("%s: %v", at, err)
	case read.Confidence == nil:
		return Item{}, Incomplete.Refuse("%s has no confidence: give a number from 0 to 1", at)
	}
	read.Item.Confidence = *read.Confidence
	return read.Item, nil
}

// Validate checks the item's values, and respells a severity given in another letter case.
// The refusal calls the item by the name in at.
func (i *Item) Validate(at string) error {
	for _, field := range [...]struct{ name, value string }{
		{"file_path", i.File}, {"severity", string(i.Severity)}, {"summary", i.Summary},
		{"failure_scenario.inputs", i.Scenario.Inputs}, {"failure_scenario.expected", i.Scenario.Expected},
		{"failure_scenario.actual", i.Scenario.Actual},
	} {
		if strings.TrimSpace(field.value) == "" {
			return Incomplete.Refuse("%s has no %s", at, field.name)
		}
	}
	known := Severities()
	grade := slices.IndexFunc(known, func(s Severity) bool { return strings.EqualFold(string(s), strings.TrimSpace(string(i.Severity))) })
	if grade < 0 {
		return UnknownSeverity.Refuse("%s has the severity %q: use S1-stop-the-line, S2-major, S3-minor or S4-nit", at, text.Clip(string(i.Severity), 40))
	}
	i.Severity = known[grade]
	if i.Confidence < 0 || i.Confidence > 1 {
		return ConfidenceOutOfRange.Refuse("%s has the confidence %v: give a number from 0 to 1", at, i.Confidence)
	}
	return nil
}
