package cycles_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/importgraph/jsparse/esbuild"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// parsedView is the graph of the files on disk with every one of them parsed.
func parsedView(t *testing.T, r *testenv.Repo) *importgraph.View {
	t.Helper()
	c, err := change.Open(t.Context(), change.Spec{Dir: r.Dir, Comparison: change.Worktree})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	store := importgraph.OpenStore(c, true)
	store.Parser = esbuild.Parse
	project, err := importgraph.Open(t.Context(), c.Head, store, config.Default())
	if err != nil {
		t.Fatal(err)
	}
	view, err := project.View(t.Context(), importgraph.Scope{Path: "."})
	if err != nil {
		t.Fatal(err)
	}
	return view
}

func TestSketchesGiveTheFindingsOfAFullParse(t *testing.T) {
	const nodes = 24
	forms := []string{
		"import 'M'", "import { v as vN } from 'M'; vN()", "import { T as TN } from 'M'", "export { T as UN } from 'M'",
		"export { v as wN } from 'M'", "require('M')", "f(() => require('M'))", "f(`\nimport 'M'`)", "import type {} from 'M'",
	}
	random := rand.New(rand.NewPCG(9, 10))
	r := testenv.NewRepo(t)
	for round := range 10 {
		files := map[string]string{}
		for n := range nodes {
			text := ""
			for i := range 3 {
				names := strings.NewReplacer("M", fmt.Sprint("./m", random.IntN(nodes+2)), "N", fmt.Sprint(i))
				text += names.Replace(forms[random.IntN(len(forms))]) + "\n"
			}
			files[fmt.Sprintf("m%d.ts", n)] = text + "export const v = f\nexport type T = 1\n"
		}
		r.Stage(files)
		view := parsedView(t, r)
		var got, want []string
		for _, tangle := range view.Tangles {
			want = append(want, "import-cycle "+tangle[0])
		}
		for _, u := range view.Unresolved {
			want = append(want, "unresolved-import "+u.File)
		}
		for _, f := range judge(t, r, change.All, round%2 == 0).Findings {
			got = append(got, f.Rule+" "+f.File)
		}
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(slices.Compact(got), slices.Compact(want)) {
			t.Fatalf("round %d: got %v, want %v", round, got, want)
		}
	}
}

func TestASettingCanCloseALoopBetweenSketchedFiles(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{"a.ts": "import { B } from './b'\n", "b.ts": "import { a } from './a'\na()\n"})
	r.Stage(map[string]string{"tsconfig.json": "{}"})
	if result := judge(t, r, change.Staged, true); result.Verdict != verdict.Pass {
		t.Errorf("with the unused import erased: %+v", result.Findings)
	}
	r.Stage(map[string]string{"tsconfig.json": `{"compilerOptions": {"verbatimModuleSyntax": true}}`})
	if findings := judge(t, r, change.Staged, true).Findings; len(findings) != 1 || findings[0].File != "a.ts" {
		t.Errorf("with it kept: %+v", findings)
	}
}

func TestManyFilesAreJudgedAsStagedAndNotAsOnDisk(t *testing.T) {
	const length = 50
	ring := make([][]int, length)
	for n := range ring {
		ring[n] = []int{(n + 1) % length}
	}
	r := testenv.NewRepo(t)
	r.Stage(modules(ring))
	r.Write(map[string]string{"m7.ts": "import './n8'\n"})
	if findings := judge(t, r, change.Staged, true).Findings; len(findings) != 1 || findings[0].Rule != "import-cycle" {
		t.Errorf("%+v", findings)
	}
}
