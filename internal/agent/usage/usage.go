// Package usage tells how full a coding agent's context is, from the end of its transcript.
//
// A Reading falls into one of a few levels, and an agent is told once on entering each. A Mark
// remembers the last level of a session, so that gatepost-agent can pass the many prompts that
// change nothing without starting gatepost or git.
package usage

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/text"
)

// Reading is the size of the latest request to the model. The zero Reading means that it is unknown.
type Reading struct {
	Model  string
	Tokens int
}

// The search goes back from the end of the transcript until it has seen enough lines or bytes.
const (
	firstWindow = 16 << 10
	maxWindow   = 64 << 20
	maxLines    = 200
)

// Latest reads a transcript in Claude Code's shape. Any other gives the zero Reading.
func Latest(transcript string) Reading {
	for window := int64(firstWindow); window <= maxWindow; window *= 8 {
		tail, whole, err := store.ReadTail(transcript, window)
		if err != nil {
			break
		}
		lines := bytes.Split(tail, []byte("\n"))
		for _, line := range slices.Backward(lines) {
			if reading, ok := read(line); ok {
				return reading
			}
		}
		if whole || len(lines) > maxLines {
			break
		}
	}
	return Reading{}
}

// read reports whether a line settles the question: it is a response to the main agent, or the
// boundary of a compaction, before which no figure holds any more.
func read(line []byte) (reading Reading, ok bool) {
	const boundary = "compact_boundary"
	if !bytes.Contains(line, []byte(`"usage"`)) && !bytes.Contains(line, []byte(boundary)) {
		return Reading{}, false
	}
	var entry struct {
		Subtype    string `json:"subtype"`
		IsSubagent bool   `json:"isSidechain"`
		Message    struct {
			Model string `json:"model"`
			Usage struct {
				Input        int `json:"input_tokens"`
				CacheWritten int `json:"cache_creation_input_tokens"`
				CacheRead    int `json:"cache_read_input_tokens"`
			} `json:"usage"`
		} `json:"message"`
	}
	if json.Unmarshal(text.Decode(line), &entry) != nil || entry.IsSubagent {
		return Reading{}, false
	}
	used := entry.Message.Usage
	reading = Reading{Model: entry.Message.Model, Tokens: used.Input + used.CacheWritten + used.CacheRead}
	return reading, reading.Tokens > 0 || entry.Subtype == boundary
}

// budgetVariable sets the size of the context, in tokens.
const budgetVariable = "CCC_CONTEXT_BUDGET"

func (r Reading) budget() int {
	set, err := strconv.Atoi(strings.TrimSpace(os.Getenv(budgetVariable)))
	model := strings.ToLower(r.Model)
	switch {
	case err == nil && set > 0:
		return set
	case strings.HasSuffix(model, "[1m]"):
		return 1_000_000
	case strings.HasPrefix(model, "gpt-4"):
		return 128_000
	}
	return 200_000
}

func (r Reading) percent() int { return r.Tokens * 100 / r.budget() }

// levels are in falling order.
var levels = []struct {
	percent int
	advice  string
}{
	{95, "Stop here: run `gatepost memory handoff` now, and tell the user to start a new session."},
	{90, "Finish the step at hand, update the scratchpad, and run `gatepost memory handoff`."},
	{75, "Start nothing large. Update the scratchpad, and save decisions with `gatepost memory remember`."},
	{50, "Keep the scratchpad current, and read parts of files in place of whole ones."},
}

// Level returns the highest of 50, 75, 90 and 95 percent that the reading has reached, or 0.
func (r Reading) Level() int {
	level, _ := r.levelAndAdvice()
	return level
}

func (r Reading) levelAndAdvice() (int, string) {
	for _, level := range levels {
		if r.percent() >= level.percent {
			return level.percent, level.advice
		}
	}
	return 0, ""
}

// Warning says how full the context is, and what to do about it.
func (r Reading) Warning() string {
	_, advice := r.levelAndAdvice()
	model := text.Printable(text.Clip(r.Model, 80))
	if model == "" {
		model = "an unnamed model"
	}
	if r.percent() > 100 {
		advice += " If the model's context is larger than that, set " + budgetVariable + "."
	}
	return fmt.Sprintf("gatepost: the context is %d%% full (%d of %d tokens, %s). %s\n", r.percent(), r.Tokens, r.budget(), model, advice)
}
