package dispatch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/text"
)

const (
	logSuffix = ".jsonl"
	// intentSuffix names the file that holds, while an append is under way, the log's size before
	// and after it. That tells an append which a kill cut short from a line which was damaged.
	intentSuffix = ".appending"
	maxEventSize = 4 << 20
)

// logFile is one session's file. Its user holds the folder's lock.
type logFile struct{ path, session string }

// size is the length of the file without an append that was cut short. It is 0 if there is no file.
func (f logFile) size() (int64, error) {
	info, err := os.Lstat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	if !info.Mode().IsRegular() {
		return 0, fmt.Errorf("%s is not a plain file", f.path)
	}
	var before, after int64
	intent, _ := os.ReadFile(f.path + intentSuffix) // there is seldom one
	_, err = fmt.Sscanf(string(intent), "%d %d\n", &before, &after)
	cutShort := err == nil && before <= info.Size() && info.Size() < after
	if cutShort {
		return before, nil
	}
	return info.Size(), nil
}

// read returns length bytes from offset on.
func (f logFile) read(offset, length int64) ([]byte, error) {
	if length == 0 {
		return nil, nil
	}
	file, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, length)
	_, err = io.ReadFull(io.NewSectionReader(file, offset, length), data)
	return data, err
}

// Damage is a part of a log that cannot be trusted.
type Damage struct {
	// Place is FILE:LINE.
	Place  string `json:"place"`
	Reason string `json:"reason"`
}

func (d Damage) String() string { return d.Place + ": " + d.Reason }

// session is what one file holds.
type session struct {
	name    string
	events  []*Event
	damaged []Damage
	// next is the number of the next event.
	next int
}

func (s *session) damage(line int, reason string) {
	s.damaged = append(s.damaged, Damage{fmt.Sprintf("%s/%s%s:%d", stateDir, s.name, logSuffix, line), reason})
}

func (f logFile) load() (*session, error) {
	size, err := f.size()
	if err != nil {
		return nil, err
	}
	data, err := f.read(0, size)
	return parseSession(f.session, data), err
}

func parseSession(name string, data []byte) *session {
	s := &session{name: name}
	lineNumber := 0
	afterDamage := false
	for raw := range bytes.Lines(text.Decode(data)) {
		lineNumber++
		line := bytes.TrimSpace(raw)
		if len(line) == 0 {
			continue
		}
		e, err := parseLine(line, name, s.next)
		if err != nil {
			s.damage(lineNumber, err.Error())
			s.next++
			afterDamage = true
			continue
		}
		_, number, _ := splitID(e.ID)
		if number != s.next && !afterDamage {
			s.damage(lineNumber, fmt.Sprintf("%s stands where %s should: a line was removed, added or moved", e.ID, eventID(name, s.next)))
		}
		s.events = append(s.events, e)
		s.next = number + 1
		afterDamage = false
	}
	return s
}

// firstWindow is how much of a file is read at first to find the line at one of its ends.
const firstWindow = 4096

// firstLine reads little more than the line itself.
func (f logFile) firstLine() ([]byte, error) {
	size, err := f.size()
	for window := int64(firstWindow); err == nil; window *= 8 {
		var data []byte
		data, err = f.read(0, min(window, size))
		line, _, whole := bytes.Cut(bytes.TrimSpace(text.Decode(data)), []byte("\n"))
		if whole || window >= size {
			return line, err
		}
	}
	return nil, err
}

// end is where the next event goes.
type end struct {
	size int64
	// next is its number, and 0 in a session that has not been started.
	next int
	// unterminated is true if the last line lacks its line break.
	unterminated bool
}

// end reads only the last line, unless that is damaged or has no id.
func (f logFile) end() (end, error) {
	size, err := f.size()
	if err != nil || size == 0 {
		return end{}, err
	}
	start, err := f.read(0, 1)
	if err != nil {
		return end{}, err
	}
	// UTF-16 can be read, but not appended to. Its byte order mark starts with 0xFE or 0xFF.
	if start[0] >= 0xFE {
		return end{}, fmt.Errorf("%s was saved as UTF-16: save it as UTF-8", f.path)
	}
	line, terminated, err := f.lastLine(size)
	if err != nil {
		return end{}, err
	}
	at := end{size: size, unterminated: !terminated}
	last, err := parseLine(line, f.session, -1)
	if errors.Is(err, errNewer) {
		return end{}, fmt.Errorf("the last line of %s: %w", f.path, err)
	}
	if err == nil {
		_, number, _ := splitID(last.ID)
		at.next = number + 1
		return at, nil
	}
	whole, err := f.load()
	if err != nil {
		return end{}, err
	}
	at.next = whole.next
	return at, nil
}

func (f logFile) lastLine(size int64) (line []byte, terminated bool, err error) {
	for window := int64(firstWindow); ; window *= 8 {
		offset := max(size-window, 0)
		data, err := f.read(offset, size-offset)
		if err != nil {
			return nil, false, err
		}
		content := bytes.TrimSpace(data)
		lineBreak := bytes.LastIndexByte(content, '\n')
		if lineBreak >= 0 || offset == 0 {
			return content[lineBreak+1:], bytes.HasSuffix(data, []byte("\n")), nil
		}
	}
}

// append adds all of the events or, if it is killed, none.
func (f logFile) append(at end, events []*Event) error {
	var data []byte
	if at.unterminated {
		data = append(data, '\n')
	}
	for _, e := range events {
		data = append(append(data, e.line...), '\n')
	}
	// This drops what an append that was cut short left behind, and nothing else.
	if err := os.Truncate(f.path, at.size); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	intent := f.path + intentSuffix
	if err := store.WriteUnsynced(intent, fmt.Appendf(nil, "%d %d\n", at.size, at.size+int64(len(data)))); err != nil {
		return err
	}
	if err := store.Append(f.path, data); err != nil {
		return err
	}
	return os.Remove(intent)
}
