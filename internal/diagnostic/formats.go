package diagnostic

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

// PatternPrefix starts a format that is a Vim errorformat.
const PatternPrefix = "errorformat="

type format struct {
	name string
	// lines is true of a format whose clean report is empty.
	lines bool
	// keys are the top-level keys that give away a JSON object in this format, and itemKeys
	// those of the first item of a JSON list.
	keys, itemKeys []string
	parse          func(data []byte) ([]*Run, error)
}

func formats() []format {
	return []format{
		{name: "sarif", keys: []string{"runs"}, parse: parseSARIF},
		{name: "rdjson", keys: []string{"diagnostics"}, parse: parseRDJSON},
		{name: "rdjsonl", lines: true, parse: parseRDJSONL},
		{name: "checkstyle", parse: parseCheckstyle},
		{name: "eslint", itemKeys: []string{"filePath", "messages"}, parse: parseESLint},
		{name: "golangci-lint", keys: []string{"Issues"}, parse: parseGolangci},
		{name: "text", lines: true, parse: parseText},
		{name: "tsc", lines: true, parse: parseText},
		{name: "diff", lines: true, parse: parseDiff},
		{name: "gatepost", keys: []string{"checks", "findings"}, parse: parseResult},
		{name: "review", keys: []string{"defects", "advisories"}, parse: parseReview},
		{name: "auditor", keys: []string{"risk_score", "blocking_items", "advisory_items"}, parse: parseAuditor},
		{name: "audit", itemKeys: []string{"file_path", "failure_scenario"}, parse: parseAudit},
	}
}

// ValidateFormat explains what is wrong with a format's name or pattern, if anything is.
// The empty name, which means "by its shape", is valid.
func ValidateFormat(name string) error {
	if name == "" {
		return nil
	}
	_, err := lookUp(name)
	return err
}

func lookUp(name string) (format, error) {
	n := len(PatternPrefix)
	if len(name) >= n && strings.EqualFold(name[:n], PatternPrefix) {
		parse, err := compilePattern(name[n:])
		return format{name: "errorformat", lines: true, parse: parse}, err
	}
	aliases := map[string]string{"golangci": "golangci-lint", "result": "gatepost"}
	wanted := strings.TrimSuffix(strings.ToLower(name), "-json")
	var names []string
	for _, f := range formats() {
		if f.name == cmp.Or(aliases[wanted], wanted) {
			return f, nil
		}
		names = append(names, f.name)
	}
	return format{}, fmt.Errorf("unknown format %q: use %s or %sPATTERN", name, strings.Join(names, ", "), PatternPrefix)
}

func (f format) read(data []byte) ([]*Run, error) {
	runs, err := f.parse(data)
	if err != nil {
		return nil, fmt.Errorf("read as %s: %w", f.name, err)
	}
	for _, run := range runs {
		if run.Saved == nil {
			run.Source = cmp.Or(Slug(run.Source), f.name)
		}
		if run.unknownLevel != "" {
			run.Notes = append(run.Notes, fmt.Sprintf("%s gives the unknown level %q, which is taken as a trivial advisory", run.Source, text.Clip(run.unknownLevel, 40)))
		}
	}
	return runs, nil
}

// Slug makes a tool's name one lower-case word, fit for an allow comment.
func Slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' && r != '_'
	})
	return text.Clip(strings.Join(words, "-"), 60)
}

// parseByShape reads a report whose format is not named. data is not blank.
func parseByShape(data []byte) ([]*Run, error) {
	trimmed := bytes.TrimSpace(data)
	inside, isList := bytes.CutPrefix(trimmed, []byte("["))
	if isList && string(bytes.TrimSpace(inside)) == "]" {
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

// emptyList reads [], which is what both a clean audit and a clean `eslint --quiet` write.
func emptyList() []*Run {
	return []*Run{
		{Source: string(finding.FormatAudit), Reviewer: finding.FormatAudit},
		{Source: "eslint", Notes: []string{"[] counts as a clean report of both audit and eslint: write audit:FILE or eslint:FILE to say which"}},
	}
}

// recognise names the format of a report that has no white space around it.
func recognise(data []byte) (string, error) {
	inside := bytes.TrimSpace(data[1:])
	switch {
	case data[0] == '{':
		return recogniseObject(data, func(f format) []string { return f.keys })
	case data[0] == '[' && (len(inside) == 0 || inside[0] == '{'):
		return recogniseObject(inside, func(f format) []string { return f.itemKeys })
	case bytes.HasPrefix(data, []byte("<?xml")), bytes.HasPrefix(data, []byte("<checkstyle")), bytes.HasPrefix(data, []byte("<!")):
		return "checkstyle", nil
	case looksLikeDiff(data):
		return "diff", nil
	}
	return "text", nil
}

// recogniseObject stops at the first key that gives the format away, so that a large report is not
// scanned twice.
func recogniseObject(data []byte, keysOf func(format) []string) (string, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	all := formats()
	var keys []string
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var token json.Token
		token, err = decoder.Token()
		if err != nil {
			break
		}
		key, _ := token.(string)
		i := slices.IndexFunc(all, func(f format) bool { return slices.Contains(keysOf(f), key) })
		if i >= 0 {
			return all[i].name, nil
		}
		keys = append(keys, key)
		err = decoder.Decode(new(json.RawMessage))
	}
	if err == nil {
		_, err = decoder.Token()
	}
	if err != nil {
		return "", explainJSON(data, err)
	}
	return recogniseByAllKeys(keys, bytes.TrimSpace(data[decoder.InputOffset():]))
}

// recogniseByAllKeys names the format of an object in which no single key gives it away. rest is
// what follows the object.
func recogniseByAllKeys(keys []string, rest []byte) (string, error) {
	has := func(key string) bool { return slices.Contains(keys, key) }
	isOnlyRecord := len(rest) == 0 && (has("location") || has("severity") || has("source"))
	isFirstRecord := bytes.HasPrefix(rest, []byte("{"))
	switch {
	case has("message") && (isOnlyRecord || isFirstRecord):
		return "rdjsonl", nil
	// "results" alone is not enough: Semgrep, Bandit and others have it too, and report failure in other keys.
	case slices.Equal(slices.Sorted(slices.Values(keys)), []string{"metadata", "results"}):
		return "eslint", nil
	case has("verdict") && !has("version"):
		return "auditor", nil
	case isCleanRDJSON(keys) && has("source"):
		return "rdjson", nil
	case len(keys) == 0:
		return "", errors.New("the report is an empty JSON object: name its format, as in rdjson:FILE")
	}
	return "", fmt.Errorf("the report is JSON in no known format (its keys: %s): have the tool write SARIF", text.Clip(text.List(keys, 6), 200))
}
