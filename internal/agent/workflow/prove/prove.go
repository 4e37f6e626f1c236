// Package prove shows that a fix's test fails without the fix.
//
// It runs the tests three times in the mirror. On the base with only the change's test files they
// must fail. On the base alone they must pass, or that failure says nothing about the new tests. On
// the head they must pass.
package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
)

// Result is what the runs showed.
type Result struct {
	Proven bool `json:"proven"`
	// OnlyByNotCompiling says that without the fix the test did not get as far as running.
	OnlyByNotCompiling bool `json:"only_by_not_compiling"`
	// Message says what happened, and may end in a run's output.
	Message  string   `json:"message"`
	Tests    []string `json:"tests"`
	Commands []string `json:"commands"`
}

// Run proves the change of a pass. The command is the given one, or the config's, or detected. An
// error means that nothing can be said, as when the base fails already.
func Run(ctx context.Context, pass *check.Pass, command string) (Result, error) {
	result := Result{Tests: []string{}, Commands: []string{}}
	tests, err := testsOf(ctx, pass.Change, pass.Change.Files)
	if err != nil {
		return result, err
	}
	if len(tests.files) == 0 {
		result.Message = "not proven: the change adds or alters no test. Write one that fails without the fix."
		return result, nil
	}
	if pass.Change.Base.Commit == "" {
		return result, errors.New("there is no base on which the test could fail: compare with a commit")
	}
	head, done := toolrun.Open(ctx, pass)
	defer done()
	p := proof{head: head, tests: tests}
	p.suites, err = suitesFor(ctx, head, tests.files, cmp.Or(command, pass.Config.Workflow.Test))
	if err != nil {
		return result, err
	}
	result.Tests = tests.files
	for _, s := range p.suites {
		result.Commands = append(result.Commands, s.line())
	}
	return p.run(ctx, result)
}

// proof is one call of Run.
type proof struct {
	head   *toolrun.View
	tests  tests
	suites []suite
}

func (p proof) run(ctx context.Context, result Result) (Result, error) {
	unfixed, err := p.runWithoutFix(ctx)
	if err != nil {
		return result, fmt.Errorf("run the tests without the fix: %w", err)
	}
	if unfixed.Code == 0 {
		result.Message = "not proven: the test never failed. It passes without the fix too: " + text.List(p.tests.files, listed)
		return result, nil
	}
	if foundNoTests(unfixed) {
		return result, unfixed.Failure("the command finds no test to run: give another with --run")
	}
	if err := p.checkBase(ctx); err != nil {
		return result, err
	}
	fixed, err := p.runOn(ctx, p.head, p.suites, tests{})
	if err != nil {
		return result, fmt.Errorf("run the tests with the fix: %w", err)
	}
	if fixed.Code != 0 {
		result.Message = fixed.Failure("not proven: the tests fail with the fix too").Error()
		return result, nil
	}
	result.Proven = true
	result.OnlyByNotCompiling = failedOnlyToCompile(unfixed)
	message := "proven: the test fails without the fix, and passes with it"
	if result.OnlyByNotCompiling {
		message += "\nIt failed only by not compiling, so it may not show the fault itself."
	}
	result.Message = unfixed.Failure(message + "\nWithout the fix:").Error()
	return result, nil
}

func (p proof) runWithoutFix(ctx context.Context) (toolrun.Output, error) {
	return p.runOn(ctx, p.head.Base(), p.suites, p.tests)
}

// checkBase returns an error if the tests that the base has already fail there.
func (p proof) checkBase(ctx context.Context) error {
	var old []suite
	for _, s := range p.suites {
		atBase, exists := s.atBase(ctx, p.head, p.tests.added)
		if exists {
			old = append(old, atBase)
		}
	}
	for _, s := range old {
		out, err := p.runOn(ctx, p.head.Base(), []suite{s}, tests{})
		if err != nil {
			return fmt.Errorf("run the tests on the base: %w", err)
		}
		if out.Code != 0 && !foundNoTests(out) {
			return out.Failure("the base already fails without the new test, so its failure proves nothing: " +
				"mend the base, or run fewer tests with --run")
		}
	}
	return nil
}

// runOn runs suites on one side with tests laid over it, and returns the first output that is a
// failure, or else the last.
func (p proof) runOn(ctx context.Context, side *toolrun.View, suites []suite, laid tests) (out toolrun.Output, err error) {
	step := toolrun.Step{Name: "tests", Writes: true, Overlay: laid.overlay, Timeout: side.Config.Workflow.Timeout}
	err = side.InMirror(ctx, step, func(ctx context.Context, c *toolrun.Checkout) error {
		for file, content := range laid.spliced {
			if err := c.PrepareOutput(file, true); err != nil {
				return err
			}
			if err := os.WriteFile(c.Path(file), []byte(content), 0o666); err != nil {
				return err
			}
		}
		for _, s := range suites {
			out, err = c.Shell(ctx, s.dir, p.pythonPath(ctx, c)+s.line())
			if err != nil || out.Code != 0 {
				return err
			}
		}
		return nil
	})
	return out, err
}

// pythonPath starts a command line so that Python imports the checkout's code. An editable install
// would lead it to the working tree, which has the fix.
func (p proof) pythonPath(ctx context.Context, c *toolrun.Checkout) string {
	var folders []string
	for _, file := range p.tests.files {
		if ecosystemOf(ctx, p.head, file) == project.PyPI {
			dir := projectOf(ctx, p.head, file, project.PyPI)
			folders = append(folders, c.Path(path.Join(dir, "src")), c.Path(dir))
		}
	}
	if len(folders) == 0 {
		return ""
	}
	separator := string(os.PathListSeparator)
	search := proc.Quote(strings.Join(unique(folders), separator))
	return "export PYTHONPATH=" + search + `"${PYTHONPATH:+` + separator + `$PYTHONPATH}"` + "\n"
}

// listed is the most files that a message names.
const listed = 5

func unique(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

// HasTest reports whether some files of a change add or alter a test.
func HasTest(ctx context.Context, c *change.Change, files []change.File) (bool, error) {
	tests, err := testsOf(ctx, c, files)
	return len(tests.files) > 0, err
}
