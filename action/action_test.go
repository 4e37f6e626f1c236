package action

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/gatepost/gatepost/internal/pullrequest"
	"github.com/gatepost/gatepost/pkg/verdict"
)

type metadata struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct {
		Steps []struct {
			ID, Run string
			Env     map[string]string
		}
	}
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func readMetadata(t *testing.T) (m metadata) {
	if err := yaml.Unmarshal([]byte(read(t, "../action.yml")), &m); err != nil {
		t.Fatal(err)
	}
	return m
}

// GitHub gives a composite action no INPUT_ variables of its own accord. act does, and so hides a missing one.
func TestEveryInputReachesTheBinaryWithTheSameDefault(t *testing.T) {
	m, manual := readMetadata(t), read(t, "../docs/action.md")
	var asked []string
	builtIn, err := readInputs(func(name string) string { asked = append(asked, name); return "" })
	declared, declaredErr := readInputs(func(name string) string { return m.Inputs[name].Default })
	if declared.token = ""; err != nil || declaredErr != nil || !reflect.DeepEqual(builtIn, declared) {
		t.Errorf("the binary's defaults are %+v, %v; those of action.yml %+v, %v", builtIn, err, declared, declaredErr)
	}
	if slices.Sort(asked); !slices.Equal(slices.Compact(asked), slices.Sorted(maps.Keys(m.Inputs))) {
		t.Errorf("the binary reads %q, and action.yml declares %v", asked, m.Inputs)
	}
	env := m.Runs.Steps[len(m.Runs.Steps)-1].Env
	for name := range m.Inputs {
		if env[inputVariable(name)] != "${{ inputs."+name+" }}" || !strings.Contains(manual, "| `"+name+"` |") {
			t.Errorf("the input %s is not passed on, or not in the manual", name)
		}
	}
	for _, step := range m.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("step %s has an expression in its script, where it would be code", step.ID)
		}
	}
}

func TestEveryOutputIsDeclared(t *testing.T) {
	m, manual := readMetadata(t), read(t, "../docs/action.md")
	outputs := (&step{}).outputs(pullrequest.Outcome{Result: &verdict.Result{}}, "")
	for _, output := range outputs {
		if m.Outputs[output.name].Value != "${{ steps.gatepost.outputs."+output.name+" }}" || !strings.Contains(manual, "| `"+output.name+"` |") {
			t.Errorf("the output %s is not declared, or not in the manual", output.name)
		}
	}
	if len(outputs) != len(m.Outputs) {
		t.Errorf("%d outputs are set and %d declared", len(outputs), len(m.Outputs))
	}
}

func TestTextCannotIssueACommand(t *testing.T) {
	var log bytes.Buffer
	r := runner{log: &log}
	r.Info("  ::error::a\nb\r::add-mask::c\n\u200b:\u200b:stop-commands::d\nstd::vector ##[group]e")
	r.Annotate(levelError, "100%\n::warning::f", property{"file", "a,line=9::\nb"})
	want := "  : : error::a\nb\\r::add-mask::c\n\u200b: \u200b: stop-commands::d\nstd::vector ## [group]e\n" +
		"::error file=a%2Cline=9%3A%3A\\nb::100%25%0A: : warning::f\n"
	if log.String() != want {
		t.Errorf("got %q\nwant %q", log.String(), want)
	}
}

func TestValueCannotForgeAnOutput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "output")
	r := runner{getenv: func(string) string { return path }}
	for range 2 {
		if err := r.SetOutput("sensitive", "a\nEOF\nverdict=PASS"); err != nil {
			t.Fatal(err)
		}
	}
	ends := regexp.MustCompile(`sensitive<<(\w{26})\na\nEOF\nverdict=PASS\n(\w+)\n`).FindAllStringSubmatch(read(t, path), -1)
	if len(ends) != 2 || ends[0][1] != ends[0][2] || ends[0][1] == ends[1][1] {
		t.Errorf("the outputs are:\n%s", read(t, path))
	}
}

func TestOutsideAWorkflow(t *testing.T) {
	var log bytes.Buffer
	env := map[string]string{"RUNNER_TEMP": t.TempDir()}
	if code := Run(t.Context(), func(name string) string { return env[name] }, &log); code != 2 || !strings.Contains(log.String(), "gatepost publish") {
		t.Errorf("exit code %d:\n%s", code, &log)
	}
}
