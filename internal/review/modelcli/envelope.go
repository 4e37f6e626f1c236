package modelcli

import (
	"encoding/json"
	"fmt"

	"github.com/gatepost/gatepost/internal/diagnostic/strictjson"
)

func readEnvelope[T any](stdout []byte, envelope *T) error {
	if err := strictjson.Unmarshal(stdout, envelope); err != nil {
		return fmt.Errorf("the CLI's output: %w", err)
	}
	return nil
}

// Structured output needs an object at the root of a schema. A job that wants a list is asked
// for {"items": [...]}, and its answer is unboxed again.

func wantsList(schema []byte) bool {
	var root struct {
		Type string `json:"type"`
	}
	return json.Unmarshal(schema, &root) == nil && root.Type == "array"
}

func boxed(schema []byte) []byte {
	return fmt.Appendf(nil, `{"type":"object","properties":{"items":%s},"required":["items"],"additionalProperties":false}`, schema)
}

// unboxed returns the list in a boxed answer, and any other answer as it is.
func unboxed(answer []byte) []byte {
	var box struct {
		Items json.RawMessage `json:"items"`
	}
	if json.Unmarshal(answer, &box) != nil || box.Items == nil {
		return answer
	}
	return box.Items
}
