package event

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text"
)

// Block is the only exit code that stops an agent. It takes any other failure for a pass.
const Block = 2

// Main is the whole of gatepost-agent. It passes a payload that needs no check, and hands any other
// to `gatepost agent-hook`.
func Main() {
	code, err := relay(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "gatepost-agent:", text.Printable(err.Error()))
	}
	if code != 0 || err != nil {
		os.Exit(Block)
	}
}

func relay(args []string) (code int, err error) {
	var stdin io.Reader = os.Stdin
	// Flags, and a person at a terminal, are answered by gatepost itself.
	if len(args) == 0 && !stdinIsDevice() {
		data, err := ReadPayload(os.Stdin)
		if err != nil {
			return 0, err
		}
		e, err := Parse(data)
		if err != nil || e.isEmpty() {
			return 0, err
		}
		stdin = bytes.NewReader(data)
	}
	return runAgentHook(args, stdin)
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
	if err == nil && result.Code != 0 && result.Code != Block {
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
