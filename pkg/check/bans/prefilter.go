package bans

import (
	"bytes"
	"maps"
	"slices"
)

// maxLiteral is how much of a literal is worth searching for. It bounds the automaton's size.
const maxLiteral = 24

// prefilter finds, in one pass over a file however many rules there are, the lines that each
// rule could match. It is an Aho-Corasick automaton over the rules' literals, blind to ASCII case.
type prefilter struct {
	// class numbers the bytes that occur in a literal, from 1; width is the number of classes.
	class [256]uint8
	width int
	// next[state+class] is the following state. A state is the offset of its row, and is stored
	// inverted if literals end there.
	next []int32
	// ends lists, by row, the rules with a literal that ends there.
	ends [][]int
	// always lists the rules without literals, which must see every line.
	always []int
}

// candidate is a rule and the lines that it could match.
type candidate struct {
	rule  int
	lines []line
}

func newPrefilter(rules []rule) *prefilter {
	p := &prefilter{width: 1}
	states := 1
	for i, r := range rules {
		if !r.bansPaths() && r.literals == nil {
			p.always = append(p.always, i)
		}
		for _, literal := range r.literals {
			p.addClasses(literal)
			states += min(len(literal), maxLiteral)
		}
	}
	p.next = make([]int32, 0, states*p.width)
	p.ends = make([][]int, 0, states)
	p.addState()
	for i, r := range rules {
		for _, literal := range r.literals {
			p.addLiteral(literal[:min(len(literal), maxLiteral)], i)
		}
	}
	p.link()
	return p
}

// addClasses gives each new byte of a literal a class, which both cases of a letter share.
func (p *prefilter) addClasses(literal string) {
	for _, b := range []byte(literal) {
		if p.class[b] != 0 {
			continue
		}
		p.class[b] = uint8(p.width)
		const caseBit = 'a' - 'A'
		lower := b | caseBit
		if 'a' <= lower && lower <= 'z' {
			p.class[b^caseBit] = uint8(p.width)
		}
		p.width++
	}
}

func (p *prefilter) addState() int32 {
	p.next = append(p.next, make([]int32, p.width)...)
	p.ends = append(p.ends, nil)
	return int32(len(p.next) - p.width)
}

func (p *prefilter) addLiteral(literal string, rule int) {
	state := 0
	for _, b := range []byte(literal) {
		edge := state + int(p.class[b])
		if p.next[edge] == 0 {
			fresh := p.addState()
			p.next[edge] = fresh
		}
		state = int(p.next[edge])
	}
	p.ends[state/p.width] = append(p.ends[state/p.width], rule)
}

// link turns the trie into an automaton: a missing edge goes where the state's longest proper
// suffix would go.
func (p *prefilter) link() {
	type visit struct{ state, suffix int }
	for queue := []visit{{}}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		for class := range p.width {
			fallback := 0
			if v.state != 0 {
				fallback = int(p.next[v.suffix+class])
			}
			child := int(p.next[v.state+class])
			if child == 0 {
				p.next[v.state+class] = int32(fallback)
			} else {
				p.ends[child/p.width] = append(p.ends[child/p.width], p.ends[fallback/p.width]...)
				queue = append(queue, visit{child, fallback})
			}
		}
	}
	isEnd := make([]bool, len(p.next))
	for row, rules := range p.ends {
		isEnd[row*p.width] = len(rules) > 0
	}
	for i, state := range p.next {
		if isEnd[state] {
			p.next[i] = ^state
		}
	}
}

// candidates returns, in the rules' order, each rule that could match content.
func (p *prefilter) candidates(content []byte) []candidate {
	found := map[int][]line{}
	cursor := lineCursor{content: content}
	next := p.next // A local copy stays in registers.
	state := int32(0)
	for offset, b := range content {
		state = next[int(state)+int(p.class[b])]
		if state >= 0 {
			continue
		}
		state = ^state
		l := cursor.seek(offset)
		for _, rule := range p.ends[int(state)/p.width] {
			lines := found[rule]
			if len(lines) == 0 || lines[len(lines)-1] != l {
				found[rule] = append(lines, l)
			}
		}
	}
	if len(p.always) > 0 {
		every := allLines(content)
		for _, rule := range p.always {
			found[rule] = every
		}
	}
	var candidates []candidate
	for _, rule := range slices.Sorted(maps.Keys(found)) {
		candidates = append(candidates, candidate{rule, found[rule]})
	}
	return candidates
}

// lineCursor finds the lines of rising offsets.
type lineCursor struct {
	content []byte
	current line
	// following is where the line after current starts.
	following int
}

func (c *lineCursor) seek(offset int) line {
	if offset < c.following {
		return c.current
	}
	skipped := c.content[c.following:offset]
	l := line{
		number: c.current.number + 1 + bytes.Count(skipped, []byte{'\n'}),
		start:  c.following + bytes.LastIndexByte(skipped, '\n') + 1,
		end:    len(c.content),
	}
	toNewline := bytes.IndexByte(c.content[offset:], '\n')
	if toNewline >= 0 {
		l.end = offset + toNewline
	}
	c.following = l.end + 1
	if l.end > l.start && c.content[l.end-1] == '\r' {
		l.end--
	}
	c.current = l
	return l
}

func allLines(content []byte) []line {
	var lines []line
	cursor := lineCursor{content: content}
	for cursor.following < len(content) {
		lines = append(lines, cursor.seek(cursor.following))
	}
	return lines
}
