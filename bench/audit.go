package main

import (
	"fmt"
	"strings"
)

func init() { benchmarks["audit"] = (*bench).audit }

// audit times consolidate on two stores of one shape, to show that it grows no faster than they do.
func (b *bench) audit() {
	consolidate := func(lines int) job {
		dir := b.fixture(fmt.Sprint("audit-", lines), func(dir string) {
			run(dir, "git", "init", "--quiet")
			write(dir, ".gatepost/audit/findings.jsonl", auditStore(lines))
		})
		return job{name: fmt.Sprint(lines/1000, ",000 lines"), dir: dir, args: []string{"gatepost", "audit", "consolidate", ".", "--format", "json"}}
	}
	timings := race(7, consolidate(100_000), consolidate(10_000))
	within("`audit consolidate` on 100,000 lines", timings[0], timings[1], 12)
}

// auditStore has a decision on every fifth line. A tenth of the findings share one file, and the
// rest come ten to a file.
func auditStore(lines int) string {
	axes := []string{"performance", "code-quality", "architecture", "security"}
	severities := []string{"S1-stop-the-line", "S2-major", "S3-minor", "S4-nit"}
	var store strings.Builder
	for i := range lines {
		if i%5 == 4 {
			fmt.Fprintf(&store, `{"version":1,"fingerprint":"%016x","status":"declined","ts":"2026-01-02T00:00:00Z"}`+"\n", i-1)
			continue
		}
		file := i / 12 * min(i%10, 1)
		fmt.Fprintf(&store, `{"version":1,"fingerprint":"%016x","status":"raised","ts":"2026-01-01T00:00:00Z","axis":%q,"file_path":"src/f%d.go",`+
			`"severity":%q,"summary":"Handler%d drops field%d of request%d","failure_scenario":{"inputs":"a request with two items",`+
			`"expected":"both are saved","actual":"one is lost"},"confidence":0.%d}`+"\n", i, axes[i%4], file, severities[i/7%4], i, i%97, i%13, i%89)
	}
	return store.String()
}
