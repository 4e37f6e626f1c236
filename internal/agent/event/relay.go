package event

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gatepost/gatepost/internal/agent/protocol"
	"github.com/gatepost/gatepost/internal/agent/usage"
	"github.com/gatepost/gatepost/internal/proc"
)

// Main is the whole of gatepost-agent. It answers a payload that needs no check, and hands any other
// to `gatepost agent-hook`.
func Main() { os.Exit(relay(os.Args[1:])) }

func relay(args []string) int {
	e := Event{Request: protocol.Unknown()}
	fail := func(err error) int { return e.Reply(e.Failure(err), os.Stdout, os.Stderr) }
	var stdin io.Reader = os.Stdin
	// Flags, and a person at a terminal, are answered by gatepost itself.
	if len(args) == 0 && !stdinIsDevice() {
		data, err := ReadPayload(os.Stdin)
		if err != nil {
			return fail(err)
		}
		e, err = Parse(data)
		if err != nil {
			return fail(err)
		}
		if answer, ok := answerAlone(e); ok {
			return e.Reply(answer, os.Stdout, os.Stderr)
		}
		stdin = bytes.NewReader(data)
	}
	code, err := runAgentHook(args, stdin)
	if err != nil {
		return fail(err)
	}
	return code
}

// answerAlone answers what needs nothing that only gatepost links. ok is false for all else.
func answerAlone(e Event) (answer protocol.Answer, ok bool) {
	switch e.Kind {
	case protocol.Shell:
		return protocol.Answer{}, e.Commands == nil
	case protocol.Prompt:
		return protocol.Answer{}, usage.IsUnchanged(e.Request)
	case protocol.Edit, protocol.Start, protocol.Stop, protocol.Compact:
		return protocol.Answer{}, false
	}
	return protocol.Answer{}, true
}

func stdinIsDevice() bool {
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// runAgentHook runs `gatepost agent-hook` and returns its exit code.
func runAgentHook(args []string, stdin io.Reader) (code int, err error) {
	gatepost, err := findGatepost()
	if err != nil {
		return 0, err
	}
	result, err := proc.Run(context.Background(), proc.Command{
		Args: append([]string{gatepost, "agent-hook"}, args...),
		Env:  os.Environ(), Stdin: stdin, Stdout: os.Stdout, Stderr: os.Stderr, Foreground: true,
	})
	if err == nil && result.Code != 0 && result.Code != protocol.BlockCode {
		err = fmt.Errorf("could not check: %s ended with code %d", gatepost, result.Code)
	}
	return result.Code, err
}

// findGatepost prefers the gatepost beside this binary, which is of the same release.
func findGatepost() (string, error) {
	candidates := []string{"gatepost"}
	self, err := os.Executable()
	if err == nil {
		candidates = []string{filepath.Join(filepath.Dir(self), "gatepost"), "gatepost"}
	}
	for _, candidate := range candidates {
		found, err := proc.LookPath(candidate)
		if err == nil {
			return found, nil
		}
	}
	return "", errors.New("could not check: gatepost is neither beside gatepost-agent nor on PATH: install it")
}
