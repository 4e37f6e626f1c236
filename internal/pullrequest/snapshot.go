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

// comments is a pull request as GitHub gives it.
type comments struct {
	pull             github.Pull
	timeline, inline []github.Comment
	nodes            map[int64]github.Thread
	login            string // ours
}

// snapshot is a pull request at one moment, sorted by what each comment is to us.
type snapshot struct {
	comments
	key string

	summary *marked
	parts   []marked
	stored  *state // nil without a readable summary
	// threads holds each finding's thread, by fingerprint.
	threads map[string]*thread
	// surplus is the summaries and threads that duplicate another or cannot be read, and retired
	// is the threads that already say so.
	surplus []marked
	retired []github.Thread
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
	// copy is the marker's entry. It is nil if someone edited the marker away.
	copy *entry
}

// differs reports whether the thread is resolved and should not be, or the reverse, or is not known.
func (t *thread) differs(e *entry) bool { return t.node.ID == "" || t.node.Resolved != e.closed() }

func newSnapshot(raw comments, key string) (*snapshot, error) {
	snap := &snapshot{comments: raw, key: key, threads: map[string]*thread{}, answers: map[string][]string{}}
	var firsts []marked
	for _, c := range slices.Concat(raw.timeline, raw.inline) {
		c.Body = strings.ReplaceAll(c.Body, "\r\n", "\n")
		text, m, found := marker.Cut(c.Body)
		ours, own := c.Author == raw.login, marked{c, text, m}
		if cmd, ok := parseCommand(c); ok {
			snap.commands = append(snap.commands, &cmd)
			continue
		}
		switch {
		case !ours:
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
			snap.surplus = append(snap.surplus, own)
		}
	}
	if snap.summary != nil {
		var err error
		if snap.stored, err = load(snap.summary.marker, snap.parts); err != nil {
			snap.damaged(snap.summary.Comment)
		}
	}
	snap.aim(snap.sortThreads(firsts))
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
		t := &thread{marked: first, node: snap.nodes[first.ID]}
		if first.marker.Kind == marker.Retired {
			about[first.ID], snap.retired = first.marker.ID, append(snap.retired, t.node)
			continue
		}
		if e, err := marker.Unpack[entry](first.marker.Data); err == nil && first.marker.Kind == marker.Finding && e.Fingerprint == first.marker.ID {
			about[first.ID], t.copy = e.Fingerprint, &e
		}
		switch fingerprint := about[first.ID]; {
		case fingerprint != "" && snap.threads[fingerprint] == nil:
			snap.threads[fingerprint] = t
		case fingerprint != "":
			first.marker.ID = fingerprint
			snap.surplus = append(snap.surplus, first)
		case first.marker.Kind == marker.Finding:
			snap.damaged(first.Comment)
			snap.surplus = append(snap.surplus, first)
		}
	}
	return about
}

// aim points each reply at its thread's finding, and drops those in other people's threads.
func (snap *snapshot) aim(about map[int64]string) {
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
		if t.copy != nil && (!known || t.copy.Edits > e.Edits) {
			e = *t.copy
		}
		e.Comment = t.ID
		entries[fingerprint] = e
	}
	st.Entries = slices.SortedFunc(maps.Values(entries), func(a, b entry) int { return cmp.Compare(a.Fingerprint, b.Fingerprint) })
	return st
}

// unjudged returns the well-formed commands that have neither a ruling nor an answer.
func (snap *snapshot) unjudged() []*command {
	return slices.DeleteFunc(slices.Clone(snap.commands), func(c *command) bool {
		return c.misuse() != "" || slices.Contains(snap.answers[c.String()], snap.key) ||
			snap.stored != nil && slices.ContainsFunc(snap.stored.Rulings, func(r ruling) bool { return r.ref == c.ref })
	})
}

// agenda returns the rulings and the commands without one, in the order in which they were written.
func (snap *snapshot) agenda(rulings []ruling) []*command {
	var all []*command
	judged := map[ref]bool{}
	for _, r := range rulings {
		all, judged[r.ref] = append(all, &command{ruling: r}), true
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
		p.pass(c.ref)
	}
	if snap.stored != nil {
		for _, r := range snap.stored.Rulings {
			p.pass(r.ref)
		}
	}
	return p
}
