package code

import "unicode/utf8"

// Cursor finds columns in a line. It goes on from the last one, so the findings of a minified line,
// taken in order, cost one reading of it.
type Cursor struct {
	line           string
	column, offset int
}

// Offset returns the index of the byte at which a column of a line starts. Columns count characters
// from 1. It is false for one past the end, for which it returns the line's length.
func (c *Cursor) Offset(line string, column int) (int, bool) {
	// Comparing a string with itself does not read it.
	if c.line != line || column < c.column || c.column == 0 {
		*c = Cursor{column: 1}
	}
	c.line = line
	for c.column < column && c.offset < len(line) {
		_, size := utf8.DecodeRuneInString(line[c.offset:])
		c.offset += size
		c.column++
	}
	return c.offset, c.offset < len(line)
}
