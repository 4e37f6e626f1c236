package store

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// WriteJSON is WriteFile for a value, written as indented JSON.
func WriteJSON[T any](path string, value T) error {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return WriteFile(path, b.Bytes(), 0o644)
}
