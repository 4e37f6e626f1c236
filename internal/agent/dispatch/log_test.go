package dispatch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/config"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fixture is a log with the open session s.
type fixture struct {
	*testing.T
	*Log
}

func newFixture(t *testing.T, root string) fixture {
	root, err := filepath.EvalSymlinks(root)
	f := fixture{t, &Log{Root: root}}
	f.ok(err)
	_, err = f.Start(t.Context(), "s", "", "")
	f.ok(err)
	return f
}

func (f fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) stored() string {
	data, err := os.ReadFile(f.file("s").path)
	f.ok(err)
	return string(data)
}

func (f fixture) put(path, content string) { f.ok(os.WriteFile(path, []byte(content), 0o666)) }

func (f fixture) read() *History {
	h, err := f.History(f.Context(), "s")
	f.ok(err)
	return h
}

func (f fixture) note() *Event {
	e, err := f.Append(f.Context(), []byte(`{"session_id": "s", "event_type": "note"}`))
	f.ok(err)
	return e
}

// refuses holds a call to a refusal that leaves the session as it was.
func (f fixture) refuses(code evidence.Code, call func() error) {
	f.Helper()
	before := f.stored()
	err := call()
	if refusal, ok := errors.AsType[*evidence.Refusal](err); !ok || refusal.Code != code {
		f.Errorf("got %v, want %s", err, code)
	}
	if f.stored() != before {
		f.Errorf("%s wrote something", code)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestAppendRefusals(t *testing.T) {
	f := newFixture(t, t.TempDir())
	const note, dispatch = `{"session_id":"s","event_type":"note",`, `{"session_id":"s","event_type":"dispatch_decision","payload":`
	for event, code := range map[string]evidence.Code{
		``: invalidEvent, `[]`: invalidEvent, `{"session_id":"s"}`: invalidEvent,
		note + `"payload":[]}`: invalidEvent, note + `"TS":"2020-01-01T00:00:00Z"}`: invalidEvent,
		note + `"causal_parent":"s#1"}`:                                              unknownCausalParent,
		note + `"causal_parent":"other#0"}`:                                          parentNotRoot,
		`{"session_id":"x","event_type":"note"}`:                                     unknownSession,
		`{"session_id":"../s","event_type":"session-start"}`:                         invalidSession,
		`{"session_id":"s","event_type":"session-start"}`:                            alreadyStarted,
		`{"session_id":"x","event_type":"session-start","causal_parent":"y#0"}`:      unknownCausalSession,
		`{"session_id":"x","event_type":"session-start","causal_parent":"s#1"}`:      unknownCausalParent,
		dispatch + `{"agent_role":"a","provider":"p","model":"m"}}`:                  incompleteDispatch,
		dispatch + `{"agent_role":"a","provider":"p","model":"m","model_tier":"x"}}`: incompleteDispatch,
	} {
		f.refuses(code, func() error { return errorOf(f.Append(t.Context(), []byte(event))) })
	}
	if f.has("x") {
		t.Error("a refused session was opened")
	}
}

func TestAppendMovesTheTaskAndKeepsTheRest(t *testing.T) {
	f := newFixture(t, t.TempDir())
	_, err := f.Append(t.Context(), []byte("\ufeff{\"session_id\":\"s\",\r\n\"event_type\":\"x\",\"plan_version\":2,\"payload\":{\"task_id\":\"t\",\r\n\"n\":12345678901234567890}}"))
	f.ok(err)
	want := `"task_id":"t","causal_parent":"s#0","plan_version":2,"payload":{"n":12345678901234567890}}` + "\n"
	if !strings.HasSuffix(f.stored(), want) {
		t.Errorf("stored %s", f.stored())
	}
}

func TestAKilledAppendLeavesNoneOfItsEvents(t *testing.T) {
	f := newFixture(t, t.TempDir())
	before := f.stored()
	f.note()
	f.note()
	after := f.stored()
	path := f.file("s").path
	for _, size := range []int{len(before), len(before) + 9, strings.Index(after, `"s#2"`), len(after) - 1} {
		f.put(path, after[:size])
		f.put(path+intentSuffix, fmt.Sprintf("%d %d\n", len(before), len(after)))
		if h := f.read(); len(h.events) != 1 || h.Damaged != nil {
			t.Errorf("cut at %d: %d events, damage %v", size, len(h.events), h.Damaged)
		}
		if e := f.note(); f.stored() != before+string(e.line)+"\n" {
			t.Errorf("cut at %d, then appended: %s", size, f.stored())
		}
	}
}

func TestDamageIsNamedAndKept(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.note()
	f.note()
	whole := f.stored()
	lines := strings.SplitAfter(whole, "\n")
	for content, want := range map[string]string{
		whole + `{"cut`:                "s.jsonl:4: it is no event",
		lines[0] + "oops\n" + lines[2]: "s.jsonl:2: it is no event",
		lines[0] + lines[2]:            "s.jsonl:2: s#2 stands where s#1 should",
		strings.TrimSpace(whole):       "",
		"\ufeff" + strings.ReplaceAll(whole, "\n", "\r\n\r\n"): "",
	} {
		f.put(f.file("s").path, content)
		added := f.note()
		h := f.read()
		got := listDamage(h.Damaged)
		if (want == "") != (h.Damaged == nil) || !strings.Contains(got, want) || len(h.Damaged) > 1 {
			t.Errorf("damage %q, want %q", got, want)
		}
		if !strings.HasPrefix(f.stored(), content) || h.events[len(h.events)-1].ID != added.ID {
			t.Errorf("after an append: %s", f.stored())
		}
	}
	f.put(f.file("s").path, strings.ReplaceAll(whole, `"version":1`, `"version":2`))
	if _, err := f.Append(t.Context(), []byte(`{"session_id":"s","event_type":"x"}`)); !errors.Is(err, errNewer) {
		t.Errorf("an append to a newer log: %v", err)
	}
}

func TestALogWithoutIDsIsReadAndContinued(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.put(f.file("s").path, `{"session_id":"s","actor":"operator","event_type":"session-start","causal_parent":null,"payload":{},"ts":"2026-08-01T10:00:00.000Z"}
{"session_id":"s","actor":"system","event_type":"note","causal_parent":"s#0","payload":{"task_id":"t","reason":{}},"ts":"2026-08-01T10:00:01.000Z"}
`)
	f.note()
	h := f.read()
	events, err := h.Tail("t", 0, false)
	if err != nil || h.Damaged != nil || len(events) != 1 || !strings.HasPrefix(string(events[0].line), `{"event_id":"s#1",`) {
		t.Errorf("%s, %v, %v", encode(events), h.Damaged, err)
	}
}

func TestVersion1Opens(t *testing.T) {
	l := &Log{Root: t.TempDir()}
	if err := os.CopyFS(l.dir(), os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	h, err := l.History(t.Context(), "next")
	if err != nil {
		t.Fatal(err)
	}
	report, err := h.Check(NewPolicy(config.Dispatch{}), "cart", "")
	if err != nil || report.Status != OK || len(h.events) != 34 || strings.Join(h.Lineage, " ") != "demo next" {
		t.Errorf("%d events in %v: %+v, %v", len(h.events), h.Lineage, report, err)
	}
}

func FuzzSession(f *testing.F) {
	seed, err := os.ReadFile("testdata/v1/demo.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Add([]byte("null\n{}\n\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		h := &History{Session: "demo", related: map[string]bool{"demo": true}}
		h.merge([]*session{parseSession("demo", data)})
		h.unifyTasks()
		report, err := h.Check(NewPolicy(config.Dispatch{}), "", "")
		if err != nil || report.OK && h.Damaged != nil {
			t.Fatalf("%+v, %v", report, err)
		}
		h.Timeline(report)
	})
}
