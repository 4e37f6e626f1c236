// Command bench measures Gatepost beside its peers and prints the tables of docs/benchmarks.md.
//
//	source bench/peers && go run ./bench [-dir FOLDER] [NAME...]
//
// Each figure is a ratio between things timed in turn in one run, so it carries over between machines.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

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
	if *dir == "" {
		*dir = must(os.MkdirTemp("", "gatepost-bench-"))
		defer func() { check(os.RemoveAll(*dir)) }()
	}
	b := &bench{dir: must(filepath.Abs(*dir)), bin: must(testenv.Binaries())}
	check(testenv.Isolate(filepath.Join(b.dir, "home")))
	check(os.Setenv("PATH", b.bin+string(os.PathListSeparator)+os.Getenv("PATH")))
	for _, name := range names {
		fmt.Printf("\n## %s\n\n| Case | Gatepost | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|\n", name)
		benchmarks[name](b)
	}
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
