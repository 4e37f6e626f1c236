package pullrequest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/pullrequest/marker"
)

// snapshot is a pull request at one moment, sorted by what each comment is to us.
type snapshot struct {
	github.Conversation
	// login and key tell our comments from all others.
	login, key string

	summary *marked
	parts   []marked
	stored  *state // nil without a readable summary
	// threads holds each finding's thread, by fingerprint.
	threads map[string]*thread
	// duplicates is the summaries and threads that duplicate another or cannot be read, and retired
	// is the threads that already say so.
	duplicates []marked
	retired    []github.Thread
	// damage says which comment of ours could not be read.
	damage error

	commands []*command
	// answers holds, by command, the keys under which it was answered.
	answers   map[string][]string
	otherKeys bool
}

// marked is a comment of ours, cut into its text and its marker.
type marked struct {
	github.Comment
	text   string
	marker marker.Marker
}

type thread struct {
	marked
	node github.Thread
	// stored is the marker's entry. It is nil if someone edited the marker away.
	stored *entry
}

// matches reports whether the thread is known to be resolved, or open, as the entry wants it.
func (t *thread) matches(e *entry) bool {
	return t.node.ID != "" && t.node.Resolved == e.wantsResolved()
}

func newSnapshot(raw github.Conversation, login, key string) (*snapshot, error) {
	snap := &snapshot{Conversation: raw, login: login, key: key, threads: map[string]*thread{}, answers: map[string][]string{}}
	var firsts []marked
	for _, c := range slices.Concat(raw.Timeline, raw.Inline) {
		c.Body = strings.ReplaceAll(c.Body, "\r\n", "\n")
		text, m, found := marker.Cut(c.Body)
		own := marked{c, text, m}
		if cmd, ok := parseCommand(c); ok {
			snap.commands = append(snap.commands, &cmd)
			continue
		}
		switch {
		case c.Author != login:
		case m.Kind == marker.Answer:
			snap.answers[m.ID] = append(snap.answers[m.ID], m.Key)
		case found && m.Key != key:
			snap.otherKeys = true
		case m.Version > marker.Version:
			return nil, errNewer
		case c.Inline && c.ReplyTo == 0:
			firsts = append(firsts, own)
		case c.Inline:
		case m.Kind == marker.Part:
			snap.parts = append(snap.parts, own)
		case m.Kind == marker.Summary && snap.summary == nil:
			snap.summary = &own
		case m.Kind == marker.Summary:
			snap.duplicates = append(snap.duplicates, own)
		}
	}
	if snap.summary != nil {
		var err error
		snap.stored, err = load(snap.summary.marker, snap.parts)
		if err != nil {
			snap.damaged(snap.summary.Comment)
		}
	}
	snap.targetCommands(snap.sortThreads(firsts))
	return snap, nil
}

func (snap *snapshot) damaged(c github.Comment) {
	snap.damage = fmt.Errorf("the hidden marker of %s was altered and cannot be read: run the checks again", c.URL)
}

// sortThreads gives each fingerprint its oldest thread, and returns the fingerprint of every thread.
func (snap *snapshot) sortThreads(firsts []marked) map[int64]string {
	about := map[int64]string{}
	if snap.stored != nil {
		for i := range snap.stored.Entries {
			about[snap.stored.Entries[i].Comment] = snap.stored.Entries[i].Fingerprint
		}
	}
	for _, first := range firsts {
		t := &thread{marked: first, node: snap.Threads[first.ID]}
		if first.marker.Kind == marker.Retired {
			about[first.ID] = first.marker.ID
			snap.retired = append(snap.retired, t.node)
			continue
		}
		e, err := marker.Unpack[entry](first.marker.Data)
		if err == nil && first.marker.Kind == marker.Finding && e.Fingerprint == first.marker.ID {
			about[first.ID] = e.Fingerprint
			t.stored = &e
		}
		fingerprint := about[first.ID]
		switch {
		case fingerprint != "" && snap.threads[fingerprint] == nil:
			snap.threads[fingerprint] = t
		case fingerprint != "":
			first.marker.ID = fingerprint
			snap.duplicates = append(snap.duplicates, first)
		case first.marker.Kind == marker.Finding:
			snap.damaged(first.Comment)
			snap.duplicates = append(snap.duplicates, first)
		}
	}
	return about
}

// targetCommands points each reply at its thread's finding, and drops those in other people's threads.
func (snap *snapshot) targetCommands(about map[int64]string) {
	snap.commands = slices.DeleteFunc(snap.commands, func(c *command) bool {
		if !c.Inline || c.Target != "" || c.Verb == waive {
			return false
		}
		if c.comment.ReplyTo != 0 {
			c.Target = about[c.comment.ReplyTo]
		}
		return c.Target == ""
	})
}

// earlier returns the state before this run: the summary's, but for threads that were written later.
func (snap *snapshot) earlier() *state {
	st := &state{}
	if snap.stored != nil {
		*st = *snap.stored
		st.Sources = slices.Clone(st.Sources)
	}
	entries := map[string]entry{}
	for _, e := range st.Entries {
		e.Comment = 0
		entries[e.Fingerprint] = e
	}
	for fingerprint, t := range snap.threads {
		e, known := entries[fingerprint]
		if t.stored != nil && (!known || t.stored.Edits > e.Edits) {
			e = *t.stored
		}
		e.Comment = t.ID
		entries[fingerprint] = e
	}
	st.Entries = slices.SortedFunc(maps.Values(entries), func(a, b entry) int { return cmp.Compare(a.Fingerprint, b.Fingerprint) })
	return st
}

// unjudged returns the well-formed commands that have neither a ruling nor an answer.
func (snap *snapshot) unjudged() []*command {
	judged := map[ref]bool{}
	if snap.stored != nil {
		for _, r := range snap.stored.Rulings {
			judged[r.ref] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(snap.commands), func(c *command) bool {
		return c.misuse() != "" || judged[c.ref] || snap.answered(c)
	})
}

// answered reports whether we have already refused a command.
func (snap *snapshot) answered(c *command) bool {
	return slices.Contains(snap.answers[c.String()], snap.key)
}

// commandsInOrder returns the rulings and the commands without one, in the order in which they were written.
func (snap *snapshot) commandsInOrder(rulings []ruling) []*command {
	var all []*command
	judged := map[ref]bool{}
	for _, r := range rulings {
		all = append(all, &command{ruling: r})
		judged[r.ref] = true
	}
	for _, c := range snap.commands {
		if !judged[c.ref] {
			all = append(all, new(*c))
		}
	}
	slices.SortFunc(all, func(a, b *command) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
	return all
}

// now is the position of the last command.
func (snap *snapshot) now() position {
	var p position
	for _, c := range snap.commands {
		p.advance(c.ref)
	}
	if snap.stored != nil {
		for _, r := range snap.stored.Rulings {
			p.advance(r.ref)
		}
	}
	return p
}
