package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

func init() { benchmarks["bans"] = benchBans }

const (
	consoleBan  = "bans:\n  - {id: no-console, pattern: 'console\\.log\\('}\n"
	oneBan      = "presets: []\n" + consoleBan
	everyPreset = releasedPresets + ", secrets]\n"
	// lefthookGrep is the same ban as lefthook's users write it.
	lefthookGrep = "pre-commit:\n  commands:\n    bans:\n      glob: '*.js'\n      run: '! grep -n \"console\\.log(\" {staged_files}'\n"
	// lintStagedGrep is the same again. lint-staged starts no shell, and appends the files.
	lintStagedGrep = `{"*.js": "sh -c '! grep -nF \"console.log(\" \"$@\"' sh"}`
)

// fiveStaged is a repository with one ban and five edited files staged.
func (b *bench) fiveStaged(files int) string {
	return b.fiveStagedUnder(fmt.Sprint("bans-", files), files, oneBan)
}

// lefthook runs the pre-commit hook from lefthook's own binary, without its hook script or npm's launcher in front.
func lefthook(dir string) job {
	binary := installed("npm/node_modules/lefthook-*/bin/lefthook")
	return job{name: "lefthook", dir: dir, args: []string{binary, "run", "pre-commit", "--no-auto-install"}}
}

func (b *bench) fiveStagedUnder(name string, files int, config string) string {
	return b.fixture(name, func(dir string) {
		commitFiles(dir, files+2, func(i int) (string, string) {
			switch i - files {
			case 0:
				return ".gatepost.yml", config
			case 1:
				return "lefthook.yml", lefthookGrep
			}
			return sourceFile(i)
		})
		for i := range 5 {
			path, content := sourceFile(i * files / 5)
			write(dir, path, content+"export const edited = true;\n")
		}
		nextSecond()
		run(dir, "git", "add", "--update")
	})
}

func benchBans(b *bench) {
	contest := func(dir string) []timing {
		return race(41,
			job{dir: dir, args: []string{"gatepost-bans"}},
			lefthook(dir),
			job{name: "`git diff --cached`", dir: dir, args: []string{"git", "diff", "--cached"}})
	}
	small := contest(b.fiveStaged(700))
	faster("5 staged of 700 files", small[0], small[1], 1.5)
	write(b.dir, "secrets.yml", everyPreset+consoleBan)
	write(b.dir, "no-secrets.yml", releasedPresets+"]\n"+consoleBan)
	secrets := race(41,
		job{dir: b.fiveStaged(700), args: []string{"gatepost-bans", "--config", filepath.Join(b.dir, "secrets.yml")}},
		job{name: "without", dir: b.fiveStaged(700), args: []string{"gatepost-bans", "--config", filepath.Join(b.dir, "no-secrets.yml")}})
	within("the same, with the preset `secrets`", secrets[0], secrets[1], 1.2)
	large := contest(b.fiveStaged(100_000))
	faster("5 staged of 100,000 files", large[0], large[1], 5)
	within("the same", large[0], large[2], 2)
	memory("the same, peak memory", large[0], 50)
	b.againstLintStaged("5 staged of 700 files", b.fiveStaged(700), 11)
	b.againstLintStaged("5 staged of 100,000 files", b.fiveStaged(100_000), 3)

	dir, rules := b.fiveStaged(20_000), []string{oneBan}
	for i := range 199 {
		// The words are the fixture's own, so that the prefilter meets near misses all the time.
		pattern := []string{`options\.legacy%d\(`, `\brequest\.unsafe%d\b`, `(?i)order total %d`, `(handleOld|formatOld)%d\s*\(`}[i%4]
		rules = append(rules, fmt.Sprintf("  - {id: rule-%d, pattern: '"+pattern+"'}\n", i, i))
	}
	write(b.dir, "200-rules.yml", strings.Join(rules, ""))
	all := race(7,
		job{dir: dir, args: []string{"gatepost-bans", "--all", "--config", filepath.Join(b.dir, "200-rules.yml")}},
		job{name: "1 rule", dir: dir, args: []string{"gatepost-bans", "--all"}})
	within("200 rules on all of 20,000 files", all[0], all[1], 3)

	ignoring := b.fixture("bans-ignored", func(dir string) {
		run(dir, "cp", "-pR", b.fiveStaged(700)+"/.", ".")
		run(dir, "git", "status")
		write(dir, ".git/info/exclude", "node_modules\n")
		for i := range 200_000 {
			write(dir, fmt.Sprintf("node_modules/p%d/f%d.js", i/100, i), "")
		}
	})
	ignored := race(41, job{dir: ignoring, args: []string{"gatepost-bans"}},
		job{name: "without them", dir: b.fiveStaged(700), args: []string{"gatepost-bans"}})
	within("700 files beside 200,000 ignored ones", ignored[0], ignored[1], 1.2)
}

// againstLintStaged has a race of its own, since lint-staged rewrites the index that the others read.
func (b *bench) againstLintStaged(what, dir string, rounds int) {
	b.need("node", "lint-staged")
	peer := job{name: "lint-staged", dir: dir, args: []string{"lint-staged", "--quiet", "--config", "-"}, stdin: lintStagedGrep}
	times := race(rounds, job{dir: dir, args: []string{"gatepost-bans"}}, peer)
	faster(what, times[0], times[1], 5)
}
