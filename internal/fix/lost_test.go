package fix

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/testenv/property"
)

// edited inserts, replaces and deletes some declarations. Each new one has a name of its own.
func edited(t *rapid.T, lines []string, prefix string) []string {
	lines = slices.Clone(lines)
	shapes := []string{"var %s = 1\n", "var  %s  = 1\n", "func %s() { a(); if b { c() } }\n", "\n\nvar %s = 1\n"}
	for i := range rapid.IntRange(1, 3).Draw(t, "edits") {
		at := rapid.IntRange(0, len(lines)).Draw(t, "at")
		end := min(at+rapid.IntRange(0, 1).Draw(t, "removed"), len(lines))
		var added []string
		if end == at || rapid.Bool().Draw(t, "adds") {
			added = append(added, fmt.Sprintf(rapid.SampledFrom(shapes).Draw(t, "shape"), fmt.Sprint(prefix, i)))
		}
		lines = slices.Replace(lines, at, end, added...)
	}
	return lines
}

func TestUnstagedEditsStayOnDiskAndUnstaged(t *testing.T) {
	r := testenv.NewRepo(t)
	var clean []string
	for i := range 8 {
		clean = append(clean, fmt.Sprintf("var old%d = 1\n", i))
	}
	bases := map[string][]string{"clean.go": clean, "debt.go": append(slices.Clone(clean), "var  debt = 1\n")}
	source := func(lines []string) string { return "package a\n\n" + strings.Join(lines, "") }
	r.Commit(files{".gatepost.yml": "hygiene: off\n", "clean.go": source(bases["clean.go"]), "debt.go": source(bases["debt.go"])})
	merges := 0
	property.Check(t, func(rt *rapid.T) {
		file := rapid.SampledFrom([]string{"clean.go", "debt.go"}).Draw(rt, "file")
		inIndex := edited(rt, bases[file], "staged")
		inFile := edited(rt, inIndex, "unstaged")
		r.Write(files{file: source(inIndex)})
		r.Git("add", file)
		r.Write(files{file: source(inFile)})
		result := fixStaged(t, r)

		index, disk := staged(r, file), onDisk(r, file)
		if !slices.Equal(wordsOf(index), wordsOf(source(inIndex))) || !slices.Equal(wordsOf(disk), wordsOf(source(inFile))) {
			rt.Fatalf("code was gained or lost; staged:\n%s\non disk:\n%s", index, disk)
		}
		for _, line := range inFile {
			if strings.Contains(line, "unstaged") && !strings.Contains(disk, strings.TrimLeft(line, "\n")) {
				rt.Fatalf("the unstaged %q is gone from:\n%s", line, disk)
			}
		}
		if strings.Contains(index, "var  staged") || strings.Contains(index, "var debt") {
			rt.Fatalf("the wrong lines are formatted:\n%s", index)
		}
		collides := slices.ContainsFunc(result.Left, func(l Left) bool { return l.Path == file })
		switch {
		case collides && disk != source(inFile):
			rt.Fatalf("it was to be left as it is:\n%s", disk)
		case !collides && disk != source(inFile):
			merges++
		}
	})
	if merges < 10 {
		t.Errorf("only %d cases had a fix to merge", merges)
	}
}

func TestWorkThatGoesOnMeanwhileIsLeftAlone(t *testing.T) {
	for meanwhile, want := range map[string][2]string{
		"echo saved >>a.txt":                  {"A\n1\n2\n", "a\n1\n2\nsaved\n"},
		"echo added >>a.txt && git add a.txt": {"a\n1\n2\nadded\n", "a\n1\n2\nadded\n"},
	} {
		r := testenv.NewRepo(t)
		formatter := fmt.Sprintf("(cd %s && %s); tr a A", proc.Quote(r.Dir), meanwhile)
		r.Stage(files{".gatepost.yml": fmt.Sprintf("format: [{run: %q, paths: [a.txt]}]\n", formatter), "a.txt": "a\n1\n2\n"})
		result := fixStaged(t, r)
		if got := [2]string{staged(r, "a.txt"), onDisk(r, "a.txt")}; got != want || len(result.Left) != 1 {
			t.Errorf("%s: %q, want %q; left %v", meanwhile, got, want, result.Left)
		}
	}
}

func TestTheFirstJournalFormatIsRead(t *testing.T) {
	stored, err := os.ReadFile("testdata/journal-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	r := testenv.NewRepo(t)
	r.Stage(files{"a.go": messy})
	r.Stage(files{"a.go": tidyGo})
	r.Write(files{"a.go": messy + more, ".git/gatepost-fix/journal.json": string(stored)})
	fixStaged(t, r)
	if got := onDisk(r, "a.go"); got != tidyGo+more {
		t.Errorf("on disk: %q", got)
	}
}

// killer stands before git, and kills its caller in place of the call whose number is in $KILL_AT.
const killer = `#!/bin/sh
echo >>"$CALLS"
if [ "$(wc -l <"$CALLS")" -ge "$KILL_AT" ]; then kill -9 $PPID; exit 1; fi
exec "$REAL_GIT" "$@"
`

// Every write has a call of git before it and after it, since each file here needs a merge.
func TestAKillAtAnyStepLosesNothingAndTheNextRunFinishes(t *testing.T) {
	realGit, err := proc.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "git"), []byte(killer), 0o777); err != nil {
		t.Fatal(err)
	}
	names := []string{"a.go", "b.go"}
	states := map[string]bool{}
	for step := 1; ; step++ {
		r := testenv.NewRepo(t)
		r.Stage(files{"a.go": messy, "b.go": messy})
		r.Write(files{"a.go": messy + more, "b.go": messy + more})
		result := r.Run("env", "PATH="+bin+":"+os.Getenv("PATH"), "REAL_GIT="+realGit, "CALLS="+filepath.Join(t.TempDir(), "calls"),
			"TMPDIR="+t.TempDir(), fmt.Sprint("KILL_AT=", step), testenv.Binary(t, "gatepost"), "fix")
		state := ""
		for _, name := range names {
			index, disk := staged(r, name), onDisk(r, name)
			if index != messy && index != tidyGo || disk != messy+more && disk != tidyGo+more {
				t.Fatalf("step %d: %s is torn: staged %q, on disk %q", step, name, index, disk)
			}
			state += index + disk
		}
		states[state] = true
		left := fixStaged(t, r).Left
		for _, name := range names {
			if staged(r, name) != tidyGo || onDisk(r, name) != tidyGo+more || len(left) > 0 {
				t.Fatalf("step %d: the next run left %s staged as %q and on disk as %q: %v", step, name, staged(r, name), onDisk(r, name), left)
			}
		}
		if status := r.Git("status", "--porcelain", "--ignored"); status != "AM a.go\nAM b.go" {
			t.Fatalf("step %d: status %q", step, status)
		}
		if result.Code >= 0 {
			break
		}
	}
	// Nothing written, then the index, one file and both.
	if len(states) != 4 {
		t.Errorf("the kills met %d states, want 4", len(states))
	}
}
