package dispatch

import (
	"cmp"
	"fmt"
	"slices"
)

// testBench follows the dispatches that stand behind test runs.
type testBench struct {
	*inquiry
	latest map[seat]*Event
	// tested gives, for a tester's dispatch and a worker's role, the dispatch whose work it first tested.
	tested map[trial]*Event
}

type trial struct{ testerID, worker string }

func checkTesters(q *inquiry) {
	b := testBench{inquiry: q, latest: map[seat]*Event{}, tested: map[trial]*Event{}}
	for _, e := range q.events {
		switch e.Type {
		case typeDispatch:
			b.latest[e.seat()] = e
		case typeTestRun:
			for _, p := range b.pairsFor(e.Task) {
				q.examine(e)
				b.checkRun(e, p)
			}
		}
	}
}

// pairsFor returns the pairs whose worker is on a task. Without a worker, any one tester will do.
func (b *testBench) pairsFor(task string) []pair {
	pairs := b.policy.testers
	working := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return b.latest[seat{task, p.worker}] == nil })
	if len(working) > 0 || len(pairs) == 0 {
		return working
	}
	withTester := slices.IndexFunc(pairs, func(p pair) bool { return b.latest[seat{task, p.checker}] != nil })
	return []pair{pairs[max(withTester, 0)]}
}

func (b *testBench) checkRun(run *Event, p pair) {
	tester := b.latest[seat{run.Task, p.checker}]
	worker := b.latest[seat{run.Task, p.worker}]
	if tester == nil {
		b.flag(Violation, fmt.Sprintf("tests ran with no %s dispatched before them", p.checker), run)
		return
	}
	key := trial{tester.ID, p.worker}
	b.tested[key] = cmp.Or(b.tested[key], worker)
	ranBy := cmp.Or(run.facts.Role, run.facts.Agent, b.dispatcher.of(run))
	switch {
	case ranBy == p.worker || p.worker == p.checker:
		b.flag(Violation, fmt.Sprintf("%s ran its own tests", p.worker), run)
	case b.dispatcher.of(tester) == p.worker:
		b.flag(Violation, fmt.Sprintf("%s dispatched its own %s", p.worker, p.checker), run, tester)
	case worker == nil:
	case worker.facts.AgentID != "" && worker.facts.AgentID == tester.facts.AgentID:
		b.flag(Violation, fmt.Sprintf("%s and %s were one agent, %s", p.worker, p.checker, worker.facts.AgentID), run, tester, worker)
	case b.tested[key] != worker:
		b.flag(Violation, fmt.Sprintf("tests ran on a new round of %s with no new dispatch of %s", p.worker, p.checker), run, worker)
	}
}
