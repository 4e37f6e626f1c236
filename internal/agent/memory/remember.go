package memory

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	maxSummary = 200
	// maxText bounds one entry. Memory is for notes, and recall prints them whole.
	maxText = 64 << 10
)

// Note is what someone asks to have remembered.
type Note struct {
	Text, Kind string
	// Feature defaults to that of the branch's checkpoint.
	Feature string
	Tags    []string
	// Shared puts it among the team's decisions, which are committed.
	Shared bool
}

// head is how every entry that Gatepost writes begins.
type head struct {
	ID      string  `json:"id"`
	Stamp   string  `json:"ts"`
	Kind    string  `json:"kind"`
	Feature *string `json:"feature"`
}

func (m *Memory) newHead(prefix, kind, feature string) head {
	now := m.Now.UTC()
	h := head{ID: prefix + "-" + now.Format("20060102") + strings.ToLower(rand.Text()[:6]), Stamp: now.Format(time.RFC3339), Kind: kind}
	feature = cmp.Or(feature, m.work.Feature)
	if feature != "" {
		h.Feature = &feature
	}
	return h
}

type observation struct {
	head
	Summary string   `json:"summary"`
	Details string   `json:"details"`
	Files   []string `json:"files"`
	Tags    []string `json:"tags"`
	Source  string   `json:"source"`
}

// destination is a file, with the prefix of its ids and its usual kind of entry.
type destination struct{ file, prefix, kind string }

// Remember stores a note, and returns its entry.
func (m *Memory) Remember(ctx context.Context, n Note) (Entry, error) {
	n.Text = strings.TrimSpace(n.Text)
	if n.Text == "" {
		return Entry{}, errors.New("the text is blank: say what to remember")
	}
	if err := refuseUnfit(append([]string{n.Text, n.Kind, n.Feature}, n.Tags...)...); err != nil {
		return Entry{}, err
	}
	to := destination{file: observationsFile, prefix: "OBS", kind: "observation"}
	if n.Shared {
		to = destination{file: decisionsFile, prefix: "DEC", kind: "decision"}
	}
	o := observation{
		head:    m.newHead(to.prefix, cmp.Or(strings.ToLower(n.Kind), to.kind), n.Feature),
		Summary: oneLine(n.Text, maxSummary), Files: []string{}, Tags: append([]string{}, n.Tags...), Source: "manual",
	}
	if o.Summary != n.Text {
		o.Details = n.Text
	}
	return save(ctx, m, to.file, o)
}

// refuseUnfit refuses texts that are too long or hold a secret.
func refuseUnfit(texts ...string) error {
	all := strings.Join(texts, "\n")
	if len(all) > maxText {
		return fmt.Errorf("the text is over the limit of %d KiB: put it in a file, and remember where", maxText>>10)
	}
	if _, kind := withoutSecrets(all); kind != "" {
		return fmt.Errorf("%w (%s), so nothing was stored: say where it is kept instead", ErrSecret, kind)
	}
	return nil
}

func save[T observation | snapshot](ctx context.Context, m *Memory, file string, value T) (Entry, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return Entry{}, err
	}
	unlock, err := m.lock(ctx)
	if err != nil {
		return Entry{}, err
	}
	defer unlock()
	e, _ := parseEntry(line.Bytes())
	return e, m.add(file, e.Line)
}
