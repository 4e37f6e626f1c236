package terminal

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// How far the heap may grow between two garbage collections, in percent of what is live. The first
// collection comes at as many percent of 4 MB.
const (
	growthAtStart = 400
	usualGrowth   = 100
	thriftyGrowth = 40
)

var thrifty atomic.Bool

// SaveMemory makes the garbage collector work harder, for a command whose large data lives to the end.
func SaveMemory() { thrifty.Store(true) }

// delayFirstCollection lets a hook's usual run end without collecting garbage, unless GOGC is set.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(growthAtStart)
	// The first collection finds this unreachable. The runtime may never clean up a smaller object.
	marker := new([32]byte)
	runtime.AddCleanup(marker, func(struct{}) {
		growth := usualGrowth
		if thrifty.Load() {
			growth = thriftyGrowth
		}
		debug.SetGCPercent(growth)
	}, struct{}{})
}
