package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

func init() { benchmarks["memory"] = (*bench).agentMemory }

// agentMemory times the hooks that read what grows without bound: a transcript, and a project's entries.
func (b *bench) agentMemory() {
	month := b.fixture("memory-month", func(dir string) { rememberFor(dir, 1) })
	years := b.fixture("memory-years", func(dir string) { rememberFor(dir, 60) })
	const start = `{"hook_event_name":"SessionStart","session_id":"bench"}`
	afterAMonth := b.agentHook(month, start)
	afterAMonth.name = "after one month"
	timings := race(30, b.agentHook(years, start), afterAMonth)
	within("Session start after five years of entries", timings[0], timings[1], 1.25)

	logs := b.fixture("memory-transcript", func(dir string) {
		line := `{"type":"assistant","message":{"model":"m","content":"` + strings.Repeat("word ", 400) + `","usage":{"input_tokens":60000}}}` + "\n"
		write(dir, "transcript.jsonl", strings.Repeat(line, 200<<20/len(line)))
	})
	prompt := fmt.Sprintf(`{"hook_event_name":"UserPromptSubmit","session_id":"bench","transcript_path":%q}`, filepath.Join(logs, "transcript.jsonl"))
	timings = race(300, b.agentHook(month, prompt), b.emptyProgram(prompt))
	within("A prompt, with a 200 MB transcript", timings[0], timings[1], 2)
}

// rememberFor makes a repository with ten observations a day and a team's decision a week.
func rememberFor(dir string, months int) {
	commitFiles(dir, 1, func(int) (string, string) { return ".gatepost.yml", "memory: on\n" })
	var observations, decisions strings.Builder
	for day := months * 30; day > 0; day-- {
		stamp := time.Now().AddDate(0, 0, 1-day).UTC().Format(time.RFC3339)
		for i := range 10 {
			entry := fmt.Sprintf(`{"id":"OBS-%d-%d","ts":%q,"kind":"decision","summary":"Totals are kept in cents","feature":"cart"}`+"\n", day, i, stamp)
			observations.WriteString(entry)
			if i == 0 && day%7 == 0 {
				decisions.WriteString(entry)
			}
		}
	}
	write(dir, ".gatepost/memory/sessions/recall/observations.jsonl", observations.String())
	write(dir, ".gatepost/memory/decisions.jsonl", decisions.String())
}
