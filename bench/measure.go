package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/proc"
)

// job is a command to time.
type job struct {
	name string
	dir  string
	args []string
	// stdin is its standard input.
	stdin string
	// exit is the code it must end with, so that a failure is never timed as a fast run.
	exit int
	// before runs ahead of each run, off the clock.
	before func()
}

// timing is a job's median wall time.
type timing struct {
	job
	time time.Duration
}

func (t timing) String() string {
	if t.time >= time.Second {
		return fmt.Sprintf("%.2f s", t.time.Seconds())
	}
	return fmt.Sprintf("%.1f ms", t.time.Seconds()*1000)
}

func (j job) run() proc.Result {
	c := proc.Command{Args: j.args, Dir: j.dir, Env: os.Environ(), Foreground: true}
	if j.stdin != "" {
		c.Stdin = strings.NewReader(j.stdin)
	}
	result := must(proc.Run(context.Background(), c))
	if result.Code != j.exit {
		log.Fatalf("%v in %s: exit code %d, want %d\n%.2000s%.2000s", j.args, j.dir, result.Code, j.exit, result.Stdout, result.Stderr)
	}
	return result
}

// run runs a command that must succeed and returns its output.
func run(dir string, args ...string) string {
	return strings.TrimSpace(string(job{dir: dir, args: args}.run().Stdout))
}

// quick is the flag -quick.
var quick bool

// A race ends early once it has lasted raceLimit and has had fewestRounds.
const (
	raceLimit    = 6 * time.Second
	fewestRounds = 3
)

// race times jobs in turn for up to so many rounds, after one that warms the caches.
func race(rounds int, jobs ...job) []timing {
	if quick {
		rounds = 1
	} else {
		timeEach(jobs)
	}
	times := make([][]time.Duration, len(jobs))
	start := time.Now()
	for done := 1; done <= rounds; done++ {
		for i, elapsed := range timeEach(jobs) {
			times[i] = append(times[i], elapsed)
		}
		hasMedian := done >= fewestRounds && done%2 == 1
		if hasMedian && time.Since(start) > raceLimit {
			break
		}
	}
	timings := make([]timing, len(jobs))
	for i, j := range jobs {
		slices.Sort(times[i])
		timings[i] = timing{j, times[i][len(times[i])/2]}
	}
	return timings
}

// timeEach runs one round of a race.
func timeEach(jobs []job) []time.Duration {
	times := make([]time.Duration, len(jobs))
	for i, j := range jobs {
		if j.before != nil {
			j.before()
		}
		start := time.Now()
		j.run()
		times[i] = time.Since(start)
	}
	return times
}

// faster prints a row whose target is that ours is at least so many times as fast as the peer.
func faster(what string, ours, peer timing, target float64) {
	ratio := peer.time.Seconds() / ours.time.Seconds()
	shown := fmt.Sprintf("%.1f× faster", ratio)
	if ratio < 1 {
		shown = fmt.Sprintf("%.1f× slower", 1/ratio)
	}
	row(what, ours.String(), peer.name+": "+peer.String(), shown, fmt.Sprintf("≥ %g×", target), ratio >= target)
}

// within prints a row whose target is that ours takes at most so many times as long as the other.
func within(what string, ours, other timing, target float64) {
	ratio := ours.time.Seconds() / other.time.Seconds()
	row(what, ours.String(), other.name+": "+other.String(), fmt.Sprintf("%.2f× the time", ratio), fmt.Sprintf("≤ %g×", target), ratio <= target)
}

// memory prints a row whose target is a peak in megabytes.
func memory(what string, ours timing, target int64) {
	peak := ours.peak() / 1e6
	row(what, fmt.Sprintf("%d MB", peak), "", "", fmt.Sprintf("≤ %d MB", target), peak <= target)
}

// peak runs the job once more and returns the peak memory, in bytes, of its largest process.
// A child starts out with its parent's peak, so a fresh copy of this program does the measuring.
func (j job) peak() int64 {
	if j.before != nil {
		j.before()
	}
	j.args = slices.Concat([]string{must(os.Executable()), peakCommand}, j.args)
	return must(strconv.ParseInt(string(j.run().Stdout), 10, 64))
}

const peakCommand = "print-peak-memory"

func printPeak(args []string) {
	result := must(proc.Run(context.Background(), proc.Command{Args: args, Env: os.Environ(), Stdin: os.Stdin, Foreground: true}))
	fmt.Print(result.PeakMemory)
	os.Exit(result.Code)
}

func row(what, ours, against, ratio, target string, met bool) {
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", what, ours, against, ratio, target, map[bool]string{true: "yes", false: "**no**"}[met])
}
