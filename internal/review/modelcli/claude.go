package modelcli

import (
	"encoding/json"
	"errors"
	"slices"
)

// claudeArgs keeps the checkout's settings, hooks and MCP servers from loading. --bare would do that
// too, but it takes Grep and Glob away.
func claudeArgs(c call) []string {
	return c.withModel("claude", "-p", "--output-format", "json", "--json-schema", string(c.schema),
		"--no-session-persistence", "--tools", "Read,Grep,Glob", "--setting-sources", "user", "--strict-mcp-config")
}

// claudeResult is the message that ends a run.
type claudeResult struct {
	IsError    bool            `json:"is_error"`
	Subtype    string          `json:"subtype"`
	Result     string          `json:"result"`
	Structured json.RawMessage `json:"structured_output"`
}

func claudeAnswer(stdout []byte, _ string) ([]byte, error) {
	result, err := readClaudeResult(stdout)
	switch {
	case err != nil:
		return nil, err
	case result.IsError && result.Result == "":
		return nil, refusal("claude reports an error: " + result.Subtype)
	case result.IsError:
		return nil, refusal(result.Result)
	case len(result.Structured) == 0 || string(result.Structured) == "null":
		return nil, errors.New("structured_output is missing: the answer must be JSON, not prose")
	}
	return result.Structured, nil
}

func readClaudeResult(stdout []byte) (result claudeResult, err error) {
	message, err := claudeResultMessage(stdout)
	if err == nil {
		err = readEnvelope(message, &result)
	}
	return result, err
}

// claudeResultMessage takes the result alone or, in verbose mode, from the list of all messages.
func claudeResultMessage(stdout []byte) ([]byte, error) {
	var messages []json.RawMessage
	isList := json.Unmarshal(stdout, &messages) == nil
	if !isList {
		return stdout, nil
	}
	for _, message := range slices.Backward(messages) {
		var head struct {
			Type string `json:"type"`
		}
		if json.Unmarshal(message, &head) == nil && head.Type == "result" {
			return message, nil
		}
	}
	return nil, errors.New("the CLI's output is a list of messages with no result among them")
}
