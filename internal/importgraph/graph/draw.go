package graph

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/gatepost/gatepost/internal/text"
)

// Picture is a graph to draw.
type Picture struct {
	Nodes []string
	Lines []Line
}

// Line joins two nodes of a Picture.
type Line struct {
	From, To int
	Label    string
	Dashed   bool
	Marked   bool // drawn thick and red
}

// Mermaid writes the picture as a flowchart.
func (p Picture) Mermaid() string {
	var b strings.Builder
	b.WriteString("flowchart LR\n")
	for i, name := range p.Nodes {
		fmt.Fprintf(&b, "  n%d[\"%s\"]\n", i, mermaidText(name))
	}
	var marked []string
	for i, line := range p.Lines {
		arrow := "-->"
		if line.Dashed {
			arrow = "-.->"
		}
		if line.Label != "" {
			arrow += `|"` + mermaidText(line.Label) + `"|`
		}
		fmt.Fprintf(&b, "  n%d %s n%d\n", line.From, arrow, line.To)
		if line.Marked {
			marked = append(marked, fmt.Sprint(i))
		}
	}
	if len(marked) > 0 {
		fmt.Fprintf(&b, "  linkStyle %s stroke:#cf222e,stroke-width:2px\n", strings.Join(marked, ","))
	}
	return b.String()
}

// mermaidText spells as an entity each character that could mean something to Mermaid, HTML or Markdown.
func mermaidText(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ./-…", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}

// DOT writes the picture for Graphviz.
func (p Picture) DOT() string {
	escapes := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)
	quote := func(name string) string { return escapes.Replace(text.Inert(name)) }
	var b strings.Builder
	b.WriteString("digraph imports {\n  rankdir=LR;\n  node [shape=box];\n")
	for _, name := range p.Nodes {
		fmt.Fprintf(&b, "  \"%s\";\n", quote(name))
	}
	for _, line := range p.Lines {
		var attributes []string
		if line.Label != "" {
			attributes = append(attributes, `label="`+quote(line.Label)+`"`)
		}
		if line.Dashed {
			attributes = append(attributes, "style=dashed")
		}
		if line.Marked {
			attributes = append(attributes, `color="#cf222e"`, "penwidth=2")
		}
		fmt.Fprintf(&b, `  "%s" -> "%s"`, quote(p.Nodes[line.From]), quote(p.Nodes[line.To]))
		if len(attributes) > 0 {
			fmt.Fprintf(&b, " [%s]", strings.Join(attributes, ", "))
		}
		b.WriteString(";\n")
	}
	b.WriteString("}\n")
	return b.String()
}
