package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/gatepost/gatepost/pkg/verdict"
)

type format struct {
	name  string
	write func(w io.Writer, r *verdict.Result, color bool) error
}

// formats is the one list of them. Every --format flag that writes a result takes its values, its
// help and its completion from here.
func formats() []format {
	return []format{
		{"text", Text},
		{"json", uncolored(JSON)},
		{"sarif", uncolored(SARIF)},
		{"rdjson", uncolored(RDJSON)},
		{"markdown", uncolored(Markdown)},
		{"codeclimate", uncolored(CodeClimate)},
		{"junit", uncolored(JUnit)},
	}
}

func uncolored(write func(io.Writer, *verdict.Result) error) func(io.Writer, *verdict.Result, bool) error {
	return func(w io.Writer, r *verdict.Result, _ bool) error { return write(w, r) }
}

// Formats lists the names that Write takes.
func Formats() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// Write writes a result in the named format. Color applies only to a format for terminals.
func Write(w io.Writer, name string, r *verdict.Result, color bool) error {
	for _, f := range formats() {
		if f.name == name {
			return f.write(w, r, color)
		}
	}
	return fmt.Errorf("unknown format %q: use %s", name, strings.Join(Formats(), ", "))
}
