package catalog

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/gatepost/gatepost/internal/project/jsonc"
)

// Source names a file by its path from some folder, or a part of one that several tools share:
//
//	ruff.toml                  the file
//	pyproject.toml#tool.ruff   a table of a TOML file, a key of a JSON file, or else sections of an INI file
//	.editorconfig~PATTERN      the file, if a regular expression occurs in it
type Source string

// File returns the source's path from its folder.
func (s Source) File() string {
	end := strings.IndexAny(string(s), "#~")
	if end < 0 {
		return string(s)
	}
	return string(s[:end])
}

// Section returns the table, key or section, or "".
func (s Source) Section() string {
	section, ok := strings.CutPrefix(string(s), s.File()+"#")
	if !ok {
		return ""
	}
	return section
}

// partOf returns the part of a file's text that the source names, and whether the file has it.
func (s Source) partOf(content string) (part string, found bool) {
	if pattern, ok := strings.CutPrefix(string(s), s.File()+"~"); ok {
		return content, Pattern(pattern).Matches(content)
	}
	section := s.Section()
	if section == "" {
		return content, true
	}
	keys := strings.Split(section, ".")
	if !strings.Contains(content, keys[len(keys)-1]) {
		return "", false
	}
	var tree map[string]any
	var err error
	switch path.Ext(s.File()) {
	case ".toml":
		err = toml.Unmarshal([]byte(content), &tree)
	case ".json":
		tree, err = jsonc.Decode[map[string]any](content)
	default:
		return iniSections(content, section)
	}
	if err != nil {
		// The linter is to say what is wrong with it.
		return content, strings.Contains(content, section)
	}
	return subtree(tree, keys)
}

// subtree writes what the keys lead to as JSON, a line for each key of it.
func subtree(tree map[string]any, keys []string) (string, bool) {
	value, found := tree[keys[0]]
	if !found {
		return "", false
	}
	if len(keys) > 1 {
		inner, _ := value.(map[string]any)
		return subtree(inner, keys[1:])
	}
	encoded, _ := json.Marshal(value)
	return strings.ReplaceAll(string(encoded), `,"`, ",\n\""), true
}

// iniSections returns the sections [name], [name.more] and [name:more].
func iniSections(content, name string) (string, bool) {
	var part strings.Builder
	inside := false
	for line := range strings.Lines(content) {
		if strings.HasPrefix(line, "[") {
			rest, isNamed := strings.CutPrefix(line, "["+name)
			inside = isNamed && strings.IndexAny(rest, "].:") == 0
		}
		if inside {
			part.WriteString(line)
		}
	}
	return part.String(), part.Len() > 0
}
