package diagnostic

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

// parseByShape reads a report whose format is not named. data is not blank.
func parseByShape(data []byte) ([]*Run, error) {
	trimmed := bytes.TrimSpace(data)
	if isEmptyList(trimmed) {
		return emptyList(), nil
	}
	name, err := recognise(trimmed)
	if err != nil {
		return nil, err
	}
	f, err := lookUp(name)
	if err != nil {
		return nil, err
	}
	return f.read(data)
}

func isEmptyList(trimmed []byte) bool {
	inside, isList := bytes.CutPrefix(trimmed, []byte("["))
	return isList && string(bytes.TrimSpace(inside)) == "]"
}

// emptyList reads [], which is what both a clean audit and a clean `eslint --quiet` write. Other
// tools write it too, but one tool's [] must not resolve the findings of them all.
func emptyList() []*Run {
	const note = "[] counts as a clean report of both audit and eslint: write audit:FILE or eslint:FILE to say which, or another format, as in ruff:FILE"
	return []*Run{
		{Source: string(finding.FormatAudit), Reviewer: finding.FormatAudit},
		{Source: "eslint", Notes: []string{note}},
	}
}

func startsWith(data []byte, prefix string) bool {
	return bytes.HasPrefix(bytes.TrimSpace(data), []byte(prefix))
}

// looksLikeJSON reports whether data starts as an object, or as a list of them or of nothing.
func looksLikeJSON(data []byte) bool {
	inside, isList := bytes.CutPrefix(bytes.TrimSpace(data), []byte("["))
	endsThere := len(bytes.TrimSpace(inside)) == 0 || startsWith(inside, "]")
	return startsWith(inside, "{") || isList && endsThere
}

// recognise names the format of a report that has no white space around it.
func recognise(data []byte) (string, error) {
	switch {
	case data[0] == '{':
		return recogniseObject(data, false)
	case looksLikeJSON(data):
		return recogniseObject(bytes.TrimSpace(data[1:]), true)
	case startsWith(data, "<?xml"), startsWith(data, "<checkstyle"), startsWith(data, "<!"):
		return "checkstyle", nil
	case looksLikeDiff(data):
		return "diff", nil
	}
	return "text", nil
}

// recogniseObject stops as soon as the keys give the format away, so that a large report is not
// scanned twice. isItem says that the object is the first of a list.
func recogniseObject(data []byte, isItem bool) (string, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	all := formats()
	var keys []string
	has := map[string]bool{}
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var token json.Token
		token, err = decoder.Token()
		if err != nil {
			break
		}
		key, _ := token.(string)
		keys = append(keys, key)
		has[key] = true
		i := slices.IndexFunc(all, func(f format) bool { return f.isGivenAwayBy(has, isItem) })
		if i >= 0 {
			return all[i].name, nil
		}
		err = decoder.Decode(new(json.RawMessage))
	}
	if err == nil {
		_, err = decoder.Token()
	}
	switch {
	case err != nil:
		return "", explainJSON(data, err)
	case isItem:
		return "", errUnknownJSON(keys)
	}
	return recogniseByAllKeys(keys)
}

func (f format) isGivenAwayBy(has map[string]bool, isItem bool) bool {
	sets := f.keys
	if isItem {
		sets = f.itemKeys
	}
	return slices.ContainsFunc(sets, func(set string) bool {
		for key := range strings.FieldsSeq(set) {
			if !has[key] {
				return false
			}
		}
		return true
	})
}

// recogniseByAllKeys names the format of an object that is known by the keys that it lacks. Those
// of rdjson are so common that only the absence of any other tells it apart.
func recogniseByAllKeys(keys []string) (string, error) {
	has := func(key string) bool { return slices.Contains(keys, key) }
	switch {
	case len(keys) == 0:
		return "", errors.New("the report is an empty JSON object: name its format, as in rdjson:FILE")
	case has("message") && len(keys) > 1 && foreignKey(keys, rdDiagnosticKeys) == "":
		return "rdjsonl", nil
	case (has("diagnostics") || has("source")) && foreignKey(keys, rdResultKeys) == "":
		return "rdjson", nil
	// "results" alone is not enough: Semgrep, Bandit and others have it too, and report failure in other keys.
	case slices.Equal(slices.Sorted(slices.Values(keys)), []string{"metadata", "results"}):
		return "eslint", nil
	case has("verdict") && !has("version"):
		return "auditor", nil
	}
	return "", errUnknownJSON(keys)
}

func errUnknownJSON(keys []string) error {
	return fmt.Errorf("the report is JSON in no known format (its keys: %s): have the tool write SARIF", text.Clip(text.List(keys, 6), 200))
}
