package main

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/gatepost/gatepost/internal/testenv"
)

func init() { benchmarks["hygiene"] = benchHygiene }

const (
	releasedPresets = "presets: [conflict-markers, private-keys, focused-tests, debuggers"
	// prekBuiltins are prek's own hooks for the rules that both have.
	prekBuiltins = `repos:
  - repo: builtin
    hooks:
      - {id: trailing-whitespace}
      - {id: end-of-file-fixer}
      - {id: mixed-line-ending}
      - {id: check-json}
      - {id: check-yaml}
      - {id: check-toml}
      - {id: check-added-large-files}
      - {id: check-case-conflict}
      - {id: check-symlinks}
`
)

func benchHygiene(b *bench) {
	// prek's own binary, without npm's launcher in front.
	prek := must(filepath.Glob(filepath.Join(testenv.Outer("GATEPOST_TOOLS"), "prek/node_modules/@j178/prek-*/prek")))
	if len(prek) == 0 {
		check(fmt.Errorf("no prek; `source bench/peers` installs it"))
	}
	write(b.dir, "prek.yaml", prekBuiltins)
	for _, files := range []int{700, 100_000} {
		dir := b.fiveStaged(files)
		what := fmt.Sprintf("5 staged of %d files", files)
		with := b.configured(dir, "secrets-and-hygiene", releasedPresets+", secrets]\nhygiene: on\n")
		without := b.configured(dir, "without them", releasedPresets+"]\n")
		times := race(101, with, without)
		adds(what+": secrets and hygiene", times[0], times[1], 3*time.Millisecond)

		peer := job{name: "prek's built-in hooks", dir: dir, args: []string{prek[0], "run", "--config", filepath.Join(b.dir, "prek.yaml")}}
		times = race(21, job{dir: dir, args: []string{"gatepost", "check", "hygiene"}}, peer)
		faster(what+": hygiene alone", times[0], times[1], 1)
	}
}

// configured is the job of running every check that a config turns on.
func (b *bench) configured(dir, name, config string) job {
	write(b.dir, name+".yml", config)
	return job{name: name, dir: dir, args: []string{"gatepost", "check", "--config", filepath.Join(b.dir, name+".yml")}}
}

// adds prints a row whose target is that ours takes at most so much longer than the other.
func adds(what string, ours, other timing, target time.Duration) {
	extra := ours.time - other.time
	row(what, ours.String(), other.name+": "+other.String(), fmt.Sprintf("%+.1f ms", extra.Seconds()*1000), "≤ +"+target.String(), extra <= target)
}
