package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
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

// read replays one file.
func (h *history) read(file string, data []byte) error {
	// UTF-16 starts with 0xFE or 0xFF. We could read it, but not append to it.
	if file == storeFile && len(data) > 0 && data[0] >= 0xFE {
		return fmt.Errorf("%s was saved as UTF-16: save it as UTF-8", file)
	}
	number := 0
	h.ending = ""
	for raw := range bytes.Lines(text.Decode(data)) {
		number++
		content, finished := bytes.TrimSpace(raw), raw[len(raw)-1] == '\n'
		if !finished {
			h.ending = "\n"
		}
		if len(content) == 0 {
			continue
		}
		if bytes.HasSuffix(content, []byte(tornMark)) || !finished && isCutShort(content) {
			if h.torn = append(h.torn, fmt.Sprintf("%s:%d", file, number)); !finished {
				h.ending = tornMark + "\n"
			}
			continue
		}
		l, err := parseLine(content)
		if err == nil {
			err = h.apply(l, file == importedFile)
		}
		if err != nil {
			// Not wrapped: damage is an error, whatever refusal the same fault in a report would get.
			return fmt.Errorf("%s:%d: bad line: %s", file, number, describe(err))
		}
	}
	return nil
}

// isCutShort reports whether a crash could have left this: the start of a line, or the zeros of a
// block that was never written. Text that holds a whole line is damage, and skipping it would lose that.
func isCutShort(content []byte) bool {
	return (content[0] == '{' || content[0] == 0) && json.NewDecoder(bytes.NewReader(content)).Decode(new(json.RawMessage)) != nil
}

func describe(err error) string {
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
	if l.Axis, err = evidence.ParseAxis(string(l.Axis)); err != nil {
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
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return fmt.Errorf("append to the audit store: %w", err)
	}
	_, err = file.Write(data.Bytes())
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("append to the audit store: %w", err)
	}
	// A new file lasts only once its folder is synced. Windows cannot do that, and does not need to.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return nil
}
