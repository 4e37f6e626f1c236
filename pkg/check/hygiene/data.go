package hygiene

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

// formatByName has the ending that some well-known data files lack.
var formatByName = map[string]string{
	"composer.lock": ".json", "pipfile.lock": ".json", "flake.lock": ".json", "deno.lock": ".json",
	"cargo.lock": ".toml", "poetry.lock": ".toml", "uv.lock": ".toml", "pdm.lock": ".toml", "pipfile": ".toml",
	".jshintrc": ".json", ".swcrc": ".json", ".nycrc": ".json", ".c8rc": ".json",
	".eslintrc": jsonOrYAML, ".prettierrc": jsonOrYAML, ".stylelintrc": jsonOrYAML, ".lintstagedrc": jsonOrYAML, ".releaserc": jsonOrYAML,
}

const jsonOrYAML = "JSON or YAML"

// parseData returns the first syntax error of a JSON, YAML or TOML file, or else its repeated keys.
func parseData(file string, content []byte) []finding.Finding {
	var findings []finding.Finding
	switch cmp.Or(formatByName[strings.ToLower(path.Base(file))], ending(file)) {
	case ".json", ".jsonc", ".ipynb", ".webmanifest", ".geojson", ".code-workspace":
		findings = parseJSON(file, content)
	case ".yml", ".yaml":
		findings = parseYAML(content)
		if len(findings) > 0 {
			content = withoutBlockScalars(content)
		}
	case jsonOrYAML:
		findings = parseJSONOrYAML(file, content)
	case ".toml":
		findings = parseTOML(content)
	}
	if len(findings) == 0 || isTemplate(file, content) {
		return nil
	}
	return findings
}

// parseJSONOrYAML takes a file for JSON if it opens as JSON does. What YAML allows between braces passes.
func parseJSONOrYAML(file string, content []byte) []finding.Finding {
	if bytes.IndexAny(bytes.TrimSpace(content), "{/") != 0 {
		return parseYAML(content)
	}
	findings := parseJSON(file, content)
	isBroken := len(findings) > 0 && findings[0].Rule == ruleSyntax
	if isBroken && libyamlAccepts(scriptComment().ReplaceAll(content, nil)) {
		return nil
	}
	return findings
}

// syntaxError has one subject for all causes: a parser stops at the first, so a file that did not
// parse before says nothing about which of its errors are new.
func syntaxError(format string, line int, cause string) []finding.Finding {
	return []finding.Finding{{
		Rule: ruleSyntax, Line: line, Subject: format,
		Title: "invalid " + format + ": " + text.Clip(cause, 200),
		Hint:  "correct it; if the file is not meant to parse, list it under hygiene's `exclude`",
	}}
}

const duplicateHint = "keep one: readers refuse the file, or drop one of the values in silence"

func duplicateKey(key string, line, firstLine int) finding.Finding {
	return finding.Finding{
		Rule: ruleDuplicateKey, Line: line, Subject: "key " + key, Hint: duplicateHint,
		Title: fmt.Sprintf("the key %q is already set on line %d", text.Clip(key, 80), firstLine),
	}
}

func parseTOML(content []byte) []finding.Finding {
	var document map[string]any
	err := toml.Unmarshal(content, &document)
	if err == nil {
		return nil
	}
	line := 0
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = placed.Position()
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	// The library has one type for all its errors.
	if strings.Contains(cause, " already ") {
		return []finding.Finding{{Rule: ruleDuplicateKey, Line: line, Title: text.Clip(cause, 200), Hint: duplicateHint}}
	}
	return syntaxError("TOML", line, cause)
}
