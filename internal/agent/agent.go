// Package agent answers the hooks of coding agents such as Claude Code and Codex.
//
// Before a shell command runs, it refuses any commit that would bypass the git hooks. Where no git
// hook would check a commit, it replays the script's staging commands on a scratch index and checks
// that. After an edit, it formats the edited files and reports their new ban findings.
//
// The answer is an objection: text that the agent must act on, or "" if it may go on. Package event
// reads the payload, and package shell lists the commands of a script.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/agent/event"
	"github.com/gatepost/gatepost/internal/text"
)

// An agent lets a call through when its hook times out, so Gatepost times out first and blocks.
// These are below the time-outs that `gatepost install` writes.
const (
	commitTimeout = 9 * time.Minute
	editTimeout   = 50 * time.Second
)

// maxAnswer keeps an answer below the 10,000 characters at which agents cut it.
const maxAnswer = 9000

// Answer reads a payload and returns what to tell the agent, or "" if it may go on.
// A timeout of 0 means the default for the event.
func Answer(ctx context.Context, input io.Reader, timeout time.Duration) string {
	objection, err := answer(ctx, input, timeout)
	if err != nil {
		for _, line := range text.Lines([]byte("gatepost: " + err.Error())) {
			objection += text.Printable(line) + "\n"
		}
	}
	return shorten(objection)
}

func answer(ctx context.Context, input io.Reader, timeout time.Duration) (string, error) {
	data, err := event.ReadPayload(input)
	if err != nil {
		return "", err
	}
	e, err := event.Parse(data)
	if err != nil {
		return "", err
	}
	timeout = cmp.Or(timeout, defaultTimeout(e))
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %s", timeout))
	defer cancel()

	objection, err := dispatch(ctx, e)
	isRefusal := errors.As(err, new(*bypassError))
	if err != nil && !isRefusal {
		err = fmt.Errorf("could not check: %w", err)
	}
	return objection, err
}

func defaultTimeout(e event.Event) time.Duration {
	if e.Edited != nil {
		return editTimeout
	}
	return commitTimeout
}

func dispatch(ctx context.Context, e event.Event) (string, error) {
	if e.Edited != nil {
		return afterEdit(ctx, e.Edited)
	}
	return beforeCommands(ctx, e.Commands)
}

// shorten drops lines from the middle of a long answer. The last lines hold the verdict and the advice.
func shorten(answer string) string {
	const tailSize = 1000
	if len(answer) <= maxAnswer {
		return answer
	}
	head := answer[:maxAnswer-tailSize]
	lastBreak := strings.LastIndexByte(head, '\n')
	if lastBreak > 0 {
		head = head[:lastBreak]
	}
	tail := answer[len(answer)-tailSize:]
	firstBreak := strings.IndexByte(tail[:tailSize-1], '\n')
	tail = tail[firstBreak+1:]
	return strings.ToValidUTF8(head+"\n[cut short: `gatepost check --worktree` lists everything]\n"+tail, "")
}
