//go:build unix

package proc

import (
	"os"
	"runtime"
	"syscall"
)

func peakMemory(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	if runtime.GOOS == "darwin" {
		return int64(usage.Maxrss) //nolint:unconvert // 32 bits on some platforms
	}
	return int64(usage.Maxrss) << 10 //nolint:unconvert // as above
}
