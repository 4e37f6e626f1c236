package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/diagnostic/strictjson"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// State holds a target's finished rounds and its findings. Its file is a superset of wtk-deep-review's, which has no version.
type State struct {
	Version int               `json:"version"`
	Target  string            `json:"target"`
	Rounds  []Round           `json:"rounds"`
	Entries map[string]*entry `json:"ledger"`
	Sources []ledger.Source   `json:"sources,omitempty"`

	// imported is the file as it was, if Gatepost did not write it.
	imported []byte
}

// Round is a finished round.
type Round struct {
	N          int             `json:"n"`
	Base       string          `json:"base"`
	Head       string          `json:"head"`
	Verdict    verdict.Verdict `json:"verdict"`
	ReviewedAt string          `json:"reviewed_at"`
	// Rework is why a person marked the round as needing a new approach.
	Rework string `json:"rework,omitempty"`
	Digest string `json:"digest,omitempty"`
}

// entry is a row of the ledger, with the fields that wtk-deep-review knows it by.
type entry struct {
	ledger.Row
	ResultKind  finding.Kind    `json:"result_kind"`
	Round       int             `json:"round"`
	CommentID   json.RawMessage `json:"comment_id,omitempty"`
	ResolvedIn  *resolution     `json:"resolved_in"`
	Certificate string          `json:"certificate,omitempty"`
}

// resolution is the commit that resolved a finding. A state from elsewhere may give the round's number.
type resolution string

func (r *resolution) UnmarshalJSON(data []byte) error {
	if _, err := strconv.Atoi(string(data)); err == nil {
		*r = resolution(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(r))
}

// State reads the target's state. Before the first round it is empty.
func (f Folder) State() (*State, error) {
	path := filepath.Join(f.Dir, stateFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &State{Target: f.Target, Rounds: []Round{}}, nil
	}
	if err != nil {
		return nil, err
	}
	s, err := parseState(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// update changes the state under a lock. Nothing is written if edit fails.
func (f Folder) update(ctx context.Context, edit func(*State) error) error {
	unlock, err := f.lock(ctx, stateLock)
	if err != nil {
		return err
	}
	defer unlock()
	s, err := f.State()
	if err != nil {
		return err
	}
	if err := edit(s); err != nil {
		return err
	}
	if s.imported != nil {
		backup := filepath.Join(f.Dir, archiveDir, "state-imported.json")
		if err := store.WriteFile(backup, s.imported, 0o644); err != nil {
			return err
		}
	}
	s.Version = version
	return store.WriteJSON(filepath.Join(f.Dir, stateFile), s)
}

func parseState(data []byte) (*State, error) {
	s := &State{}
	if err := strictjson.Unmarshal(data, s); err != nil {
		return nil, err
	}
	switch {
	case s.Version > version:
		return nil, fmt.Errorf("version %d is newer than this Gatepost reads (%d): upgrade Gatepost", s.Version, version)
	case s.Rounds == nil && s.Entries == nil:
		return nil, errors.New(`not a review state: it has neither "rounds" nor "ledger"`)
	}
	for _, fingerprint := range slices.Sorted(maps.Keys(s.Entries)) {
		if err := s.Entries[fingerprint].validate(fingerprint); err != nil {
			return nil, fmt.Errorf("ledger[%q]%w", fingerprint, err)
		}
	}
	if s.Version == 0 {
		s.imported = data
		s.migrate()
	}
	return s, nil
}

// validate lower-cases a stored entry's words and checks them. The error continues the entry's path.
func (e *entry) validate(fingerprint string) error {
	if e == nil || !answer.IsFingerprint(fingerprint) {
		return errors.New(": want an object under 16 hex digits")
	}
	e.Fingerprint = fingerprint
	e.Kind = finding.Kind(strings.ToLower(string(cmp.Or(e.Kind, e.ResultKind, finding.Defect))))
	e.Status = finding.Status(strings.ToLower(string(e.Status)))
	e.Severity = finding.Severity(strings.ToLower(string(e.Severity)))
	switch {
	case e.Kind != finding.Defect && e.Kind != finding.Advisory:
		return fmt.Errorf(".result_kind is %q: want defect or advisory", e.Kind)
	case e.Severity.Rank() == 0:
		return fmt.Errorf(".severity is %q: want critical, major, minor or trivial", e.Severity)
	case !e.Counts() && e.Status != finding.Resolved && e.Status != finding.Dismissed:
		return fmt.Errorf(".status is %q: want open, resolved or dismissed", e.Status)
	case e.Line < 0:
		return fmt.Errorf(".line is %d: want 1 or more", e.Line)
	}
	return nil
}

// last returns the latest finished round; the zero Round before the first.
func (s *State) last() Round {
	if len(s.Rounds) == 0 {
		return Round{}
	}
	return s.Rounds[len(s.Rounds)-1]
}

// Ledger returns the state's findings, in the order of their fingerprints.
func (s *State) Ledger() ledger.Ledger {
	l := ledger.Ledger{Sources: s.Sources}
	for _, fingerprint := range slices.Sorted(maps.Keys(s.Entries)) {
		l.Rows = append(l.Rows, s.Entries[fingerprint].Row)
	}
	return l
}

// setLedger stores a ledger. Rows that are new in it date from round n.
func (s *State) setLedger(l ledger.Ledger, n int) {
	s.Sources = l.Sources
	if s.Entries == nil {
		s.Entries = map[string]*entry{}
	}
	for _, row := range l.Rows {
		e := cmp.Or(s.Entries[row.Fingerprint], &entry{Round: n})
		e.Row = row
		e.ResultKind = row.Kind
		e.ResolvedIn = nil
		if row.Closure != nil {
			e.ResolvedIn = new(resolution(row.Closure.Head))
		}
		s.Entries[row.Fingerprint] = e
	}
}

// find returns the row whose fingerprint starts with prefix. Edits to it are edits to the state.
func (s *State) find(prefix string) (*ledger.Row, error) {
	var found []string
	for fingerprint := range s.Entries {
		if prefix != "" && strings.HasPrefix(fingerprint, strings.ToLower(prefix)) {
			found = append(found, fingerprint)
		}
	}
	slices.Sort(found)
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("the review of %s has no finding %q: `gatepost findings list --all` shows them", s.Target, prefix)
	case 1:
		return &s.Entries[found[0]].Row, nil
	}
	return nil, fmt.Errorf("%q starts both %s and %s: give more of the fingerprint", prefix, found[0], found[1])
}

// IsEmpty reports whether the target has never been reviewed.
func (s *State) IsEmpty() bool { return len(s.Rounds) == 0 && len(s.Entries) == 0 }

// Finished reports whether the plan's round has been merged.
func (s *State) Finished(p *Plan) bool { return p.Round <= s.last().N }
