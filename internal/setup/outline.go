package setup

import (
	"slices"
	"strings"
)

// addedMark ends each line that opens something we added to a YAML file.
const addedMark = " # added by gatepost"

// outline is a block-style YAML file as its lines. Editing lines leaves every byte of the user's
// as it was, which printing a syntax tree would not. The caller must parse the result to see that
// it means what was intended.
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
	line := o[i]
	content := strings.TrimSpace(line)
	if content == "" || content[0] == '#' || strings.HasPrefix(line, "---") {
		return -1
	}
	return len(line) - len(strings.TrimLeft(line, " "))
}

// below lists the lines of content that are nested in parent.
func (o outline) below(parent int) (lines []int) {
	for i := parent + 1; i < len(o); i++ {
		depth := o.indent(i)
		if depth < 0 {
			continue
		}
		if depth <= o.indent(parent) {
			break
		}
		lines = append(lines, i)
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
		parent = line
		path = path[1:]
	}
	var added []string
	at := parent + 1
	if parent == root && len(o) > 0 {
		// A new top-level key goes at the end, after an empty line.
		at = len(o)
		added = append(added, "\n")
	}
	depth := o.childIndent(parent)
	for _, key := range path {
		added = append(added, strings.Repeat(" ", depth)+key+":"+addedMark+"\n")
		depth += o.indentUnit()
	}
	for _, line := range body {
		added = append(added, strings.Repeat(" ", depth)+line+"\n")
	}
	return slices.Insert(o, at, added...)
}

// childIndent is the depth of the keys directly below parent, or what it would be.
func (o outline) childIndent(parent int) int {
	lines := o.below(parent)
	switch {
	case len(lines) > 0:
		return o.indent(lines[0])
	case parent == root:
		return 0
	}
	return o.indent(parent) + o.indentUnit()
}

// indentUnit is the number of spaces that the file adds for each level.
func (o outline) indentUnit() int {
	for i := range o {
		depth := o.indent(i)
		if depth > 0 {
			return depth
		}
	}
	return 2
}

// remove takes out each marked entry named key, and the marked keys that this leaves empty.
// A marked key that the user has added to stays, without its mark.
func (o outline) remove(key string) outline {
	for i := len(o) - 1; i >= 0; i-- {
		line, marked := strings.CutSuffix(strings.TrimRight(o[i], "\r\n"), addedMark)
		if !marked || o.indent(i) < 0 {
			continue
		}
		holdsUsersLines := len(o.below(i)) > 0 && strings.TrimSpace(line) != key+":"
		if holdsUsersLines {
			o[i] = strings.Replace(o[i], addedMark, "", 1)
			continue
		}
		start, end := o.extent(i)
		o = slices.Delete(o, start, end)
		i = start
	}
	return o
}

// extent returns the lines of the entry at line i, with the empty line before a top-level one.
func (o outline) extent(i int) (start, end int) {
	start = i
	isTopLevel := o.indent(i) == o.childIndent(root)
	if isTopLevel && i > 0 && o[i-1] == "\n" {
		start--
	}
	last := slices.Max(append(o.below(i), i))
	return start, last + 1
}
