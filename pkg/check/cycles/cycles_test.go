package cycles_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/cycles"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func judge(t *testing.T, r *testenv.Repo, comparison change.Comparison, noCache bool) *verdict.Result {
	t.Helper()
	c, err := change.Open(t.Context(), change.Spec{Dir: r.Dir, Comparison: comparison})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	return check.Run(t.Context(), check.Pass{Change: c, Config: config.Default(), NoCache: noCache}, []check.Check{cycles.Check})
}

// modules writes a file for each node that imports the nodes in its list.
func modules(graph [][]int) map[string]string {
	files := map[string]string{}
	for n, targets := range graph {
		var text strings.Builder
		for _, target := range targets {
			fmt.Fprintf(&text, "import './m%d'\n", target)
		}
		files[fmt.Sprintf("m%d.ts", n)] = text.String()
	}
	return files
}

func reaches(graph [][]int, from, to int) bool {
	found := []int{from}
	for i := 0; i < len(found); i++ {
		for _, next := range graph[found[i]] {
			if !slices.Contains(found, next) {
				found = append(found, next)
			}
		}
	}
	return slices.Contains(found, to)
}

// Each new import is reported if it still closes a loop once those reported before it are gone.
func TestFindingsBreakEveryNewCycleOnce(t *testing.T) {
	const nodes = 9
	random := rand.New(rand.NewPCG(3, 4))
	r := testenv.NewRepo(t)
	base := make([][]int, nodes)
	r.Commit(modules(base))
	for round := range 25 {
		head := slices.Clone(base)
		for range 2 {
			head[random.IntN(nodes)] = random.Perm(nodes)[:random.IntN(3)]
		}
		var got, want []string
		left := slices.Clone(head)
		for n, targets := range head {
			for line, target := range targets {
				if !slices.Contains(base[n], target) && reaches(left, target, n) {
					left[n] = slices.DeleteFunc(slices.Clone(left[n]), func(to int) bool { return to == target })
					want = append(want, fmt.Sprintf("m%d.ts:%d", n, line+1))
				}
			}
		}
		r.Stage(modules(head))
		for _, f := range judge(t, r, change.Staged, round%2 == 0).Findings {
			got = append(got, fmt.Sprintf("%s:%d", f.File, f.Line))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("from %v to %v: got %v, want %v", base, head, got, want)
		}
		r.Commit(nil)
		base = head
	}
}

func TestAnAllowedImportHidesNoOtherLoop(t *testing.T) {
	r := testenv.NewRepo(t)
	files := modules([][]int{{1}, {0}})
	files["m0.ts"] = "import './m1' // gatepost:allow import-cycle -- both are loaded lazily\n"
	r.Stage(files)
	if result := judge(t, r, change.Staged, true); result.Verdict != verdict.Pass {
		t.Errorf("with the only loop allowed: %+v", result.Findings)
	}
	files["m0.ts"] += "\nimport './m2'\n"
	files["m2.ts"] = "import './m1'\n"
	r.Stage(files)
	findings := judge(t, r, change.Staged, true).Findings
	if len(findings) != 1 || findings[0].Title != "import cycle: m0.ts → m2.ts → m1.ts → m0.ts" {
		t.Errorf("with a second loop: %+v", findings)
	}
}

func TestTheOrderOfFilesDoesNotMatter(t *testing.T) {
	files := modules([][]int{{1, 2}, {3}, {3}, {0, 4}, {2, 9}})
	random := rand.New(rand.NewPCG(7, 8))
	var first []finding.Finding
	for range 3 {
		r := testenv.NewRepo(t)
		for _, n := range random.Perm(len(files)) {
			name := fmt.Sprintf("m%d.ts", n)
			r.Stage(map[string]string{name: files[name]})
		}
		findings := judge(t, r, change.Staged, true).Findings
		if first == nil {
			first = findings
		}
		if len(findings) != 4 || !reflect.DeepEqual(findings, first) {
			t.Fatalf("got %+v\nwant three loops and one advisory, as in %+v", findings, first)
		}
	}
}

// loseBlob deletes the object of a committed file, so that any attempt to read it fails.
func loseBlob(t *testing.T, r *testenv.Repo, file string) {
	t.Helper()
	id := r.Git("rev-parse", "HEAD:"+file)
	if err := os.Remove(filepath.Join(r.Dir, ".git", "objects", id[:2], id[2:])); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyWhatANewEdgeReachesIsRead(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit(modules([][]int{{2}, {0, 1}, {3}, {}}))
	r.Stage(map[string]string{"m3.ts": "import './m0'\n"})
	loseBlob(t, r, "m1.ts")
	if result := judge(t, r, change.Staged, true); result.Verdict != verdict.Fail || result.Checks[0].Status != verdict.OK {
		t.Errorf("with a lost blob out of reach: %+v", result)
	}
	r.Write(map[string]string{"m3.ts": "import './m1'\n"})
	r.Git("add", "m3.ts")
	if result := judge(t, r, change.Staged, true); result.Verdict != verdict.Incomplete {
		t.Errorf("with a lost blob in reach: %+v", result)
	}
}

func TestWorktreesShareTheCache(t *testing.T) {
	r := testenv.NewRepo(t, "--object-format=sha256")
	r.Commit(modules([][]int{{1}, {2}, {}}))
	first, second := r.At(filepath.Join(t.TempDir(), "a")), r.At(filepath.Join(t.TempDir(), "b"))
	r.Git("worktree", "add", "--quiet", "--detach", first.Dir)
	r.Git("worktree", "add", "--quiet", "--detach", second.Dir)
	judge(t, first, change.All, false)
	r.Git("worktree", "remove", first.Dir)
	second.Stage(map[string]string{"m2.ts": "import './m0'\n"})
	loseBlob(t, r, "m1.ts")
	if got := judge(t, second, change.Staged, false).Verdict; got != verdict.Fail {
		t.Errorf("from the cache: %s", got)
	}
	if got := judge(t, second, change.Staged, true).Verdict; got != verdict.Incomplete {
		t.Errorf("past the cache: %s", got)
	}
}

func TestALongLoopIsAbridged(t *testing.T) {
	const length = 700 // more than the cache keeps apart, and than a walk parses step by step
	chain := make([][]int, length)
	for n := range length - 1 {
		chain[n] = []int{n + 1}
	}
	r := testenv.NewRepo(t)
	r.Commit(modules(chain))
	r.Stage(map[string]string{"m699.ts": "import './m0'\n"})
	const title = "import cycle: m699.ts → m0.ts → m1.ts → m2.ts → m3.ts → … 690 more … → m694.ts → m695.ts → m696.ts → m697.ts → m698.ts → m699.ts"
	for _, cache := range []string{"cold", "warm"} {
		findings := judge(t, r, change.Staged, false).Findings
		if len(findings) != 1 || findings[0].Title != title || len(findings[0].Body)+len(findings[0].Diagram) > 4000 {
			t.Fatalf("%s: %+v", cache, findings)
		}
		if cache == "cold" {
			loseBlob(t, r, "m300.ts")
		}
	}
}

func TestADenseTangleIsSummedUp(t *testing.T) {
	everyNode := rand.New(rand.NewPCG(5, 6)).Perm(30)
	r := testenv.NewRepo(t)
	r.Stage(modules(slices.Repeat([][]int{everyNode}, len(everyNode))))
	findings := judge(t, r, change.Staged, true).Findings
	if len(findings) != 26 || findings[0].Title != "import cycle: 875 more new imports in the same tangle" {
		t.Errorf("got %d findings, the first %+v", len(findings), findings[0])
	}
	if all := judge(t, r, change.All, true).Findings; len(all) != 1 || !strings.Contains(all[0].Body, "30 files and 900 imports") {
		t.Errorf("with --all: %+v", all)
	}
}

func TestAFileOverTheLimitIsIncomplete(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Stage(map[string]string{"big.js": strings.Repeat(" ", change.MaxFileSize+1)})
	if result := judge(t, r, change.Staged, true); result.Verdict != verdict.Incomplete || !strings.Contains(result.Checks[0].Reason, "big.js: over the limit") {
		t.Errorf("%+v", result)
	}
}
