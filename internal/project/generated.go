package project

import "bytes"

// SaysGenerated reports whether one of a file's first lines says that a program wrote it.
func SaysGenerated(content []byte) bool {
	const maxBytes, maxLines = 1000, 5
	head := content[:min(len(content), maxBytes)]
	seen := 0
	for line := range bytes.Lines(head) {
		if isGeneratedNotice(line) {
			return true
		}
		seen++
		if seen == maxLines {
			break
		}
	}
	return false
}

// isGeneratedNotice recognises the comments "@generated" and "Code generated ... DO NOT EDIT".
func isGeneratedNotice(line []byte) bool {
	line = bytes.TrimLeft(line, " \t")
	comment := bytes.TrimLeft(line, "/#*-<!; \t")
	isComment := len(comment) < len(line)
	hasTag := bytes.HasPrefix(comment, []byte("@generated"))
	hasGoNotice := bytes.HasPrefix(comment, []byte("Code generated ")) && bytes.Contains(comment, []byte("DO NOT EDIT"))
	return isComment && (hasTag || hasGoNotice)
}
