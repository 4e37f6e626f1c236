package hygiene

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	libyaml "go.yaml.in/yaml/v3"

	"github.com/gatepost/gatepost/pkg/finding"
)

// parseYAML reads the syntax tree only, so any tag will do and no alias is expanded.
func parseYAML(content []byte) []finding.Finding {
	content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	file, err := parser.ParseBytes(content, 0, parser.AllowDuplicateMapKey())
	if err != nil && libyamlAccepts(content) {
		return nil
	}
	if placed, ok := errors.AsType[yaml.Error](err); ok && placed.GetToken() != nil {
		return syntaxError("YAML", placed.GetToken().Position.Line, placed.GetMessage())
	}
	if err != nil {
		return syntaxError("YAML", 0, err.Error())
	}
	walker := &yamlWalker{anchors: map[string]bool{}}
	for _, document := range file.Docs {
		ast.Walk(walker, document)
	}
	return walker.findings
}

// withoutBlockScalars drops the text under each | and >, where a template's tag is only text to YAML.
func withoutBlockScalars(content []byte) []byte {
	var kept []byte
	// A line with at least this indent is inside a block. Outside one it is 0.
	blockIndent := 0
	isFirst := false
	for line := range bytes.Lines(content) {
		indent := len(line) - len(bytes.TrimLeft(line, " "))
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case blockIndent > 0 && indent >= blockIndent:
			if isFirst {
				blockIndent = indent
			}
			isFirst = false
		default:
			kept = append(kept, line...)
			blockIndent = 0
			isFirst = opensBlock().Match(line)
			if isFirst {
				blockIndent = indent + 1
			}
		}
	}
	return kept
}

// libyamlAccepts gives a second opinion. The first parser places its errors better and knows YAML 1.2,
// but refuses a few valid forms, such as a list as a key.
func libyamlAccepts(content []byte) bool {
	decoder := libyaml.NewDecoder(bytes.NewReader(content))
	for {
		err := decoder.Decode(new(libyaml.Node))
		if err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

// yamlWalker finds what the parser lets through: repeated keys, and aliases without an anchor.
type yamlWalker struct {
	anchors  map[string]bool
	findings []finding.Finding
}

func (w *yamlWalker) Visit(node ast.Node) ast.Visitor {
	switch n := node.(type) {
	case *ast.AnchorNode:
		w.anchors[n.Name.GetToken().Value] = true
	case *ast.AliasNode:
		name := n.Value.GetToken().Value
		if !w.anchors[name] {
			cause := fmt.Sprintf("*%s is no known alias: put a value that starts with * in quotes", name)
			w.findings = append(w.findings, syntaxError("YAML", n.GetToken().Position.Line, cause)...)
		}
	case *ast.MappingNode:
		w.visitKeys(n)
	}
	return w
}

func (w *yamlWalker) visitKeys(mapping *ast.MappingNode) {
	// 1 and "1" are different keys.
	type key struct {
		kind ast.NodeType
		text string
	}
	lines := map[key]int{}
	for _, pair := range mapping.Values {
		switch pair.Key.Type() {
		case ast.StringType, ast.IntegerType, ast.FloatType, ast.BoolType:
			token := pair.Key.GetToken()
			k := key{pair.Key.Type(), token.Value}
			if lines[k] == 0 {
				lines[k] = token.Position.Line
			} else {
				w.findings = append(w.findings, duplicateKey(k.text, token.Position.Line, lines[k]))
			}
		default: // a merge key may repeat, and other keys cannot be compared by their text
		}
	}
}
