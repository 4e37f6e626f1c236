// Package command makes jobs of the command lines under `typecheck:` and `tools:` in the config.
//
// Nothing is known of what such a command does. So it always runs in the mirror, is watched for
// rewriting the change or breaking down half way, and is cached only if all its inputs can be named.
package command

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/diagnostic"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/python"
	"github.com/gatepost/gatepost/pkg/config"
)

// Plan has a job for each entry that the change concerns.
func Plan(tools ...config.Tool) toolrun.Planner {
	entries := make([]*entry, len(tools))
	for i, tool := range tools {
		tool.Dir = path.Clean(filepath.ToSlash(tool.Dir))
		entries[i] = &entry{Tool: tool}
	}
	return func(ctx context.Context, v *toolrun.View) ([]toolrun.Job, error) {
		var jobs []toolrun.Job
		var errs []error
		for _, e := range entries {
			var err error
			e.read, err = readerFor(e.format())
			if err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", e.Name, err))
				continue
			}
			touched := e.concerned(v)
			if len(touched) == 0 || e.isNew(ctx, v) {
				continue
			}
			job := e.job(v, touched)
			if !e.takesFiles() {
				jobs = append(jobs, job)
			} else if names := e.files(ctx, v); len(names) > 0 {
				jobs = append(jobs, e.withFiles(job, names))
			}
		}
		return jobs, errors.Join(errs...)
	}
}

// entry is a configured command, with a clean Dir.
type entry struct {
	config.Tool
	read reader
	// tool identifies what is installed. It is worked out at the head, and serves the base too.
	tool []string
	// headSaidNo is set once the command has failed at the head without a finding.
	headSaidNo bool
}

// concerned lists the changed files that call for a run. An edit of the config is one.
func (e *entry) concerned(v *toolrun.View) []string {
	return slices.DeleteFunc(slices.Clone(v.Touched), func(file string) bool {
		matches := glob.Any(e.Paths, file) || len(e.Paths) == 0 && toolrun.Under(e.Dir, file)
		return file != v.Config.Path && (!matches || v.Config.Excludes(file))
	})
}

// isNew reports whether this is the base, and the entry's folder came with the change.
func (e *entry) isNew(ctx context.Context, v *toolrun.View) bool {
	if v.IsHead() {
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

func (e *entry) job(v *toolrun.View, touched []string) toolrun.Job {
	job := toolrun.Job{
		Name: e.Name, Dirs: []string{e.Dir}, Timeout: e.Timeout, Run: e.run,
		Untrusted: true, Writes: e.asksForFixes(), UsesGit: e.mayUseGit(), Caches: e.caches(),
		Compiles: func(file string) bool { return toolrun.Under(e.Dir, file) || glob.Any(e.Paths, file) },
		CacheKey: func(ctx context.Context) ([]string, error) { return e.cacheKey(ctx, v) },
		Packages: toolrun.PackagesOf(e.programs()...),
	}
	if v.IsHead() {
		job.Observe = e.noteAnswer
	}
	reachesAll := func(file string) bool { return file == v.Config.Path || reachesEveryPackage(file) }
	if !slices.ContainsFunc(touched, reachesAll) {
		job.Touched = touched
	}
	return job
}

// words splits the command line roughly, which is enough to see what it mentions.
func (e *entry) words() []string {
	return strings.FieldsFunc(e.Run, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"`", r) })
}

func (e *entry) run(ctx context.Context, checkout *toolrun.Checkout) (toolrun.Report, error) {
	return e.runWith(ctx, checkout, nil)
}

// runWith runs the command with some names for {files}.
func (e *entry) runWith(ctx context.Context, checkout *toolrun.Checkout, names []string) (toolrun.Report, error) {
	if e.format() == "mypy" || slices.Contains(e.words(), "mypy") {
		python.AwaitNextSecond(ctx, checkout)
	}
	out, err := checkout.Shell(ctx, e.Dir, uncapped(asArguments.Replace(e.Run)), names...)
	if err != nil {
		return toolrun.Report{}, err
	}
	if err := RefuseRewrites(ctx, checkout, "make the command only check, without --fix or the like"); err != nil {
		return toolrun.Report{}, err
	}
	report, err := e.read(ctx, checkout, e.Dir, out)
	switch {
	case e.saysNo(checkout, out, len(report.Findings) > 0):
		return no(out), nil
	case err != nil || out.Code == 0:
	case len(report.Findings) == 0:
		err = out.Unreadable()
	case diagnostic.HasCrash(out.Both()):
		err = brokeDown(out)
	default:
		worse := out.Failure(fmt.Sprintf("exited with code %d, higher than at the base, and no new finding explains that", out.Code))
		report.Exit = toolrun.Exit{Code: out.Code, Failure: worse.Error()}
	}
	return report, err
}
