package weakening

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/pelletier/go-toml/v2"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/lexer"
)

// node is a part of a settings file in any format: a value, or children. Those of a list have no key.
type node struct {
	key, value string
	children   []*node
}

func (n *node) child(key string) *node {
	for _, child := range n.children {
		if child.key == key {
			return child
		}
	}
	return &node{}
}

// scalars returns the node's value, or the values and keys of its children.
func (n *node) scalars() []string {
	var found []string
	for _, child := range append([]*node{{value: n.value}}, n.children...) {
		if child.key != "" {
			found = append(found, child.key)
		} else if child.value != "" {
			found = append(found, child.value)
		}
	}
	return found
}

// parseDocument reads a settings file. One that does not parse sets nothing, which is how it is compared.
func parseDocument(v *version) *node {
	name := strings.ToLower(path.Base(v.Path))
	ending := path.Ext(name)
	switch {
	case ending == ".toml":
		var table map[string]any
		if toml.Unmarshal(v.content, &table) != nil {
			return &node{}
		}
		return fromTOML("", table)
	case strings.HasSuffix(name, "ignore"):
		return &node{children: []*node{{key: "ignorePatterns", children: listOf(string(v.content))}}}
	case v.ecosystem == project.NPM || strings.HasPrefix(ending, ".json"):
		return parseLiterals(v.content, v.spans())
	case strings.HasPrefix(strings.TrimSpace(string(v.content)), "{"):
		return parseLiterals(v.content, lexer.For("a.json").Spans(v.content))
	case ending == ".yml" || ending == ".yaml" || name == ".eslintrc":
		file, err := parser.ParseBytes(v.content, 0, parser.AllowDuplicateMapKey())
		if err != nil || len(file.Docs) == 0 {
			return &node{}
		}
		return fromYAML("", file.Docs[len(file.Docs)-1].Body)
	}
	return parseINI(v.lines())
}

func fromTOML(key string, value any) *node {
	n := &node{key: key}
	switch v := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			n.children = append(n.children, fromTOML(name, v[name]))
		}
	case []any:
		for _, item := range v {
			n.children = append(n.children, fromTOML("", item))
		}
	default:
		n.value = fmt.Sprint(v)
	}
	return n
}

func fromYAML(key string, value ast.Node) *node {
	n := &node{key: key}
	switch v := value.(type) {
	case *ast.AnchorNode:
		return fromYAML(key, v.Value)
	case *ast.TagNode:
		return fromYAML(key, v.Value)
	case *ast.MappingNode:
		for _, pair := range v.Values {
			n.children = append(n.children, fromYAML(pair.Key.GetToken().Value, pair.Value))
		}
	case *ast.SequenceNode:
		for _, item := range v.Values {
			n.children = append(n.children, fromYAML("", item))
		}
	case *ast.LiteralNode:
		n.value = v.Value.Value
	case *ast.NullNode, nil:
	default:
		n.value = v.GetToken().Value
	}
	return n
}

// listOf splits text at commas and line ends, and drops comments.
func listOf(s string) []*node {
	var items []*node
	for line := range strings.Lines(s) {
		line, _, _ = strings.Cut(line, "#")
		for item := range strings.SplitSeq(line, ",") {
			item = strings.TrimSpace(item)
			if item != "" {
				items = append(items, &node{value: item})
			}
		}
	}
	return items
}

// parseINI reads Python's settings files, in which any value may be a list.
func parseINI(lines []string) *node {
	root := &node{}
	section := root
	setting := &node{}
	for _, line := range lines {
		trimmed := strings.TrimSpace(line)
		separator := strings.IndexAny(line, "=:")
		switch {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
		case line[0] == '[':
			section = &node{key: strings.Trim(trimmed, "[]")}
			root.children = append(root.children, section)
			setting = nil
		case setting != nil && line[0] != trimmed[0]:
			setting.children = append(setting.children, listOf(line)...)
		case separator > 0:
			setting = &node{key: strings.TrimSpace(line[:separator]), children: listOf(line[separator+1:])}
			section.children = append(section.children, setting)
		}
	}
	return root
}

// maxDepth is far deeper than any settings nest.
const maxDepth = 100

// parseLiterals reads the objects and arrays of JSON or JavaScript, and passes over all other syntax.
// The arguments of a call hang under the function's name.
func parseLiterals(content []byte, spans []lexer.Span) *node {
	tokens := tokenize(content, spans)
	stack := []*node{{}}
	key := ""
	for i, t := range tokens {
		top := stack[len(stack)-1]
		next := token{}
		if i+1 < len(tokens) {
			next = tokens[i+1]
		}
		switch {
		case t.isValue && !next.isValue && next.text == ":":
			key = t.text
		case t.isValue && !next.isValue && next.text == "(":
			key = cmp.Or(key, t.text)
		case t.isValue:
			top.children = append(top.children, &node{key: key, value: t.text})
			key = ""
		case strings.Contains("{[(", t.text):
			if len(stack) > maxDepth {
				return stack[0]
			}
			opened := &node{key: key}
			top.children = append(top.children, opened)
			stack = append(stack, opened)
			key = ""
		case strings.Contains("}])", t.text) && len(stack) > 1:
			stack = stack[:len(stack)-1]
			key = ""
		}
	}
	isOneObject := len(stack[0].children) == 1 && stack[0].children[0].key == ""
	if isOneObject {
		return &node{children: stack[0].children[0].children}
	}
	return stack[0]
}

// token is a string, a word or a number, or else a bracket, a colon or a comma.
type token struct {
	text    string
	isValue bool
}

func tokenize(content []byte, spans []lexer.Span) []token {
	var tokens []token
	inWord := func(b byte) bool { return isWordByte(b) || b == '.' || b == '-' }
	for i := 0; i < len(content); {
		start := i
		i++
		switch {
		case len(spans) > 0 && spans[0].Start <= start:
			if spans[0].Kind == lexer.String {
				tokens = append(tokens, token{string(content[spans[0].Start:spans[0].End]), true})
			}
			i = max(i, spans[0].End)
			spans = spans[1:]
		case inWord(content[start]):
			for i < len(content) && inWord(content[i]) {
				i++
			}
			tokens = append(tokens, token{string(content[start:i]), true})
		case strings.IndexByte("{}[]():,", content[start]) >= 0:
			tokens = append(tokens, token{string(content[start:i]), false})
		}
	}
	return tokens
}

// lineOf looks for each of some words in turn, and returns the line of the last that it finds.
func lineOf(v *version, words ...string) int {
	found := 0
	for _, word := range words {
		from := max(found-1, 0)
		i := slices.IndexFunc(v.lines()[from:], func(line string) bool { return strings.Contains(line, word) })
		if i >= 0 && word != "" {
			found = from + i + 1
		}
	}
	return found
}
