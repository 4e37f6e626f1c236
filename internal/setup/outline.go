package setup

import (
	"slices"
	"strings"
)

// mark ends each line that opens something we added to a YAML file.
const mark = " # added by gatepost"

// outline is a block-style YAML file as its lines. Editing lines, where printing a syntax tree
// would not, leaves every byte of the user's as it was. The caller must parse the result to see
// that it means what was intended.
type outline []string

// root is the index that stands for the whole file.
const root = -1

func newOutline(content string) outline { return slices.Collect(strings.Lines(content)) }

func (o outline) String() string { return strings.Join(o, "") }

// indent is the depth of a line, or -1 for one that holds no content.
func (o outline) indent(i int) int {
	if i == root {
		return -1
	}
	rest := strings.TrimLeft(o[i], " ")
	if trimmed := strings.TrimSpace(rest); trimmed == "" || trimmed[0] == '#' || strings.HasPrefix(o[i], "---") {
		return -1
	}
	return len(o[i]) - len(rest)
}

// below lists the lines of content that are nested in parent.
func (o outline) below(parent int) (lines []int) {
	for i := parent + 1; i < len(o); i++ {
		if depth := o.indent(i); depth > o.indent(parent) {
			lines = append(lines, i)
		} else if depth >= 0 {
			break
		}
	}
	return lines
}

// child finds the line of a key directly below parent.
func (o outline) child(parent int, key string) (line int, found bool) {
	lines := o.below(parent)
	for _, i := range lines {
		name, _, isKey := strings.Cut(o[i], ":")
		if isKey && o.indent(i) == o.indent(lines[0]) && strings.Trim(name, ` "'`) == key {
			return i, true
		}
	}
	return 0, false
}

// insert adds the keys of path that are missing, marked, and body below the last of them.
func (o outline) insert(path, body []string) outline {
	parent := root
	for len(path) > 1 {
		line, found := o.child(parent, path[0])
		if !found {
			break
		}
		parent, path = line, path[1:]
	}
	step := o.step()
	depth := 0
	if lines := o.below(parent); len(lines) > 0 {
		depth = o.indent(lines[0])
	} else if parent != root {
		depth = o.indent(parent) + step
	}
	at, added := parent+1, []string{}
	if parent == root {
		if at = len(o); at > 0 {
			added = append(added, "\n")
		}
	}
	for _, key := range path {
		added = append(added, strings.Repeat(" ", depth)+key+":"+mark+"\n")
		depth += step
	}
	for _, line := range body {
		added = append(added, strings.Repeat(" ", depth)+line+"\n")
	}
	return slices.Insert(o, at, added...)
}

// step is how far the file indents.
func (o outline) step() int {
	for i := range o {
		if depth := o.indent(i); depth > 0 {
			return depth
		}
	}
	return 2
}

// remove takes out each marked entry named key, and the marked keys that this leaves empty.
// One that the user has added to stays, without its mark.
func (o outline) remove(key string) outline {
	for i := len(o) - 1; i >= 0; i-- {
		line, marked := strings.CutSuffix(strings.TrimRight(o[i], "\r\n"), mark)
		if !marked || o.indent(i) < 0 {
			continue
		}
		below, start := o.below(i), i
		if len(below) > 0 && strings.TrimSpace(line) != key+":" {
			o[i] = strings.Replace(o[i], mark, "", 1)
			continue
		}
		if top := o.indent(o.below(root)[0]); o.indent(i) == top && i > 0 && o[i-1] == "\n" {
			start--
		}
		o, i = slices.Delete(o, start, slices.Max(append(below, i))+1), start
	}
	return o
}
