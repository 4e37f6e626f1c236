package command

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gatepost/gatepost/internal/toolrun/catalog"
)

// uncapped adds to each call of a known linter the flags that make it report every finding. Under a cap, old
// findings would crowd out a new one, and both sides would look alike.
func uncapped(line string) string {
	isNamed := func(name string) bool { return strings.Contains(line, name) && len(catalog.Lookup(name).Uncap) > 0 }
	if !slices.ContainsFunc(catalog.Names(), isNamed) {
		return line
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		// The shell is to say what is wrong with it.
		return line
	}
	var result strings.Builder
	copied := uint(0)
	for node := range syntax.Preorder(script) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		flags, after := uncapping(line, call.Args)
		if len(flags) > 0 && after >= copied {
			result.WriteString(line[copied:after] + " " + strings.Join(flags, " "))
			copied = after
		}
	}
	return result.String() + line[copied:]
}

// uncapping returns the flags that a call needs, and the offset in the line where they go: behind its own
// flags, so that they win.
func uncapping(line string, args []*syntax.Word) (flags []string, offset uint) {
	words := make([]string, len(args))
	for i, arg := range args {
		// As in ./bin/linter, "$TOOLS/linter" and `go run example.com/linter@v2`.
		written := strings.Trim(line[arg.Pos().Offset():arg.End().Offset()], `"'`)
		words[i], _, _ = strings.Cut(path.Base(written), "@")
	}
	end := slices.Index(words, "--")
	for _, l := range catalog.All() {
		start := slices.Index(words, l.Run[0])
		if start < 0 || len(l.Uncap) == 0 {
			continue
		}
		if end < start {
			end = len(words)
		}
		isItsCall := !slices.ContainsFunc(l.Call(), func(word string) bool { return !slices.Contains(words[start:end], word) })
		if isItsCall {
			return l.Uncap, args[end-1].End().Offset()
		}
	}
	return nil, 0
}
