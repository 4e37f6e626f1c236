// Package report writes a result for people and for other programs.
//
// A format is a function from a result to bytes, which decides nothing: the verdict and the order of
// the findings are the result's. [Write] chooses one by name. Text that came from a repository or a
// tool is escaped for the place where it will be read.
package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"slices"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// JSON writes the result in the form that verdict.Parse reads.
func JSON(w io.Writer, r *verdict.Result) error {
	// An encoder holds all its output twice, so the long lists go into a frame a batch at a time.
	frame := *r
	frame.Findings = []finding.Finding{}
	frame.Suppressed = []finding.Finding{}
	var encoded bytes.Buffer
	if err := writeJSON(&encoded, "", &frame); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	rest := encoded.Bytes()
	for i, list := range [][]finding.Finding{r.Findings, r.Suppressed} {
		opener := []byte("\n  \"" + []string{"findings", "suppressed"}[i] + `": [`)
		cut := bytes.Index(rest, opener) + len(opener)
		_, _ = out.Write(rest[:cut])
		if err := writeItems(out, list); err != nil {
			return err
		}
		rest = rest[cut:]
	}
	_, _ = out.Write(rest)
	return out.Flush()
}

// writeItems writes what goes between a list's brackets. out keeps its first error for Flush.
func writeItems(out *bufio.Writer, findings []finding.Finding) error {
	const indent, closer = "  ", "\n  ]\n"
	var encoded bytes.Buffer
	separator := ""
	for batch := range slices.Chunk(findings, 256) {
		encoded.Reset()
		if err := writeJSON(&encoded, indent, batch); err != nil {
			return err
		}
		_, _ = out.WriteString(separator)
		_, _ = out.Write(encoded.Bytes()[len("[") : encoded.Len()-len(closer)])
		separator = ","
	}
	if len(findings) > 0 {
		_, _ = out.WriteString("\n" + indent)
	}
	return nil
}

func writeJSON[T any](w io.Writer, indent string, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, "  ")
	return encoder.Encode(value)
}
