package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

// jsonNode is a value and its place in the text, so that an edit can leave every other byte alone.
type jsonNode struct {
	key string
	// start is where its key begins, if it has one; open and end bound the value itself.
	start, open, end int
	children         []*jsonNode
}

// jsonDoc is a JSON text whose top is an object.
type jsonDoc struct {
	text string
	top  *jsonNode
}

func parseJSON(content string) (*jsonDoc, error) {
	if strings.TrimSpace(content) == "" {
		content = "{}\n"
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal([]byte(content), new(json.RawMessage)); errors.As(err, &syntax) {
		return nil, fmt.Errorf("line %d is not plain JSON: %w", text.LineAt([]byte(content), syntax.Offset), err)
	}
	d := &jsonDoc{text: content}
	if d.top = d.read(json.NewDecoder(strings.NewReader(content))); content[d.top.open] != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	return d, nil
}

// read takes the next value of a text that is known to be valid.
func (d *jsonDoc) read(decoder *json.Decoder) *jsonNode {
	next := func() int { return len(d.text) - len(strings.TrimLeft(d.text[decoder.InputOffset():], " \t\r\n,:")) }
	n := &jsonNode{start: next(), open: next()}
	decoder.UseNumber()
	if token, _ := decoder.Token(); token == json.Delim('{') || token == json.Delim('[') {
		for decoder.More() {
			start, key := next(), ""
			if token == json.Delim('{') {
				name, _ := decoder.Token()
				key, _ = name.(string)
			}
			child := d.read(decoder)
			child.start, child.key = start, key
			n.children = append(n.children, child)
		}
		_, _ = decoder.Token()
	}
	n.end = int(decoder.InputOffset())
	return n
}

// find follows keys as far as they exist, and returns the nodes passed, the top first. Of equal
// keys the last counts, as it does for the programs that read these files.
func (d *jsonDoc) find(path ...string) []*jsonNode {
	chain := []*jsonNode{d.top}
	for depth, key := range path {
		for _, child := range chain[depth].children {
			if child.key == key {
				chain = append(chain[:depth+1], child)
			}
		}
		if len(chain) == depth+1 {
			break
		}
	}
	return chain
}

// put adds a value, given as JSON, to the object or list at path, making what is missing of that.
// It goes into an object under key, and into a list if key is empty.
func (d *jsonDoc) put(path []string, key, value string) (string, error) {
	chain := d.find(path...)
	for i := len(path) - 1; i >= len(chain)-1; i-- {
		if key == "" {
			value = "[" + value + "]"
		} else {
			value = "{" + quoteJSON(key) + ":" + value + "}"
		}
		key = path[i]
	}
	parent := chain[len(chain)-1]
	if open := d.text[parent.open]; key == "" && open != '[' || key != "" && open != '{' {
		return "", fmt.Errorf("%q holds another kind of value than expected", parent.key)
	}
	outer := d.margin(parent.start)
	margin, at, end := outer+d.step(), parent.open+1, parent.end-1
	before, after := "\n", "\n"+outer
	if n := len(parent.children); n > 0 {
		last := parent.children[n-1]
		at, end, before, after = last.end, last.end, ",\n", ""
		if strings.Contains(d.text[parent.open:last.start], "\n") {
			margin = d.margin(last.start)
		}
	}
	var pretty bytes.Buffer
	if key != "" {
		pretty.WriteString(quoteJSON(key) + ": ")
	}
	err := json.Indent(&pretty, []byte(value), margin, d.step())
	return d.text[:at] + before + margin + pretty.String() + after + d.text[end:], err
}

// cut removes the last node of a chain, along with the parents that hold nothing else. The text
// is empty if that leaves nothing.
func (d *jsonDoc) cut(chain []*jsonNode) string {
	for i := len(chain) - 1; i > 0; i-- {
		node, siblings := chain[i], chain[i-1].children
		switch at := slices.Index(siblings, node); {
		case at > 0:
			return d.text[:siblings[at-1].end] + d.text[node.end:]
		case len(siblings) > 1:
			return d.text[:node.start] + d.text[siblings[1].start:]
		}
	}
	return ""
}

func (d *jsonDoc) source(n *jsonNode) string { return d.text[n.open:n.end] }

// margin is the white space that starts the line holding an offset.
func (d *jsonDoc) margin(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// step is how far the file indents.
func (d *jsonDoc) step() string {
	if len(d.top.children) == 0 {
		return "  "
	}
	return cmp.Or(d.margin(d.top.children[0].start), "  ")
}

// quoteJSON writes a string as JSON, with a shell's > and & left readable.
func quoteJSON(s string) string {
	var b strings.Builder
	_ = terminal.WriteJSON(&b, s)
	return strings.TrimSpace(b.String())
}
