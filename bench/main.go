// Command bench measures Gatepost beside its peers and prints the tables of docs/benchmarks.md.
//
//	source bench/peers && go run ./bench [-dir FOLDER] [-quick] [NAME...]
//
// Each figure is a ratio between things timed in turn in one run, so it carries over between machines.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/testenv"
)

// benchmarks is filled by each benchmark's own file.
var benchmarks = map[string]func(*bench){}

// bench is what a benchmark works with. Its methods end the program on any error.
type bench struct {
	// dir holds the fixtures. With -dir it lasts from run to run.
	dir string
	// bin holds the built binaries, and is on PATH.
	bin string
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == peakCommand {
		printPeak(os.Args[2:])
	}
	dir := flag.String("dir", "", "keep fixtures in this folder (default: a temporary one)")
	flag.BoolVar(&quick, "quick", false, "run each case once, to see that it works and to build the fixtures")
	built := flag.String("bin", "", "measure the binaries in this folder (default: build them)")
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(benchmarks))
	}
	for _, name := range names {
		if benchmarks[name] == nil {
			log.Fatalf("unknown benchmark %q: choose from %v", name, slices.Sorted(maps.Keys(benchmarks)))
		}
	}
	if *built == "" {
		*built = must(testenv.Binaries())
	}
	b := &bench{bin: must(filepath.Abs(*built))}
	isTemporary := *dir == ""
	if isTemporary {
		*dir = must(os.MkdirTemp("", "gatepost-bench-"))
	}
	b.dir = must(filepath.Abs(*dir))
	var failed []string
	if len(names) == 1 {
		b.runGroup(names[0])
	} else {
		failed = slices.DeleteFunc(names, b.runApart)
	}
	if isTemporary {
		check(os.RemoveAll(b.dir))
	}
	if len(failed) > 0 {
		log.Fatalf("failed: %v", failed)
	}
}

// runGroup prints one benchmark's table.
func (b *bench) runGroup(name string) {
	start := time.Now()
	// Programs that another benchmark needed must not be found by this one.
	check(os.RemoveAll(filepath.Join(b.dir, "home", "bin")))
	check(testenv.Isolate(filepath.Join(b.dir, "home")))
	check(os.Setenv("PATH", b.bin+string(os.PathListSeparator)+os.Getenv("PATH")))
	fmt.Printf("\n## %s\n\n| Case | Gatepost | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|\n", name)
	benchmarks[name](b)
	log.Printf("%s took %s", name, time.Since(start).Round(time.Second))
}

// runApart runs a benchmark in a process of its own, so that its failure costs no other, and reports
// whether it succeeded.
func (b *bench) runApart(name string) bool {
	args := []string{must(os.Executable()), "-dir", b.dir, "-bin", b.bin, fmt.Sprint("-quick=", quick), name}
	command := proc.Command{Args: args, Env: os.Environ(), Stdout: os.Stdout, Stderr: os.Stderr, Foreground: true}
	return must(proc.Run(context.Background(), command)).Code == 0
}

// need puts programs from bench/peers on PATH.
func (b *bench) need(names ...string) {
	for _, name := range names {
		if err := testenv.Link(filepath.Join(b.dir, "home", "bin"), name); err != nil {
			log.Fatalf("%v; `source bench/peers` installs it", err)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
