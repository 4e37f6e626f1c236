package proc

import (
	"errors"
	"os"
	"syscall"
)

// IsAlive reports whether a process with this id exists.
func IsAlive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	// Windows has no such signal, but there only a process that exists is found.
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
