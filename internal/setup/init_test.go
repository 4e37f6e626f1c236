package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/config"
)

func TestTheWorkflowIsTheOneInTheDocs(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "action.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(page), "# "+workflowPath+"\n")
	documented, _, _ := strings.Cut(rest, "```")
	if got := new(layout).workflow(); got != documented {
		t.Errorf("init writes\n%s\nand docs/action.md shows\n%s", got, documented)
	}
}

// projects maps a line that its workflow must hold to each kind of project.
var projects = map[string]*layout{
	"actions/checkout":                    {},
	`go-version-file: "api v2/go.mod"`:    {files: []string{"api v2/go.mod"}, vendored: []string{"api v2/vendor"}},
	`go-version-file: "$ {{ x }}/go.mod"`: {files: []string{"${{ x }}/go.mod"}, vendored: []string{"${{ x }}/vendor"}},
	"run: npm ci":                         {files: []string{"package.json", "package-lock.json", "a/tsconfig.json"}},
	"run: npm install":                    {files: []string{"a/package.json", "a/tsconfig.json"}},
	"yarn install":                        {files: []string{"yarn.lock", "tsconfig.json"}},
	"mypy or pyright":                     {files: []string{"pyproject.toml"}},
	"runs-on":                             {files: []string{"Cargo.toml"}},
}

func TestEveryProjectGetsAValidWorkflow(t *testing.T) {
	testenv.Need(t, "actionlint")
	r := testenv.NewRepo(t)
	for want, p := range projects {
		r.Write(map[string]string{workflowPath: p.workflow()})
		if result := r.Run("actionlint"); result.Code != 0 || !strings.Contains(p.workflow(), want) {
			t.Errorf("want %q in\n%s\n%s", want, p.workflow(), result.Stdout)
		}
	}
}

func TestEveryProjectGetsAConfigWhoseExamplesWork(t *testing.T) {
	uncomment := strings.NewReplacer("\n# bans:", "\nbans:", "\n#   ", "\n  ", "\n# exclude:", "\nexclude:", "\n# format:", "\nformat:")
	for _, p := range projects {
		cfg, err := config.Parse(config.FileName, []byte(uncomment.Replace(p.config())))
		if err != nil || len(cfg.Bans) != 1 || cfg.Format == nil {
			t.Fatalf("%v in\n%s", err, p.config())
		}
		for _, dir := range p.vendored {
			if !cfg.Excludes(dir + "/a") {
				t.Errorf("%q does not exclude %s", cfg.Exclude, dir)
			}
		}
	}
}
