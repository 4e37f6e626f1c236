// Package compilertest helps to test the compilers' planners, and the readers of their output.
package compilertest

import (
	"fmt"
	"path"
	"strings"

	"github.com/gatepost/gatepost/pkg/finding"
)

// Tree locates a tool's paths in a repository that lies at the given absolute path.
type Tree string

// Locate returns a path from the root, and whether it is inside the repository.
func (t Tree) Locate(dir, name string) (string, bool) {
	if !path.IsAbs(name) {
		name = path.Join(string(t), dir, name)
	}
	return strings.CutPrefix(name, string(t)+"/")
}

// Scrub takes the root out of a message.
func (t Tree) Scrub(message string) string { return strings.ReplaceAll(message, string(t)+"/", "") }

// Brief has a line for each finding: "file:line:column rule title|body".
func Brief(found []finding.Finding) string {
	var b strings.Builder
	for _, f := range found {
		fmt.Fprintf(&b, "%s:%d:%d %s %s|%s\n", f.File, f.Line, f.Column, f.Rule, f.Title, strings.ReplaceAll(f.Body, "\n", "|"))
	}
	return b.String()
}
