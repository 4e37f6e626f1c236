package usage

import (
	"github.com/gatepost/gatepost/internal/agent/protocol"
	"github.com/gatepost/gatepost/internal/store/cache"
)

// Mark remembers the level of a session's last prompt. Losing it only repeats a warning.
type Mark struct {
	marks *cache.Cache
	key   string
}

// MarkOf returns the mark of the session that a request belongs to.
func MarkOf(r protocol.Request) Mark {
	conversation := r.Session
	if conversation == "" {
		conversation = r.Dir + r.Transcript
	}
	return Mark{marks: cache.Open("prompts", false), key: cache.Key(conversation)}
}

// Level returns the level that was last set. ok is false before the session's first prompt.
func (m Mark) Level() (level int, ok bool) {
	data, ok := m.marks.Get(m.key)
	if !ok || len(data) != 1 {
		return 0, false
	}
	return int(data[0]), true
}

// Set remembers a level.
func (m Mark) Set(level int) { m.marks.Put(m.key, []byte{byte(level)}) }

// IsUnchanged reports whether a prompt is not its session's first, and is at the level of the last.
func IsUnchanged(r protocol.Request) bool {
	last, ok := MarkOf(r).Level()
	return ok && last == Latest(r.Transcript).Level()
}
