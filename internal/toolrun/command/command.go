// Package command makes jobs of the command lines under `typecheck:` and `tools:` in the config.
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/python"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Plan has a job for each entry that the change concerns.
func Plan(entries ...config.Tool) toolrun.Planner {
	return func(ctx context.Context, v *toolrun.View) ([]toolrun.Job, error) {
		var jobs []toolrun.Job
		var errs []error
		for _, tool := range entries {
			e := entry{Tool: tool}
			e.Dir = path.Clean(filepath.ToSlash(e.Dir))
			var err error
			if e.read, err = readerFor(e.format()); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", e.Name, err))
			} else if touched := e.concerned(v); len(touched) > 0 && !e.isNew(ctx, v) {
				jobs = append(jobs, e.job(ctx, v, touched))
			}
		}
		return jobs, errors.Join(errs...)
	}
}

// entry is a configured command, with a clean Dir.
type entry struct {
	config.Tool
	read reader
}

// concerned lists the changed files that call for a run. An edit of the config is one.
func (e entry) concerned(v *toolrun.View) []string {
	return slices.DeleteFunc(slices.Clone(v.Touched), func(file string) bool {
		matches := glob.Any(e.Paths, file) || len(e.Paths) == 0 && toolrun.Under(e.Dir, file)
		return file != v.Config.Path && (!matches || v.Config.Excludes(file))
	})
}

// isNew reports whether this is the base, and the entry's folder came with the change.
func (e entry) isNew(ctx context.Context, v *toolrun.View) bool {
	if v.Snapshot == v.Change.Head {
		return false
	}
	files, err := v.Files(ctx)
	for _, file := range files {
		if toolrun.Under(e.Dir, file.Path) || toolrun.Under(file.Path, e.Dir) {
			return false
		}
	}
	return err == nil
}

func (e entry) job(ctx context.Context, v *toolrun.View, touched []string) toolrun.Job {
	job := toolrun.Job{
		Name: e.Name, Dirs: []string{e.Dir}, Timeout: e.Timeout, Run: e.run, Writes: e.fixes(ctx, v),
		Compiles: func(file string) bool { return toolrun.Under(e.Dir, file) || glob.Any(e.Paths, file) },
		CacheKey: func(context.Context) ([]string, error) { return e.identify(v) },
		InvalidatesBase: func(file string, found []finding.Finding) bool {
			return (toolrun.Under(path.Dir(file), e.Dir) || toolrun.Under(e.Dir, file)) && repins(ctx, v, file, found)
		},
	}
	if !slices.ContainsFunc(touched, func(file string) bool { return file == v.Config.Path || isManifest(file) }) {
		job.Touched = touched
	}
	return job
}

func (e entry) words() []string { return wordsOf(e.Run) }

func wordsOf(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"`", r) })
}

// identify takes in every program that the command line names, and every variable.
func (e entry) identify(v *toolrun.View) ([]string, error) {
	parts, err := v.Installed()
	parts = append(parts, e.Dir, e.Run, os.ExpandEnv(e.Run), e.Format)
	for _, word := range e.words() {
		program := word
		if !strings.Contains(word, "/") {
			program, _ = proc.LookInProject(v.Change.Root, e.Dir, word)
		} else if !filepath.IsAbs(word) {
			// One that is tracked is part of the snapshot, and one that is ignored of the extras.
			continue
		}
		if _, err := proc.LookPath(program); err == nil {
			parts = append(parts, v.ProgramVersion(program))
		}
	}
	return parts, err
}

// The codes with which a shell says that it could not start a program, or that a signal ended it.
const (
	notExecutable = 126
	notFound      = 127
	firstSignal   = 129
	lastSignal    = 159
)

func (e entry) run(ctx context.Context, checkout *toolrun.Checkout) (toolrun.Report, error) {
	state, err := checkout.CacheDir()
	if err != nil {
		return toolrun.Report{}, err
	}
	var search []string
	for _, dir := range proc.ProjectBins(checkout.Change.Root, e.Dir) {
		search = append(search, checkout.Reroot(dir))
	}
	// golangci-lint's cache answers with the paths of whichever tree it saw first, so each checkout has its own.
	env := []string{
		"PATH=" + strings.Join(append(search, os.Getenv("PATH")), string(os.PathListSeparator)),
		"GOLANGCI_LINT_CACHE=" + filepath.Join(state, "golangci-lint"), "CARGO_TARGET_DIR=" + filepath.Join(state, "cargo"),
		"MYPY_CACHE_DIR=" + filepath.Join(state, "mypy"), "RUFF_CACHE_DIR=" + filepath.Join(state, "ruff"),
	}
	if e.format() == "mypy" || slices.Contains(e.words(), "mypy") {
		python.AwaitNextSecond(ctx, checkout)
	}
	unaltered := watch(checkout)
	out, err := checkout.Run(ctx, e.Dir, env, proc.Shell(e.Run)...)
	if err == nil {
		err = unaltered(ctx)
	}
	switch {
	case err != nil:
		return toolrun.Report{}, err
	case out.Code == notExecutable || out.Code == notFound:
		return toolrun.Report{}, out.Failure("the command is not installed, or cannot be run")
	case out.Code >= firstSignal && out.Code <= lastSignal:
		return toolrun.Report{}, out.Failure(fmt.Sprintf("was ended by signal %d", out.Code-128))
	}
	report, err := e.read(ctx, checkout, e.Dir, out)
	switch {
	case err != nil || out.Code == 0:
	case len(report.Findings) == 0:
		err = out.Unreadable()
	case crash().Match(out.Both()):
		err = out.Failure(fmt.Sprintf("broke down with exit code %d, so its findings may not be all", out.Code))
	default:
		worse := out.Failure(fmt.Sprintf("exited with code %d, higher than at the base, and no new finding explains that", out.Code))
		report.Exit = toolrun.Exit{Code: out.Code, Failure: worse.Error()}
	}
	return report, err
}
