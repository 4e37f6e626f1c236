package main

import (
	"fmt"
	"strings"
)

func init() { benchmarks["dispatch"] = (*bench).dispatch }

// dispatch shows that an append does not read the log, and that a check reads it once.
func (b *bench) dispatch() {
	fixture := func(use string, events int) string {
		return b.fixture(fmt.Sprint("dispatch-", use, "-", events), func(dir string) {
			run(dir, "git", "init", "--quiet")
			write(dir, ".gatepost/dispatch/s.jsonl", dispatchLog(events))
		})
	}
	appendTo := func(name string, events int) job {
		event := `{"session_id": "s", "event_type": "note"}`
		return job{name: name, dir: fixture("append", events), args: []string{"gatepost", "dispatch", "append"}, stdin: event}
	}
	checkOf := func(name string, events int) job {
		return job{name: name, dir: fixture("check", events), args: []string{"gatepost", "dispatch", "check", "s"}}
	}
	timings := race(21, appendTo("100,000 events", 100_000), appendTo("100 events", 100))
	within("`dispatch append` to 100,000 events", timings[0], timings[1], 1.2)
	timings = race(3, checkOf("100,000 events", 100_000), checkOf("10,000 events", 10_000))
	within("`dispatch check` of 100,000 events", timings[0], timings[1], 12)
}

// dispatchLog is a session of tasks that each pass in one round.
func dispatchLog(events int) string {
	dispatch := func(role string) string {
		return fmt.Sprintf(`"dispatch_decision","payload":{"agent_role":%q,"provider":"p","model_tier":"mid","model":"model-%s"}`, role, role)
	}
	round := []string{
		dispatch("coder"), dispatch("tester"), `"testgate-result","payload":{}`,
		dispatch("reviewer"), dispatch("verifier"), `"gate-outcome","payload":{"outcome":"pass"}`,
	}
	const line = `{"version":1,"event_id":"s#%d","ts":"2026-01-01T00:00:00Z","session_id":"s",%s}` + "\n"
	var log strings.Builder
	fmt.Fprintf(&log, line, 0, `"event_type":"session-start","causal_parent":null,"payload":{}`)
	for i := range events - 1 {
		fmt.Fprintf(&log, line, i+1, fmt.Sprintf(`"task_id":"epic/t%d","causal_parent":"s#%d","event_type":%s`, i/len(round), i, round[i%len(round)]))
	}
	return log.String()
}
