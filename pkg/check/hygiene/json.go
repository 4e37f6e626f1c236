package hygiene

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/project/jsonc"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

func parseJSON(file string, content []byte) []finding.Finding {
	if json.Valid(content) {
		return repeatedJSONKeys(content)
	}
	if isNamed(json5, file) || isJSONLines(content) {
		return nil
	}
	standard, err := jsonc.Standardize(string(content))
	allowsComments := isNamed(commentedJSON, file)
	switch {
	case allowsComments && err == nil:
		return repeatedJSONKeys(standard)
	case allowsComments:
		line := 0
		_, _ = fmt.Sscanf(err.Error(), "line %d:", &line) // without a place, it concerns the whole file
		return syntaxError("JSON", line, strings.TrimPrefix(err.Error(), fmt.Sprintf("line %d: ", line)))
	}
	syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(content, new(json.RawMessage)))
	cause := syntax.Error()
	if standard != nil {
		cause = "plain JSON has no comments or trailing commas"
	}
	return syntaxError("JSON", text.LineAt(content, syntax.Offset), cause)
}

// isJSONLines reports whether each line is an object of its own, as logs and exports have them.
func isJSONLines(content []byte) bool {
	for line := range bytes.Lines(bytes.TrimSpace(content)) {
		if line[0] != '{' || !json.Valid(line) {
			return false
		}
	}
	return len(bytes.TrimSpace(content)) > 0
}

// repeatedJSONKeys walks valid JSON, in which a key is the string before a colon. It is many times
// quicker than a decoder's tokens, which matters for lock files.
func repeatedJSONKeys(content []byte) []finding.Finding {
	var findings []finding.Finding
	// objects has, for each object that is open, the line of each key so far.
	var objects []map[string]int
	var lastString []byte
	line := 1
	for i := 0; i < len(content); i++ {
		switch content[i] {
		case '\n':
			line++
		case '{':
			objects = append(objects, map[string]int{})
		case '}':
			objects = objects[:len(objects)-1]
		case '"':
			start := i
			for i++; content[i] != '"'; i++ {
				if content[i] == '\\' {
					i++
				}
			}
			lastString = content[start : i+1]
		case ':':
			key := unquote(lastString)
			keys := objects[len(objects)-1]
			if keys[key] == 0 {
				keys[key] = line
			} else if !isCommentKey(key) {
				findings = append(findings, duplicateKey(key, line, keys[key]))
			}
		}
	}
	return findings
}

func unquote(quoted []byte) string {
	key := string(quoted[1 : len(quoted)-1])
	if strings.Contains(key, `\`) {
		_ = json.Unmarshal(quoted, &key) // it is valid
	}
	return key
}

// isCommentKey knows the keys that people repeat to get comments into JSON.
func isCommentKey(key string) bool {
	word := strings.Trim(key, "_$/#")
	return word == "" || strings.HasPrefix(key, "//") || word != key && strings.EqualFold(word, "comment")
}
