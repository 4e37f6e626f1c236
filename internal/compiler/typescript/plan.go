package typescript

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/runner"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Plan has a job for each project that the change touches or that depends on one that it touches.
// Those that need other projects' declarations share one job, which builds these in the mirror.
func Plan(ctx context.Context, v *runner.View) ([]runner.Job, error) {
	touched := v.Triggers(isInput)
	if len(touched) == 0 {
		return nil, nil
	}
	w, err := openWorkspace(ctx, v)
	if err != nil || len(w.projects) == 0 {
		return nil, err
	}
	affected, err := w.findAffected(touched)
	if err != nil || len(affected) == 0 {
		return nil, err
	}
	b := &build{workspace: w}
	if err := b.takeOn(affected); err != nil {
		return nil, err
	}
	var jobs []runner.Job
	if len(b.checked) > 0 {
		jobs = append(jobs, w.job("tsc --build", withReferences(b.checked), b.run))
		jobs[0].Writes = true
	}
	built := withReferences(b.checked)
	for _, p := range affected {
		if slices.Contains(built, p) {
			continue
		}
		c := w.compilerFor(p)
		jobs = append(jobs, w.job(p.label(), []*project{p}, func(ctx context.Context, site *runner.Site) (runner.Report, error) {
			return w.checkAlone(ctx, site, c, p)
		}))
	}
	for i := range jobs {
		jobs[i].Touched = touched
	}
	return jobs, nil
}

func (p *project) label() string {
	if path.Base(p.file) == "tsconfig.json" {
		return runner.Label("tsc", p.Dir)
	}
	return "tsc -p " + p.file
}

func (w *workspace) job(name string, projects []*project, run func(context.Context, *runner.Site) (runner.Report, error)) runner.Job {
	job := runner.Job{Name: name, Reads: isInput, Compiles: w.compiles, Run: run}
	var compilers []compiler
	for _, p := range projects {
		job.Dirs, compilers = append(job.Dirs, p.Dir), append(compilers, w.compilerFor(p))
	}
	job.Unlike = func(file string, _ []finding.Finding) bool {
		return slices.ContainsFunc(job.Dirs, func(dir string) bool { return runner.Under(path.Dir(file), dir) }) && Repins(w.ctx, w.View, file)
	}
	job.Identify = func(context.Context) ([]string, error) {
		parts, err := w.Installed()
		for i, c := range compilers {
			if c.err != nil {
				return nil, c.err
			}
			parts = append(parts, projects[i].file, w.ProgramVersion(c.args[len(c.args)-1]))
		}
		return parts, err
	}
	return job
}

// compiles reports whether a project includes a file, or a script imports it by its path.
func (w *workspace) compiles(file string) bool {
	if len(w.owners(file)) > 0 || w.scan() != nil {
		return true
	}
	leadsThere := func(t target) bool { return !t.isPackage && (stem(t.place) == stem(file) || t.place == path.Dir(file)) }
	return slices.ContainsFunc(w.scripts, func(script change.Entry) bool { return slices.ContainsFunc(w.imports[script.Path], leadsThere) })
}

// compiler is the command that checks a project, or why there is none.
type compiler struct {
	args []string
	err  error
}

// compilerFor finds the project's own compiler. Only a project that asks for none gets the one on PATH.
func (w *workspace) compilerFor(p *project) compiler {
	programs := []string{"tsc"}
	if slices.ContainsFunc(p.sources, func(e change.Entry) bool { return path.Ext(e.Path) == ".vue" }) {
		programs = []string{"vue-tsc", "tsc"}
	}
	for _, program := range append(programs, "tsgo") {
		for _, dir := range runner.Upward(p.Dir) {
			if found, err := proc.LookPath(w.OnDisk(path.Join(dir, "node_modules/.bin", program))); err == nil {
				return compiler{args: []string{found}}
			}
			if script := w.OnDisk(path.Join(dir, "node_modules/typescript/bin/tsc")); program == "tsc" && runner.FileVersion(script) != "" {
				return compiler{args: []string{"node", script}}
			}
		}
	}
	if slices.Contains(notInstalled(w.ctx, w.View, p.Dir), "typescript") {
		if runner.FileVersion(w.OnDisk(".pnp.cjs")) != "" {
			return compiler{err: errors.New("the project uses Yarn PnP: name the command under `typecheck:` in the config")}
		}
		return compiler{err: errNotInstalled([]string{"typescript"})}
	}
	found, err := proc.LookPath("tsc")
	if err != nil {
		err = fmt.Errorf("tsc is not installed: add typescript to the project of %s", p.file)
	}
	return compiler{[]string{found}, err}
}
