package diagnostic

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/gatepost/gatepost/internal/text"
)

// PatternPrefix starts a format that is a Vim errorformat.
const PatternPrefix = "errorformat="

type format struct {
	name string
	// lines is true of a format whose clean report is empty.
	lines bool
	// plain is true of a format that is text for people, and plainToo of a tool's JSON format whose
	// name also stands for the text that the tool prints.
	plain, plainToo bool
	// keys give away a JSON object in this format, and itemKeys the first item of a JSON list. Each
	// entry is a set of top-level keys, with spaces between, that no other format has together.
	keys, itemKeys []string
	parse          func(data []byte) ([]*Run, error)
}

func formats() []format {
	ruffKeys := []string{"filename location end_location"}
	return []format{
		{name: "sarif", keys: []string{"runs"}, parse: parseSARIF},
		{name: "rdjson", parse: parseRDJSON},
		{name: "rdjsonl", lines: true, parse: parseRDJSONL},
		{name: "checkstyle", parse: parseCheckstyle},
		{name: "codeclimate", itemKeys: []string{"description location fingerprint", "description location check_name"}, parse: codeClimateLayout().parse},
		{name: "eslint", plainToo: true, itemKeys: []string{"filePath messages"}, parse: parseESLint},
		{name: "golangci-lint", keys: []string{"Issues"}, parse: parseGolangci},
		{name: "ruff", plainToo: true, keys: ruffKeys, itemKeys: ruffKeys, parse: ruffLayout().parse},
		{name: "biome", plainToo: true, keys: []string{"summary diagnostics command"}, parse: biomeLayout().parse},
		{name: "shellcheck", plainToo: true, keys: []string{"comments"}, itemKeys: []string{"file line endColumn level code"}, parse: parseShellcheck},
		{name: "mypy", lines: true, plainToo: true, keys: []string{"file line message hint severity"}, parse: mypyLayout().parse},
		{name: "pyright", plainToo: true, keys: []string{"generalDiagnostics"}, parse: pyrightLayout().parse},
		{name: "text", lines: true, plain: true, parse: parseText},
		{name: "tsc", lines: true, plain: true, parse: parseText},
		{name: "github", lines: true, plain: true, parse: parseText},
		{name: "stylish", lines: true, plain: true, parse: parseText},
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
		return format{name: "errorformat", lines: true, plain: true, parse: parse}, err
	}
	aliases := map[string]string{"golangci": "golangci-lint", "result": "gatepost", "gitlab": "codeclimate", "code-climate": "codeclimate", "json1": "shellcheck"}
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
	parse := f.parse
	if f.plainToo && !looksLikeJSON(data) {
		parse = parseKnownText
	}
	runs, err := parse(data)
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
