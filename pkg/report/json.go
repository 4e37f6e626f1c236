// Package report writes a result for people and for other programs.
package report

import (
	"encoding/json"
	"io"

	"github.com/gatepost/gatepost/pkg/verdict"
)

// JSON writes the result in the form that verdict.Parse reads.
func JSON(w io.Writer, r *verdict.Result) error { return writeJSON(w, r) }

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
