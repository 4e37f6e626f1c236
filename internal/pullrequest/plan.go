package pullrequest

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/pullrequest/marker"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// write is one comment to add or to replace.
type write struct {
	// what describes it to a person, and tells it from the other writes of a run.
	what string
	body string
	// edit is the comment to replace. Otherwise the body is a reply in the thread that starts
	// with replyTo, or a new comment in the timeline.
	edit    *github.Comment
	replyTo int64
}

// post is a new thread.
type post struct {
	github.Draft
	fingerprint string
}

// toggle resolves or unresolves a thread once its comment says why.
type toggle struct {
	github.Thread
	after string // the write that must land first, if any
}

// plan is what a pull request's threads lack.
type plan struct {
	writes  []write
	posts   []post
	toggles []toggle
}

// reckon works out the state after the commands and the result, which may be nil.
// toggled holds the threads that this run has resolved or unresolved.
func reckon(snap *snapshot, result *verdict.Result, o Options, carry ledger.Carry, toggled []string) (*state, []refusal) {
	st := snap.earlier()
	wasClosed := make([]bool, len(st.Entries))
	for i := range st.Entries {
		wasClosed[i] = st.Entries[i].closed()
	}
	if result != nil {
		st.adopt(result)
	}
	// Commands come first: they were written about the findings that people could see.
	refusals := st.obey(snap)
	if result != nil {
		st.record(result, o, snap.now(), carry)
	}
	for i := range wasClosed {
		e := &st.Entries[i]
		// A change stays owed until a later read shows the thread to match, for another run may be
		// toggling it right now. So does a toggle of our own that the state has since overtaken.
		t := snap.threads[e.Fingerprint]
		e.Owed = t != nil && (e.closed() != wasClosed[i] || (e.Owed || slices.Contains(toggled, t.node.ID)) && t.differs(e))
	}
	return st, refusals
}

// planThreads returns the answers, edits and toggles that make the threads show the state.
func planThreads(snap *snapshot, st *state, refusals []refusal) plan {
	var p plan
	for _, r := range refusals {
		m := marker.Marker{Kind: marker.Answer, ID: r.String(), Key: snap.key}
		w := write{what: "answer comment " + r.String(), body: m.Append(answerText(r))}
		if r.Inline {
			w.replyTo = cmp.Or(r.comment.ReplyTo, r.ID)
		}
		p.writes = append(p.writes, w)
	}
	for _, s := range snap.surplus {
		m := marker.Marker{Kind: marker.Retired, ID: s.marker.ID, Key: snap.key}
		p.writes = append(p.writes, write{what: fmt.Sprint("retire duplicate comment ", s.ID), body: m.Append(retiredText), edit: &s.Comment})
	}
	for _, node := range snap.retired {
		if node.ID != "" && !node.Resolved {
			p.toggles = append(p.toggles, toggle{Thread: node})
		}
	}
	for _, e := range byUrgency(st.Entries) {
		t := snap.threads[e.Fingerprint]
		if t == nil {
			continue
		}
		edit := ""
		if text := threadText(e, t); text != t.text || t.copy == nil || !reflect.DeepEqual(gist(t.copy), gist(e)) {
			edit = fmt.Sprintf("mark %s %s (%s)", e.Fingerprint, e.Status, e.File)
			p.writes = append(p.writes, write{what: edit, body: threadBody(e, text, snap.key), edit: &t.Comment})
		}
		if e.Owed && t.differs(e) && t.node.ID != "" {
			p.toggles = append(p.toggles, toggle{t.node, edit})
		}
	}
	return p
}

// gist is the part of an entry that is worth an edit. A line that only shifted is not, and
// neither is a waiver: the summary records both in one write.
func gist(e *entry) ledger.Row {
	row := ledger.Row{Closure: e.Closure, Finding: finding.Finding{
		File: e.File, Kind: e.Kind, Severity: e.Severity, Unwaivable: e.Unwaivable, Hashes: e.Hashes,
	}}
	if e.Status == finding.Dismissed {
		row.Decision = e.Decision
	}
	return row
}

func threadBody(e *entry, text, key string) string {
	stored := e.storable()
	stored.Comment, stored.Unanchored, stored.Edits = 0, "", e.Edits+1
	return marker.Marker{Kind: marker.Finding, ID: e.Fingerprint, Key: key, Data: marker.Pack(stored)}.Append(text)
}

// wantingThreads returns the entries that should get a thread if there is a line for one, most
// urgent first, and how many more threads there is room for.
func (st *state) wantingThreads(maxComments int) (wanting []*entry, room int) {
	room = maxComments
	for _, e := range byUrgency(st.Entries) {
		switch {
		case e.Comment != 0 && e.Counts():
			room--
		case e.Status != finding.Open || e.Line == 0 || !e.Severity.AtLeast(st.CommentOn):
		case e.Head == st.Head && e.Unanchored != st.Head && (e.Found || e.Format != ""):
			wanting = append(wanting, e)
		}
	}
	return wanting, room
}

// planPosts anchors as many entries as there is room for, and marks those that have no line in
// the diff, so that a rerun need not fetch it.
func planPosts(st *state, o Options, patches map[string]github.Patch, rejected []string) []post {
	var posts []post
	wanting, room := st.wantingThreads(o.MaxComments)
	for _, e := range wanting {
		from, to, ok := patches[e.File].Clamp(e.Line, max(e.Line, e.EndLine))
		if !ok || slices.Contains(rejected, e.Fingerprint) {
			e.Unanchored = st.Head
		} else if len(posts) < room {
			body := threadBody(e, findingText(e, from, to), o.Key)
			posts = append(posts, post{github.Draft{Path: e.File, From: from, To: to, Body: body}, e.Fingerprint})
		}
	}
	return posts
}
