package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/text"
)

// version is that of the store's lines and of the manifest. A line without one is of version 1.
const version = 1

// tornMark ends a line that a crash cut short, once there is more to append. The store is never
// rewritten, and this is what tells such a line from one that was damaged.
const tornMark = " <torn>"

// line is one line of the store.
type line struct {
	Version     int       `json:"version"`
	Fingerprint string    `json:"fingerprint"`
	Status      Status    `json:"status"`
	Time        time.Time `json:"ts"`
	AuditID     string    `json:"audit_id,omitempty"`
	SameAs      string    `json:"same_as,omitempty"`
	Epic        string    `json:"epic,omitempty"`
	Note        string    `json:"note,omitempty"`
	// Axis and Item are set on a raised line, and on any line about an imported finding, so that
	// our store stands without the other.
	Axis evidence.Axis `json:"axis,omitempty"`
	*evidence.Item
}

func (p *Project) load() (*history, error) {
	h := newHistory()
	for _, file := range []string{importedFile, storeFile} {
		data, err := os.ReadFile(p.path(file))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("read the audit store: %w", err)
		}
		if err := h.read(file, data); err != nil {
			return nil, err
		}
	}
	p.Torn = h.torn
	return h, nil
}

// read applies the lines of one file. It skips, and notes, those that a crash cut short.
func (h *history) read(file string, data []byte) error {
	// UTF-16 could be read, but not appended to. Its byte order mark starts with 0xFE or 0xFF.
	if file == storeFile && len(data) > 0 && data[0] >= 0xFE {
		return fmt.Errorf("%s was saved as UTF-16: save it as UTF-8", file)
	}
	number := 0
	h.ending = ""
	for raw := range bytes.Lines(text.Decode(data)) {
		number++
		content := bytes.TrimSpace(raw)
		terminated := raw[len(raw)-1] == '\n'
		if !terminated {
			h.ending = "\n"
		}
		if len(content) == 0 {
			continue
		}
		markedTorn := bytes.HasSuffix(content, []byte(tornMark))
		if markedTorn || !terminated && isCutShort(content) {
			h.torn = append(h.torn, fmt.Sprintf("%s:%d", file, number))
			if !terminated {
				h.ending = tornMark + "\n"
			}
			continue
		}
		l, err := parseLine(content)
		if err == nil {
			err = h.apply(l, file == importedFile)
		}
		if err != nil {
			// Not wrapped: a damaged store is an error, even where the same fault in a report is a refusal.
			return fmt.Errorf("%s:%d: bad line: %s", file, number, withoutCode(err))
		}
	}
	return nil
}

// isCutShort reports whether a crash could have left this: the start of a line, or the zeros of a
// block that was never written. Text that holds a whole line is damage, and skipping it would lose that.
func isCutShort(content []byte) bool {
	if content[0] != '{' && content[0] != 0 {
		return false
	}
	err := json.NewDecoder(bytes.NewReader(content)).Decode(new(json.RawMessage))
	return err != nil
}

// withoutCode returns an error's message, less the code if it is a refusal.
func withoutCode(err error) string {
	var refusal *evidence.Refusal
	if errors.As(err, &refusal) {
		return refusal.Message
	}
	return err.Error()
}

func parseLine(content []byte) (l line, err error) {
	err = json.Unmarshal(content, &l)
	l.Status = Status(strings.ToLower(strings.TrimSpace(string(l.Status))))
	switch {
	case l.Version > version:
		return l, fmt.Errorf("it is of version %d, from a newer Gatepost than this one, which reads %d", l.Version, version)
	case err != nil:
		return l, fmt.Errorf("it is no valid store line (%w)", err)
	case l.Fingerprint == "":
		return l, errors.New("it has no fingerprint")
	case !slices.Contains(statuses(), l.Status):
		return l, fmt.Errorf("its status %q is none of %v", l.Status, statuses())
	case l.Time.IsZero():
		return l, errors.New("it has no ts")
	case l.Item == nil && l.Status == Raised:
		return l, errors.New("it raises a finding without evidence")
	case l.Item == nil:
		return l, nil
	}
	l.Axis, err = evidence.ParseAxis(string(l.Axis))
	if err != nil {
		return l, err
	}
	return l, l.Validate("it")
}

// appendLines finishes the file's last line with ending, adds lines in one write, and waits for the disk.
func appendLines(path, ending string, lines []line) error {
	data := bytes.NewBufferString(ending)
	encoder := json.NewEncoder(data)
	encoder.SetEscapeHTML(false)
	for _, l := range lines {
		l.Version = version
		if err := encoder.Encode(l); err != nil {
			return err
		}
	}
	if err := store.Append(path, data.Bytes()); err != nil {
		return fmt.Errorf("append to the audit store: %w", err)
	}
	return nil
}
