package pullrequest

import (
	"fmt"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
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

// isBefore reports whether a comment was written after the position.
func (p position) isBefore(r ref) bool {
	if r.Inline {
		return p.Inline < r.ID
	}
	return p.Timeline < r.ID
}

// advance moves the position up to a comment, unless it is already past it.
func (p *position) advance(r ref) {
	if r.Inline {
		p.Inline = max(p.Inline, r.ID)
	} else {
		p.Timeline = max(p.Timeline, r.ID)
	}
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
	// authority is filled in for a command that has no ruling yet.
	authority
}

// authority is what GitHub says about a command's author.
type authority struct {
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
	cmd.Verb = verb(strings.ToLower(strings.TrimSuffix(words[0], ":")))
	words = words[1:]
	if len(words) > 0 && cmd.Verb != waive {
		target := strings.ToLower(strings.Trim(words[0], "`:,"))
		if isFingerprint(target) {
			cmd.Target = target
			words = words[1:]
		}
	}
	next := paragraphs[1]
	if len(words) == 0 && !quotation().MatchString(next) {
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
	case c.Verb != reopen && !text.IsReason(c.Reason):
		return fmt.Sprintf("give a reason: `/gatepost %s REASON`", c.Verb)
	}
	return ""
}
