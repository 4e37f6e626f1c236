//go:build unix

package proc

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"
)

func killTreeOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// tether starts a shell that kills a process group when our end of its input closes, which the
// system does for us however we die. Releasing it kills whatever is left of the group.
func tether(group int) (release func()) {
	watcher := exec.CommandContext(context.Background(), "/bin/sh", "-c", "read line; kill -s KILL -- -"+strconv.Itoa(group))
	watcher.Env = []string{}
	watcher.Dir = "/"
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := watcher.StdinPipe()
	if err == nil {
		err = watcher.Start()
	}
	if err != nil {
		return func() {}
	}
	return func() {
		_ = syscall.Kill(-group, syscall.SIGKILL)
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
	}
}
