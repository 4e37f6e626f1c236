package proc

import (
	"bytes"
	"errors"
	"sync/atomic"
)

// ErrTooMuchOutput is wrapped by the error for a command that printed more than its MaxOutput.
var ErrTooMuchOutput = errors.New("printed more than the limit")

// outputLimit counts the bytes of a command's two streams together.
type outputLimit struct {
	// max is 0 for no limit.
	max  int64
	used atomic.Int64
	// stop ends the command.
	stop func()
}

func (l *outputLimit) exceeded() bool { return l.max > 0 && l.used.Load() > l.max }

// capture keeps one stream in pieces. A single growing buffer would need up to three times the memory.
type capture struct {
	limit  *outputLimit
	pieces [][]byte
}

func (c *capture) Write(p []byte) (int, error) {
	c.limit.used.Add(int64(len(p)))
	if c.limit.exceeded() {
		c.limit.stop()
		return 0, ErrTooMuchOutput
	}
	c.pieces = append(c.pieces, bytes.Clone(p))
	return len(p), nil
}

func (c *capture) bytes() []byte {
	if len(c.pieces) == 1 {
		return c.pieces[0]
	}
	if len(c.pieces) == 0 {
		return nil
	}
	return bytes.Join(c.pieces, nil)
}
