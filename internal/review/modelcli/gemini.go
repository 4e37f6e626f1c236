package modelcli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// geminiArgs trusts the empty folder in which gemini starts, since it refuses to run headless in an
// untrusted one. Plan mode is no help: headless, leaving it approves every tool.
func geminiArgs(c call) []string {
	return c.withModel("gemini", "-p", "Do the task above. Change no file. Reply with the JSON alone.", "--output-format", "json",
		"--skip-trust", "--approval-mode", "default", "--include-directories", c.checkout)
}

// geminiPrompt escapes each at sign. Gemini would otherwise append the file that a word after one
// names, outside the fence around untrusted text.
func geminiPrompt(prompt []byte, checkout string) []byte {
	preface := fmt.Appendf(nil, "The repository is the folder %q, and paths are from there.\n"+
		"One backslash was added before each at sign in this message. It is not part of the text: leave it out of your answer.\n\n", checkout)
	return bytes.ReplaceAll(append(preface, prompt...), []byte("@"), []byte(`\@`))
}

func geminiAnswer(stdout []byte, model string) ([]byte, error) {
	var envelope struct {
		Response string          `json:"response"`
		Error    json.RawMessage `json:"error"`
		Stats    struct {
			Models map[string]json.RawMessage `json:"models"`
		} `json:"stats"`
	}
	if err := readEnvelope(stdout, &envelope); err != nil {
		return nil, err
	}
	if len(envelope.Error) > 0 && string(envelope.Error) != "null" {
		return nil, refusal(strings.Join(strings.Fields(string(envelope.Error)), " "))
	}
	used := slices.Collect(maps.Keys(envelope.Stats.Models))
	if fellBack(model, used) {
		return nil, refusal("the model " + model + " is unavailable: another one answered")
	}
	answer := unfenced(envelope.Response)
	if !json.Valid(answer) {
		// JSON has no such escape, so this is one of the prompt's, copied along with a path.
		answer = bytes.ReplaceAll(answer, []byte(`\@`), []byte("@"))
	}
	return answer, nil
}

// fellBack reports whether gemini answered without the model that was asked for, as it may under
// load. An alias such as "pro" names no single model, so for one it cannot be told.
func fellBack(wanted string, used []string) bool {
	isAlias := !strings.HasPrefix(wanted, "gemini-")
	if isAlias || len(used) == 0 {
		return false
	}
	return !slices.ContainsFunc(used, func(model string) bool {
		// A suffix is a version of the same model, except for -lite.
		suffix, sameFamily := strings.CutPrefix(model, wanted)
		return sameFamily && !strings.HasPrefix(suffix, "-lite")
	})
}

// unfenced returns the code block in a reply that is not JSON itself.
func unfenced(reply string) []byte {
	_, rest, opened := strings.Cut(reply, "```")
	_, rest, _ = strings.Cut(rest, "\n")
	end := strings.LastIndex(rest, "```")
	hasBlock := opened && end >= 0
	if hasBlock && !json.Valid([]byte(reply)) {
		return []byte(rest[:end])
	}
	return []byte(reply)
}
