package pullrequest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/internal/text/markdown"
)

type verb string

const (
	dismiss verb = "dismiss"
	reopen  verb = "reopen"
	waive   verb = "waive"
)

// ref names a comment. Inline and timeline comments are numbered separately.
type ref struct {
	ID     int64 `json:"id"`
	Inline bool  `json:"inline,omitempty"`
}

func (r ref) String() string {
	if r.Inline {
		return fmt.Sprint("r", r.ID)
	}
	return fmt.Sprint("c", r.ID)
}

// position is a moment in a conversation: the last comment of each kind. Unlike a time, it has no ties.
type position struct {
	Timeline int64 `json:"timeline,omitempty"`
	Inline   int64 `json:"inline,omitempty"`
}

// pass moves the position past a comment, and reports whether that comment was still ahead.
func (p *position) pass(r ref) bool {
	last := &p.Timeline
	if r.Inline {
		last = &p.Inline
	}
	ahead := r.ID > *last
	*last = max(*last, r.ID)
	return ahead
}

// ruling is a command that has been judged. It stands even if its comment is edited or deleted.
type ruling struct {
	ref
	At      time.Time `json:"at"`
	Refused bool      `json:"refused,omitempty"`
	Verb    verb      `json:"verb,omitempty"`
	By      string    `json:"by,omitempty"`
	Target  string    `json:"target,omitempty"` // a fingerprint
	Reason  string    `json:"reason,omitempty"`
}

// command is a comment that addresses Gatepost.
type command struct {
	ruling
	comment github.Comment
	// standing is filled in for a command that has no ruling yet.
	standing
}

// standing is what GitHub says about a command's author.
type standing struct {
	known, canWrite, editedByOther bool
}

var (
	commandLine = lazy.Regexp(`(?i)^/gatepost(?:\s|$)`)
	blankLine   = lazy.Regexp(`\n\s*\n`)
	quotation   = lazy.Regexp(`(?m)^\s*>|wrote:\s*$`)
	fingerprint = lazy.Regexp(`^[0-9a-f]{16}$`)
)

func isFingerprint(s string) bool { return fingerprint().MatchString(s) }

// parseCommand reads a comment that starts with "/gatepost". The reason ends with the first
// paragraph that has one, which leaves out the quotation below a reply by email.
func parseCommand(c github.Comment) (command, bool) {
	body := strings.TrimSpace(c.Body)
	if !commandLine().MatchString(body) {
		return command{}, false
	}
	cmd := command{ruling: ruling{ref: ref{c.ID, c.Inline}, At: c.Created.UTC(), By: c.Author}, comment: c}
	paragraphs := append(blankLine().Split(body, 3), "")
	words := strings.Fields(paragraphs[0])[1:]
	if len(words) == 0 {
		return cmd, true
	}
	cmd.Verb, words = verb(strings.ToLower(strings.TrimSuffix(words[0], ":"))), words[1:]
	if len(words) > 0 && cmd.Verb != waive {
		if target := strings.ToLower(strings.Trim(words[0], "`:,")); isFingerprint(target) {
			cmd.Target, words = target, words[1:]
		}
	}
	if next := paragraphs[1]; len(words) == 0 && !quotation().MatchString(next) {
		words = strings.Fields(next)
	}
	cmd.Reason = clip(strings.Join(words, " "), 300)
	return cmd, true
}

// misuse says what is wrong with a command's wording, or is empty.
func (c *command) misuse() string {
	switch {
	case c.Verb != dismiss && c.Verb != reopen && c.Verb != waive:
		return "the commands are `/gatepost dismiss REASON`, `/gatepost reopen` and `/gatepost waive REASON`"
	case c.Verb != waive && c.Target == "":
		return fmt.Sprintf("reply in the finding's thread, or name it: `/gatepost %s FINGERPRINT%s`", c.Verb, map[verb]string{dismiss: " REASON"}[c.Verb])
	case c.Verb != reopen && c.Reason == "":
		return fmt.Sprintf("give a reason: `/gatepost %s REASON`", c.Verb)
	}
	return ""
}

// refusal is an answer that we owe.
type refusal struct {
	*command
	why string
}

// obey judges the commands that are new and applies every ruling to what it has not yet met.
// A refusal is recorded only once its answer is there, so that a kill cannot lose the answer.
func (st *state) obey(snap *snapshot) []refusal {
	var refusals []refusal
	for _, c := range snap.agenda(st.Rulings) {
		if !slices.ContainsFunc(st.Rulings, func(r ruling) bool { return r.ref == c.ref }) {
			answeredBy := snap.answers[c.String()]
			if !c.known && c.misuse() == "" && !slices.Contains(answeredBy, snap.key) {
				continue
			}
			if why, mayBeOthers := st.objection(c, snap); why != "" || slices.Contains(answeredBy, snap.key) {
				if answeredBy == nil && (!mayBeOthers || !snap.otherKeys) {
					refusals = append(refusals, refusal{c, why})
					continue
				}
				c.ruling = ruling{ref: c.ref, At: c.At, Refused: true}
			}
			st.Rulings = append(slices.Clip(st.Rulings), c.ruling)
		}
		if !c.Refused {
			st.apply(c.ruling, snap)
		}
	}
	return refusals
}

// objection says why a command is refused, or is empty. mayBeOthers means that the command
// could be meant for a Gatepost with another key.
func (st *state) objection(c *command, snap *snapshot) (why string, mayBeOthers bool) {
	is := func(login string) bool { return strings.EqualFold(strings.TrimPrefix(login, "@"), c.By) }
	target := st.entry(c.Target)
	switch {
	case c.misuse() != "":
		return c.misuse(), false
	case !c.canWrite:
		return "only people with write access can do that", false
	case c.editedByOther:
		return "someone else edited that comment", false
	case c.Verb != waive && target == nil:
		return "no finding here has the fingerprint " + markdown.Code(c.Target), true
	case len(st.Approvals.By) > 0 && !slices.ContainsFunc(st.Approvals.By, is):
		return "only the people named in `approvals.by` can do that", false
	case st.Approvals.NotAuthor && is(snap.pull.Author) && c.Verb != reopen:
		return "`approvals.self` is false, so someone other than the author has to do that", false
	case c.Verb == dismiss && bool(target.Unwaivable):
		return unwaivable(target), false
	}
	for i := range st.Entries {
		if e := st.Entries[i]; c.Verb == waive && bool(e.Unwaivable) && st.covers(c.ruling, &e, snap) {
			return unwaivable(&e), false
		}
	}
	return "", false
}

func unwaivable(e *entry) string { return ruleName(&e.Finding) + " has `waivable: false`" }

// covers reports whether a waiver reaches a finding, and marks the finding as having met it.
func (st *state) covers(waiver ruling, e *entry, snap *snapshot) bool {
	// The run that posted a thread may have read the comments just before the waiver was written.
	t := snap.threads[e.Fingerprint]
	return e.Since.pass(waiver.ref) && e.Blocks(st.FailOn) && (t == nil || !t.Created.After(waiver.At))
}

// apply carries out a ruling. Errors are dropped: a finding that has become unwaivable stays open.
func (st *state) apply(r ruling, snap *snapshot) {
	if r.Verb == waive {
		for i := range st.Entries {
			if e := &st.Entries[i]; st.covers(r, e, snap) {
				_ = e.Waive(r.By, r.Reason)
			}
		}
		for i := range st.Sources {
			if s := &st.Sources[i]; s.Head == st.Head && s.stops() && s.Since.pass(r.ref) {
				s.Waived = true
			}
		}
		return
	}
	switch e := st.entry(r.Target); {
	case e == nil || !e.Since.pass(r.ref):
	case r.Verb == dismiss:
		_ = e.Dismiss(r.By, r.Reason)
	default:
		e.Reopen()
	}
}
