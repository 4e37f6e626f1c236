// Package event sorts what coding agents send to their hooks into the few payloads that need
// Gatepost and the many that do not. Parse reads a payload through package protocol and, before a
// shell command, traces the script.
//
// The gatepost-agent binary runs before every shell command, so it links only this package. It
// answers what it can alone and hands the rest to `gatepost agent-hook`.
package event

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/protocol"
	"github.com/gatepost/gatepost/internal/agent/shell"
)

const maxSize = 64 << 20

// Event is a request, with what its script would run.
type Event struct {
	protocol.Request
	// Commands are those of a shell script that is about to run. It is nil unless one may need a check.
	Commands []shell.Command
}

// ReadPayload reads a hook's standard input, up to just past the size that Parse takes.
func ReadPayload(r io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(r, maxSize+1))
}

// Parse reads a payload. With an error, the Event can still Reply.
func Parse(data []byte) (Event, error) {
	if len(data) > maxSize {
		return Event{Request: protocol.Unknown()}, fmt.Errorf("the hook's input is over the limit of %d MiB", maxSize>>20)
	}
	request, err := protocol.Read(data)
	e := Event{Request: request}
	if err != nil {
		return e, err
	}
	var commands []shell.Command
	for _, script := range e.Scripts {
		traced, err := e.trace(script)
		if err != nil && mayNeedCheck(script) {
			return e, fmt.Errorf("could not check: this command may commit or push, but its shell syntax cannot be read: %w", err)
		}
		commands = append(commands, traced...)
	}
	if slices.ContainsFunc(commands, e.needsCheck) {
		e.Commands = commands
	}
	return e, nil
}

func (e Event) trace(script string) ([]shell.Command, error) {
	if e.IsPowerShell {
		return shell.TracePowerShell(script, e.Dir)
	}
	return shell.Trace(script, e.Dir, nil)
}

func (e Event) needsCheck(c shell.Command) bool {
	g := c.Git()
	return g != nil && g.MayCommitOrPush() || e.DecisionOf(c) != ""
}

// mayNeedCheck judges a script that cannot be traced by its words.
func mayNeedCheck(script string) bool {
	hasAny := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(script, word) })
	}
	return hasAny("git") && hasAny("commit", "push", "rebase", "cherry-pick", "revert", " am ") ||
		hasAny("gatepost") && hasAny("dismiss", "waive")
}
