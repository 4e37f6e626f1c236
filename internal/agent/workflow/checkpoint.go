package workflow

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/gatepost/gatepost/internal/agent/workflow/lane"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/verdict"
)

const schemaVersion = 1

// Checkpoint is where one feature stands. Its fields are a view of the file, and edits go to the file's own text.
type Checkpoint struct {
	// Feature is the file's name.
	Feature string `json:"-"`

	SchemaVersion  int               `json:"schema_version"`
	Branch         string            `json:"branch"`
	LastActivity   string            `json:"last_activity_at"`
	Mode           string            `json:"mode"`
	Lane           lane.Lane         `json:"lane"`
	CurrentStage   int               `json:"current_stage"`
	Completed      []int             `json:"stages_completed"`
	Skipped        []int             `json:"stages_skipped"`
	SkippedReasons map[string]string `json:"stages_skipped_reasons"`

	// Agents write these by hand, in shapes of their own.
	Artifacts  map[string]loose[artifact] `json:"artifacts"`
	Audits     []loose[audit]             `json:"audits"`
	Decisions  []loose[decision]          `json:"decisions"`
	InProgress loose[progress]            `json:"stage_in_progress"`

	// Base is the commit on which the work began, or empty before the first one. Another tool's checkpoint has none.
	Base  *string `json:"base_commit"`
	Proof proof   `json:"proof"`

	file []byte
}

type artifact struct {
	Path string `json:"path"`
	// SHA256 may be only the start of the sum.
	SHA256 string `json:"sha256"`
	Exists bool   `json:"exists"`
}

type audit struct {
	Stage   int             `json:"stage"`
	Verdict verdict.Verdict `json:"verdict"`
	Risk    int             `json:"risk"`
	At      string          `json:"at"`
	// Target and Change are the sums of the text and of the change that the auditor was shown.
	Target string `json:"target_sha256,omitempty"`
	Change string `json:"change_sha256,omitempty"`
	// Narrowed says that the auditor was asked only for what blocks, which is enough for the trivial lane alone.
	Narrowed bool `json:"narrowed,omitempty"`
}

type decision struct {
	At       string `json:"at"`
	Stage    int    `json:"stage"`
	By       string `json:"by"`
	Decision string `json:"decision"`
}

type progress struct {
	Stage      int    `json:"stage_number"`
	ResumeHint string `json:"resume_hint"`
}

// proof says that a change's test failed without its fix.
type proof struct {
	Change string `json:"change_sha256"`
	// Command is the one that was given with --run.
	Command string `json:"command,omitempty"`
}

// loose holds as much of a value as has the expected shape.
type loose[T any] struct{ value T }

func (l *loose[T]) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, &l.value) // the rest stays in the file
	return nil
}

func parseCheckpoint(feature string, data []byte) (*Checkpoint, error) {
	c := &Checkpoint{Feature: feature, file: text.Decode(data)}
	err := json.Unmarshal(c.file, c)
	c.Lane = cmp.Or(lane.Lane(strings.ToLower(strings.TrimSpace(string(c.Lane)))), lane.Full)
	var mistyped *json.UnmarshalTypeError
	switch {
	case c.SchemaVersion > schemaVersion:
		return nil, fmt.Errorf("its schema_version is %d, and this Gatepost reads %d: upgrade it", c.SchemaVersion, schemaVersion)
	case errors.As(err, &mistyped):
		return nil, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mistyped.Field, "a checkpoint"), mistyped.Value)
	case err != nil:
		return nil, err
	case c.CurrentStage < 1 || c.CurrentStage > lastStage:
		return nil, fmt.Errorf("current_stage is %d: want 1 to %d", c.CurrentStage, lastStage)
	case !slices.Contains(lane.All, c.Lane):
		return nil, fmt.Errorf("lane is %q: want full, stability-fix or trivial", c.Lane)
	}
	return c, nil
}

// Stage returns the first stage that has not ended, or the last one if all have.
func (c *Checkpoint) Stage() int {
	n := max(c.CurrentStage, firstStageOf(c.Lane))
	for n < lastStage && c.hasEnded(n) {
		n++
	}
	return n
}

func (c *Checkpoint) hasEnded(stage int) bool {
	return slices.Contains(c.Completed, stage) || slices.Contains(c.Skipped, stage)
}

// edit is an operation of a JSON Patch.
type edit struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value"`
}

// set gives a value to the key at a JSON Pointer. One that ends in /- adds to a list.
func set[T any](pointer string, value T) edit {
	encoded, _ := json.Marshal(value) // strings, numbers and structs of them always marshal
	return edit{Op: "add", Path: pointer, Value: encoded}
}

// apply makes edits and notes the time. A list or table that an edit needs is made where there is none.
func (c *Checkpoint) apply(edits ...edit) error {
	document, err := hujson.Parse(bytes.Clone(c.file))
	if err != nil {
		return err
	}
	for _, e := range append(edits, set("/last_activity_at", now())) {
		patch, err := json.Marshal(append(makeParent(&document, e.Path), e))
		if err != nil {
			return err
		}
		if err := document.Patch(patch); err != nil {
			return err
		}
	}
	var file bytes.Buffer
	if err := json.Indent(&file, bytes.TrimSpace(document.Pack()), "", "  "); err != nil {
		return err
	}
	edited, err := parseCheckpoint(c.Feature, append(file.Bytes(), '\n'))
	if err != nil {
		return err
	}
	*c = *edited
	return nil
}

func makeParent(document *hujson.Value, pointer string) []edit {
	parent := pointer[:strings.LastIndex(pointer, "/")]
	found := document.Find(parent)
	switch {
	case found != nil && (found.Value.Kind() == '{' || found.Value.Kind() == '['):
		return nil
	case strings.HasSuffix(pointer, "/-"):
		return append(makeParent(document, parent), set(parent, []int{}))
	}
	return append(makeParent(document, parent), set(parent, struct{}{}))
}

func skipStage(stage int, reason string) []edit {
	return []edit{set("/stages_skipped/-", stage), set("/stages_skipped_reasons/"+strconv.Itoa(stage), reason)}
}

func (c *Checkpoint) decide(what string) edit {
	return set("/decisions/-", decision{At: now(), Stage: c.Stage(), By: "gatepost workflow", Decision: what})
}

func now() string { return time.Now().UTC().Format(time.RFC3339) }
