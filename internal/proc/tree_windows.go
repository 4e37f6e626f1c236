package proc

import (
	"context"
	"os/exec"
	"strconv"
)

func killTreeOnCancel(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		return exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}

// tether does nothing here: a command outlives a Gatepost that is killed.
func tether(int) (release func()) { return func() {} }
