package imports

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/importgraph/jsparse"
)

// markup is a Vue or Svelte file taken apart.
type markup struct {
	// script is the file with all but its script blocks blanked out, so that positions stay true.
	script  string
	syntax  jsparse.Syntax
	sources []mention // <script src="…">
	problem string

	outside []string        // the text between the script blocks
	words   map[string]bool // of outside; filled on first use
}

func splitComponent(text string, language Language) *markup {
	m := &markup{syntax: jsparse.JSX}
	script := []byte(text)
	blank := func(from, to int) {
		m.outside = append(m.outside, text[from:to])
		for i := from; i < to; i++ {
			if script[i] != '\n' {
				script[i] = ' '
			}
		}
	}
	done := 0
	for at := nextScriptTag(text, 0, language); at < len(text); {
		attributes, body, selfClosing := readTag(text, at+len("<script"))
		end := body
		if !selfClosing {
			end = indexFrom(text, body, "</script")
			if end == len(text) {
				m.problem = problemAt(strings.Count(text[:at], "\n")+1, "<script> is never closed")
			}
		}
		if m.accept(attributes, at) {
			blank(done, body)
			if done > 0 {
				script[body-1] = ';' // ends the last statement of the block before
			}
			done = end
		}
		at = nextScriptTag(text, end, language)
	}
	blank(done, len(text))
	m.script = string(script)
	return m
}

// accept notes a script tag's attributes, and reports whether its body is code that can be read.
func (m *markup) accept(attributes map[string]string, offset int) bool {
	if kind := attributes["type"]; kind != "" && kind != "module" && !strings.HasSuffix(kind, "script") {
		return false
	}
	if source := attributes["src"]; source != "" {
		m.sources = append(m.sources, mention{spec: source, offset: offset})
	}
	switch language := strings.ToLower(attributes["lang"]); language {
	case "", "js", "jsx", "javascript":
	case "ts", "typescript":
		if m.syntax != jsparse.TSX {
			m.syntax = jsparse.TS
		}
	case "tsx":
		m.syntax = jsparse.TSX
	default:
		m.problem = "scripts in " + language + " cannot be read"
	}
	return true
}

// nextScriptTag finds the next script block of the component itself, passing over comments, the
// scripts that its markup puts on the page, and Vue's other blocks, such as <docs>.
func nextScriptTag(text string, i int, language Language) int {
	nested := 0
	for i = indexFrom(text, i, "<"); i < len(text); i = indexFrom(text, min(i+1, len(text)), "<") {
		rest := text[i+1:]
		switch {
		case strings.HasPrefix(rest, "!--"):
			i = indexFrom(text, i, "-->")
		case startsTag(rest, "template"), startsTag(rest, "svelte:head"):
			_, end, selfClosing := readTag(text, i+1)
			i = end - 1
			if !selfClosing {
				nested++
			}
		case startsTag(rest, "/template"), startsTag(rest, "/svelte:head"):
			nested = max(nested-1, 0)
		case nested == 0 && startsTag(rest, "script") && (i == 0 || !strings.Contains("`'\"", text[i-1:i])):
			return i
		case nested == 0 && language == Vue && wordEnd(rest, 0) > 0:
			_, end, selfClosing := readTag(text, i+1)
			if !selfClosing {
				end = indexFrom(text, end, "</"+rest[:wordEnd(rest, 0)])
			}
			if end == len(text) { // no block after all
				language = None
			} else {
				i = end - 1
			}
		}
	}
	return len(text)
}

func startsTag(text, name string) bool {
	rest, ok := strings.CutPrefix(text, name)
	return ok && (rest == "" || rest[0] <= ' ' || rest[0] == '>' || rest[0] == '/')
}

// readTag reads attributes from i on, and returns them with the offset after the tag.
func readTag(text string, i int) (attributes map[string]string, end int, selfClosing bool) {
	attributes = map[string]string{}
	name := ""
	isValue := false
	for i < len(text) && text[i] != '>' {
		start := i
		var piece string
		switch b := text[i]; {
		case b <= ' ' || b == '=':
			isValue = isValue || b == '='
			i++
			continue
		case b == '"' || b == '\'':
			i = indexFrom(text, i+1, text[i:i+1])
			piece = text[start+1 : i]
			i = min(i+1, len(text))
		default:
			for i < len(text) && text[i] > ' ' && text[i] != '=' && text[i] != '>' {
				i++
			}
			piece = text[start:i]
		}
		if isValue {
			attributes[name] = piece
		}
		name = piece
		isValue = false
	}
	return attributes, min(i+1, len(text)), text[i-1] == '/'
}

// uses reports whether the markup refers to one of the names, as myName, <my-name> or v-my-name.
func (m *markup) uses(names []entry) bool {
	if m.words == nil {
		m.words = map[string]bool{}
		for _, text := range m.outside {
			for word := range strings.FieldsFuncSeq(text, separatesWords) {
				m.addWord(word)
			}
		}
	}
	for _, e := range names {
		if m.words[e.name] {
			return true
		}
	}
	return false
}

func separatesWords(r rune) bool {
	return unicode.IsSpace(r) || r < utf8.RuneSelf && r != '-' && !isWordByte(byte(r))
}

func (m *markup) addWord(word string) {
	var pascal string
	for part := range strings.SplitSeq(word, "-") {
		if part != "" {
			m.words[part] = true
			pascal += strings.ToUpper(part[:1]) + part[1:]
		}
	}
	if strings.Contains(word, "-") && pascal != "" {
		m.words[pascal] = true
		m.words[strings.ToLower(pascal[:1])+pascal[1:]] = true
	}
}
