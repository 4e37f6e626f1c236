// Package agent answers the hooks of coding agents: it guards their commits and follows up their edits.
package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/agent/event"
	"github.com/gatepost/gatepost/internal/text"
)

// An agent lets a call through when its hook runs out of time, so we give up first, and block.
// These are below the time-outs that `gatepost install` writes.
const (
	commitPatience = 9 * time.Minute
	editPatience   = 50 * time.Second
)

// maxAnswer keeps an answer below the 10,000 characters at which agents cut it.
const maxAnswer = 9000

// Answer reads a payload and returns what to tell the agent, which is nothing if it may go on.
// A patience of 0 is the default for the event.
func Answer(ctx context.Context, input io.Reader, patience time.Duration) string {
	objection, err := answer(ctx, input, patience)
	if err != nil {
		for _, line := range text.Lines([]byte("gatepost: " + err.Error())) {
			objection += text.Printable(line) + "\n"
		}
	}
	return shorten(objection)
}

func answer(ctx context.Context, input io.Reader, patience time.Duration) (string, error) {
	data, err := event.ReadPayload(input)
	if err != nil {
		return "", err
	}
	e, err := event.Parse(data)
	if err != nil {
		return "", err
	}
	if patience == 0 {
		if patience = commitPatience; e.Edited != nil {
			patience = editPatience
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("timed out after %s", patience))
	defer cancel()
	var objection string
	if e.Edited != nil {
		objection, err = afterEdit(ctx, e.Edited)
	} else {
		objection, err = beforeCommands(ctx, e.Commands)
	}
	if err != nil && !errors.As(err, new(*bypass)) {
		err = fmt.Errorf("could not check: %w", err)
	}
	return objection, err
}

// shorten drops lines from the middle, since the last ones hold the verdict and the advice.
func shorten(answer string) string {
	const tail = 1000
	if len(answer) <= maxAnswer {
		return answer
	}
	head, end := answer[:maxAnswer-tail], answer[len(answer)-tail:]
	if cut := strings.LastIndexByte(head, '\n'); cut > 0 {
		head = head[:cut]
	}
	end = end[strings.IndexByte(end[:tail-1], '\n')+1:]
	return strings.ToValidUTF8(head+"\n[cut short: `gatepost check --worktree` lists everything]\n"+end, "")
}
