// Package dispatch keeps the log of who did a task and who judged it, and checks that log.
//
// A dispatcher is whatever starts agents. It writes each step as an Event in a session, which is
// one append-only file of JSON lines. A session may continue an event of another, so sessions form
// a tree. Nothing else is stored: rounds, what a judge still owes and who owns a session are worked
// out from the events, as a History. Check holds a History to the four rules of a Policy.
//
// A request that is turned down returns an *evidence.Refusal, and writes nothing.
package dispatch

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gatepost/gatepost/internal/text"
)

// version is that of a line. A line without one is of version 1.
const version = 1

// The types of event that have a meaning here. Any other is kept and shown.
const (
	typeStart    = "session-start"
	typeDispatch = "dispatch_decision"
	typeResult   = "task-result-recorded"
	typeError    = "error-logged"
	typeReport   = "judge-reported"
	typeTestRun  = "testgate-result"
	typeFinding  = "finding-raised"
	typeOutcome  = "gate-outcome"
)

// answerTypes are the events in which a person answers.
var answerTypes = []string{"user_prompt", "waiver-granted", "waiver-denied"}

// The outcomes of a gate. Other tools write more words that start with "pass".
const (
	outcomePass       = "pass"
	outcomeBlocked    = "blocked"
	outcomeIncomplete = "incomplete"
)

// Event is one line of a log.
type Event struct {
	header
	// Payload is a JSON object.
	Payload json.RawMessage `json:"payload"`

	// line is the event as it is stored, with the keys that mean nothing here.
	line  []byte
	facts facts
}

type header struct {
	Version int       `json:"version"`
	ID      string    `json:"event_id"`
	Time    time.Time `json:"ts"`
	Session string    `json:"session_id"`
	Type    string    `json:"event_type"`
	Task    string    `json:"task_id,omitempty"`
	// Actor is the role or the person who wrote the event. Empty is the session's owner.
	Actor string `json:"actor,omitempty"`
	// Parent is nil only for the first event of a session that continues no other.
	Parent *string `json:"causal_parent"`
}

// MarshalJSON gives the event as it is stored.
func (e *Event) MarshalJSON() ([]byte, error) { return e.line, nil }

// facts are the keys of a payload that have a meaning here.
type facts struct {
	Role string `json:"agent_role,omitempty"`
	// Agent is the role, as a result spells it.
	Agent    string `json:"agent,omitempty"`
	AgentID  string `json:"agent_id,omitempty"`
	Provider string `json:"provider,omitempty"`
	Tier     Tier   `json:"model_tier,omitempty"`
	Model    string `json:"model,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Round    int    `json:"round,omitempty"`
	// Job and Source are set by Gatepost's own commands: one job of the command, and its name.
	Job    string `json:"job,omitempty"`
	Source string `json:"source,omitempty"`

	Declared string `json:"declared_artifact,omitempty"`
	// Before is what was at the declared path when it was declared.
	Before     *fileState `json:"artifact_before,omitempty"`
	Artifact   string     `json:"artifact_path,omitempty"`
	SHA256     string     `json:"artifact_sha256,omitempty"`
	Findings   *int       `json:"finding_count,omitempty"`
	AttestedBy string     `json:"attested_by,omitempty"`

	RunStatus string      `json:"run_status,omitempty"`
	Tokens    *tokenUsage `json:"token_usage,omitempty"`
	Error     string      `json:"error,omitempty"`

	Outcome string `json:"outcome,omitempty"`
	Verdict string `json:"verdict,omitempty"`
	// Undispatched lists the finders whose evidence a gate took without a dispatch behind it.
	Undispatched []string `json:"undispatched,omitempty"`

	FoundBy string `json:"found_by,omitempty"`
	Title   string `json:"title,omitempty"`
	Prompt  string `json:"prompt,omitempty"`
}

// readFacts takes a value of another type as absent: the payloads of other tools are free in form.
func readFacts(payload json.RawMessage) facts {
	var f facts
	_ = json.Unmarshal(payload, &f)
	f.Role = fold(f.Role)
	f.Agent = fold(f.Agent)
	f.Tier = Tier(fold(string(f.Tier)))
	f.Outcome = fold(f.Outcome)
	return f
}

// fold spells a role, a tier or a model one way, so that letter case gets past no rule.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// is reports whether the event is of a type.
func (e *Event) is(eventType string) bool { return e.Type == eventType }

// role is the role that the event is about.
func (e *Event) role() string { return cmp.Or(e.facts.Role, e.facts.Agent, fold(e.Actor)) }

func (e *Event) parent() string {
	if e.Parent == nil {
		return ""
	}
	return *e.Parent
}

// object is a JSON object whose values are yet to be read.
type object map[string]json.RawMessage

// parseObject says what is wrong with data that is no JSON object.
func parseObject(data []byte) (object, error) {
	if len(data) > maxEventSize {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxEventSize>>20)
	}
	data = text.Decode(data)
	var fields object
	err := json.Unmarshal(data, &fields)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("it is not JSON: line %d: %w", text.LineAt(data, syntax.Offset), err)
	}
	if fields == nil {
		return nil, errors.New("it is not a JSON object")
	}
	return fields, nil
}

// present returns those of keys that the object has, in any letter case, since that is how they are read.
func (o object) present(keys ...string) []string {
	var found []string
	for key := range o {
		if slices.Contains(keys, strings.ToLower(key)) {
			found = append(found, key)
		}
	}
	slices.Sort(found)
	return found
}

// encode gives a value of this package as one line of JSON. None of them can fail to encode.
func encode[T any](value T) json.RawMessage {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(b.Bytes())
}

// joinObjects gives one object with the keys of two, of which the first is not empty.
func joinObjects(first, second json.RawMessage) json.RawMessage {
	if string(second) == "{}" || string(second) == "null" {
		return first
	}
	return slices.Concat(first[:len(first)-1], []byte(","), second[1:])
}

// parseLine reads a stored line. number is its place in the session, for a line that has no id.
func parseLine(line []byte, session string, number int) (*Event, error) {
	e := &Event{line: line}
	err := json.Unmarshal(line, e)
	switch {
	case e.Version > version:
		return nil, fmt.Errorf("it is of version %d: %w", e.Version, errNewer)
	case err != nil:
		return nil, fmt.Errorf("it is no event (%w)", err)
	case e.Type == "":
		return nil, errors.New("it has no event_type")
	case e.Session != session:
		return nil, fmt.Errorf("it belongs to the session %q", text.Clip(e.Session, 80))
	}
	if e.ID == "" {
		e.ID = eventID(session, number)
		e.line = joinObjects(encode(object{"event_id": encode(e.ID)}), line)
	}
	if owner, _, ok := splitID(e.ID); !ok || owner != session {
		return nil, fmt.Errorf("its event_id is %q", text.Clip(e.ID, 80))
	}
	if e.Task == "" {
		e.Task = payloadTask(e.Payload)
	}
	e.facts = readFacts(e.Payload)
	return e, nil
}

var errNewer = errors.New("a newer Gatepost wrote it")

func payloadTask(payload json.RawMessage) string {
	var inner struct {
		Task string `json:"task_id"`
	}
	_ = json.Unmarshal(payload, &inner) // a value of another type names no task
	return inner.Task
}

func eventID(session string, number int) string { return session + "#" + strconv.Itoa(number) }

func splitID(id string) (session string, number int, ok bool) {
	session, digits, _ := strings.Cut(id, "#")
	number, err := strconv.Atoi(digits)
	return session, number, err == nil && number >= 0 && strconv.Itoa(number) == digits
}

const maxNameLength = 128

// checkSessionName keeps a name from leading out of the folder in which it names a file.
func checkSessionName(name string) error {
	foreign := strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	})
	if foreign || len(name) > maxNameLength || strings.HasPrefix(name, ".") || !filepath.IsLocal(name) {
		return invalidSession.Refuse("%q cannot name a session: use up to %d letters, digits and - _ . with no dot first",
			text.Clip(name, 200), maxNameLength)
	}
	return nil
}
