// Package protocol knows how each coding agent talks to its hooks.
//
// All is the table. A Protocol is one agent: where its hooks are configured, and a Hook for each of
// its events, with the JSON in which that event takes each kind of answer. Read turns a payload of
// any agent into a Request, and Request.Reply turns an Answer into what that agent understands, so no
// other package tells agents apart.
package protocol

import (
	"slices"
	"strings"
)

// Kind is what an event means, whatever an agent calls it. The zero Kind is of no concern to Gatepost.
type Kind string

// The kinds of event.
const (
	Shell   Kind = "shell"   // a shell command is about to run
	Edit    Kind = "edit"    // files were just written
	Stop    Kind = "stop"    // the agent is about to end its turn
	Start   Kind = "start"   // a session starts, is resumed, or goes on after a compaction
	Prompt  Kind = "prompt"  // the user has sent a prompt
	Compact Kind = "compact" // the context is about to be compacted
)

// Protocol is one coding agent.
type Protocol struct {
	Name string
	// Flag chooses it on the command line.
	Flag string
	// Signature is a field that tells its payloads from those of the agent whose event names it borrows.
	Signature string
	// HasGitBash is whether its shell tool is POSIX on Windows too. Other agents run PowerShell there.
	HasGitBash bool
	Hooks      []Hook
	Settings
}

// Settings says how to register a hook with an agent.
type Settings struct {
	// File holds its hooks, from the root of the repository.
	File string
	// Versioned is whether the file needs `"version": 1`.
	Versioned bool
	// Grouped is whether entries stand in groups that carry the matcher.
	Grouped bool
	// ShellEntry is the JSON that registers the hook before a shell command, and Entry that for any
	// other event. The installer fills in $SECONDS or $MILLISECONDS, and a command that still guards
	// commits if our binary is missing: $SH, $POWERSHELL, or $EITHER where one text must serve both.
	ShellEntry, Entry string
	// OffSwitch is a top-level key that, if true, turns all hooks off.
	OffSwitch string
	// Approval is what the user must do before the agent runs a new or changed hook.
	Approval string
}

// Hook is one event of one agent.
type Hook struct {
	Kind Kind
	// Event is the agent's name for it.
	Event string
	// Tools are those that make a tool event one of this kind, joined by "|" as in a matcher.
	Tools string
	// Field gives the event away where payloads name none. The first Hook that fits counts.
	Field string
	// Borrowed is whether the name is another agent's, so that the payload must have the Signature.
	Borrowed bool
	Replies
}

// Replies holds the JSON for each Verb, with $TEXT and $EVENT to fill in. It is empty for a Verb that
// the event does not take.
type Replies struct {
	Block, Ask, Tell, Warn string
	// Exit says how exit code 2 takes part in a Block.
	Exit ExitUse
}

// ExitUse says how a Block uses the exit code.
type ExitUse int

// The uses of exit code 2, which comes with the text on standard error.
const (
	NoExit ExitUse = iota
	ExitAlone
	ExitWithJSON
)

// HookFor returns the event under which a kind is installed: the first of that kind.
func (p *Protocol) HookFor(kind Kind) (hook Hook, ok bool) {
	at := slices.IndexFunc(p.Hooks, func(h Hook) bool { return h.Kind == kind })
	if at < 0 {
		return Hook{}, false
	}
	return p.Hooks[at], true
}

func (h Hook) hasTool(tool string) bool {
	return h.Tools == "" || slices.Contains(strings.Split(h.Tools, "|"), tool)
}
