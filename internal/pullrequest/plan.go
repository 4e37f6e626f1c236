package pullrequest

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/pullrequest/marker"
	"github.com/gatepost/gatepost/pkg/finding"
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

func (p post) onWholeFile() bool { return p.To == 0 }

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

func (p plan) empty() bool { return len(p.writes)+len(p.posts)+len(p.toggles) == 0 }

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
	for _, s := range snap.duplicates {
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
		if t.needsEdit(e) {
			edit = fmt.Sprintf("mark %s %s (%s)", e.Fingerprint, e.Status, e.File)
			body := threadBody(e, threadText(e, t, t.takesSuggestion(e)), snap.key)
			p.writes = append(p.writes, write{what: edit, body: body, edit: &t.Comment})
		}
		if e.NeedsToggle && t.node.ID != "" && !t.matches(e) {
			p.toggles = append(p.toggles, toggle{t.node, edit})
		}
	}
	return p
}

// takesSuggestion reports whether a suggestion in the thread would replace exactly the finding's lines.
func (t *thread) takesSuggestion(e *entry) bool {
	return !e.Anchored && t.Path == e.File && coversExactly(e, t.From, t.To)
}

func coversExactly(e *entry, from, to int) bool {
	return from > 0 && from == e.Line && to == max(e.Line, e.EndLine)
}

// needsEdit reports whether a thread's first comment misleads its readers. Edits are slow, so code
// that only moved, was indented or went to another folder causes none: the summary records that.
func (t *thread) needsEdit(e *entry) bool {
	if t.stored == nil || !reflect.DeepEqual(threadFacts(t.stored), threadFacts(e)) {
		return true
	}
	want := threadText(e, t, t.takesSuggestion(e))
	if want == t.text {
		return false
	}
	if e.Suggestion == nil {
		return !readsAlike(want, t.text)
	}
	// A suggestion has to be exact for as long as someone can apply it to lines that may have changed.
	outdated := t.To == 0
	renamed := t.stored.File != e.File
	if !outdated && !renamed && e.Counts() {
		return true
	}
	return !readsAlike(threadText(e, t, true), t.text) && !readsAlike(threadText(e, t, false), t.text)
}

// threadFacts is the part of an entry that a thread's marker must have right. A waiver is no part
// of it: one waiver can cover hundreds of threads, and the summary records it in one write.
func threadFacts(e *entry) entry {
	var facts entry
	facts.Kind = e.Kind
	facts.Severity = e.Severity
	facts.Unwaivable = e.Unwaivable
	facts.Closure = e.Closure
	facts.OverLimit = e.OverLimit
	if e.Status == finding.Dismissed {
		facts.Decision = e.Decision
	}
	return facts
}

func threadBody(e *entry, text, key string) string {
	stored := e.storable()
	stored.Comment = 0
	stored.NotInDiff = ""
	stored.Edits++
	return marker.Marker{Kind: marker.Finding, ID: e.Fingerprint, Key: key, Data: marker.Pack(stored)}.Append(text)
}

// wantingThreads returns the entries that should get a thread if the diff has a place for one,
// most urgent first.
func (st *state) wantingThreads() []*entry {
	var wanting []*entry
	for _, e := range byUrgency(st.Entries) {
		deserves := e.Comment == 0 && e.Status == finding.Open && e.Severity.AtLeast(st.CommentOn) && !st.onlyReports(e)
		hasPlace := e.Line > 0 || fallbackAnchor(e).File != ""
		mayBeInDiff := e.Head == st.Head && e.NotInDiff != st.Head
		hasBody := e.Found || e.Format != ""
		if deserves && hasPlace && mayBeInDiff && hasBody {
			wanting = append(wanting, e)
		}
	}
	return wanting
}

const weakeningSource = "weakening"

// onlyReports reports whether an entry is a weakening that does not block. The summary lists those together.
func (st *state) onlyReports(e *entry) bool {
	return e.Source == weakeningSource && !e.Blocks(st.FailOn)
}

// fallbackAnchor is where a finding's thread goes if the diff does not show its own lines.
func fallbackAnchor(e *entry) finding.Anchor {
	if e.Source == "format" { // it is about the whole file
		return finding.Anchor{File: e.File}
	}
	return e.Anchor
}

// planPosts places as many entries as there is room for, and marks those that have no place in
// the diff, so that a rerun need not fetch it.
func planPosts(st *state, o Options, patches map[string]github.Patch, rejected map[string]bool) []post {
	var posts []post
	room := o.MaxComments - st.openThreads()
	for _, e := range st.wantingThreads() {
		draft, anchored, ok := placeInDiff(e, patches)
		if !ok || rejected[e.Fingerprint] {
			e.NotInDiff = st.Head
			continue
		}
		if len(posts) < room {
			posted := *e
			posted.Anchored = anchored
			posted.OverLimit = false
			takesSuggestion := !anchored && coversExactly(e, draft.From, draft.To)
			draft.Body = threadBody(&posted, findingText(&posted, takesSuggestion), o.Key)
			posts = append(posts, post{draft, e.Fingerprint})
		}
	}
	return posts
}

// placeInDiff puts a thread on a finding's own lines or, failing that, at its anchor.
func placeInDiff(e *entry, patches map[string]github.Patch) (draft github.Draft, anchored, ok bool) {
	from, to, ok := patches[e.File].Clamp(e.Line, max(e.Line, e.EndLine))
	if ok && e.Line > 0 {
		return github.Draft{Path: e.File, From: from, To: to}, false, true
	}
	anchor := fallbackAnchor(e)
	patch, changed := patches[anchor.File]
	if !changed {
		return github.Draft{}, false, false
	}
	line, _, ok := patch.Clamp(anchor.Line, anchor.Line)
	if !ok {
		// A file that was only renamed, or deleted, has no line, and gets a thread on the whole of it.
		line, _ = patch.FirstChange()
	}
	aboutThisFile := anchor.File == e.File && e.Line == 0
	return github.Draft{Path: anchor.File, From: line, To: line}, !aboutThisFile, true
}
