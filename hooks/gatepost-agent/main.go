// Command gatepost-agent is the hook that coding agents call: before a shell command, after an edit,
// and when they start and stop.
package main

import "github.com/gatepost/gatepost/internal/agent/event"

func main() { event.Main() }
