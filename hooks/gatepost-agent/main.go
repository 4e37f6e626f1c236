// Command gatepost-agent is the hook that Claude Code and Codex call before a shell command and
// after an edit.
package main

import "github.com/gatepost/gatepost/internal/agent/event"

func main() { event.Main() }
