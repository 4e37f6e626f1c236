package event

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text"
)

// Block is the only exit code that stops an agent. It takes any other failure for a pass.
const Block = 2

// Main is the whole of gatepost-agent. It passes what is none of our business, and hands the rest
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
	command := proc.Command{Env: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Foreground: true}
	// Flags, and a person at a terminal, are for gatepost to answer.
	if info, err := os.Stdin.Stat(); len(args) == 0 && (err != nil || info.Mode()&os.ModeCharDevice == 0) {
		data, err := ReadPayload(os.Stdin)
		if err != nil {
			return 0, err
		}
		if e, err := Parse(data); err != nil || e.Commands == nil && e.Edited == nil {
			return 0, err
		}
		command.Stdin = bytes.NewReader(data)
	}
	gatepost, err := findGatepost()
	if err != nil {
		return 0, err
	}
	command.Args = append([]string{gatepost, "agent-hook"}, args...)
	result, err := proc.Run(context.Background(), command)
	if err == nil && result.Code != 0 && result.Code != Block {
		err = fmt.Errorf("could not check: %s ended with code %d", gatepost, result.Code)
	}
	return result.Code, err
}

// findGatepost prefers the one beside us, which is of the same release.
func findGatepost() (string, error) {
	if self, err := os.Executable(); err == nil {
		if beside, err := proc.LookPath(filepath.Join(filepath.Dir(self), "gatepost")); err == nil {
			return beside, nil
		}
	}
	if found, err := proc.LookPath("gatepost"); err == nil {
		return found, nil
	}
	return "", errors.New("could not check: gatepost is neither beside gatepost-agent nor on PATH: install it")
}
