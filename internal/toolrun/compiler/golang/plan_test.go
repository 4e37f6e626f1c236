package golang

import (
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/compilertest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestPlan(t *testing.T) {
	compilertest.WantJobs(t, compilertest.WithoutImports(Plan), map[string]string{
		"lib/go.mod":          "module lib\n",
		"lib/a.go":            "package lib\n//go:embed page.html\n",
		"lib/page.html":       "",
		"lib/nested/go.mod":   "module nested\n",
		"lib/nested/a.go":     "package nested\n",
		"lib/testdata/go.mod": "module fixture\n",
		"app/go.mod":          "module app\nreplace lib => ../lib\n",
		"app/notes.md":        "",
		"w/go.work":           "use ./a\nuse ./b\n",
		"w/a/go.mod":          "module a\n",
		"w/b/go.mod":          "module b\n",
	}, map[string]string{
		"lib/a.go":        "go in app, go in lib",
		"-lib/page.html":  "go in app, go in lib",
		"lib/nested/a.go": "go in lib/nested",
		"lib/new/go.mod":  "go in app, go in lib, go in lib/new",
		"app/go.sum":      "go in app",
		"w/a/a.go":        "go in w/a, go in w/b",
		"-app/notes.md":   "",
		"app/A.GO":        "",
	})
}
