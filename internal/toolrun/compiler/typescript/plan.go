package typescript

import (
	"context"
	"path"
	"slices"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Plan has a job for each project that the change touches or that depends on one that it touches.
// Those that need other projects' declarations share one job, which builds these in the mirror.
func Plan(ctx context.Context, v *toolrun.View, scans *importgraph.Store) ([]toolrun.Job, error) {
	touched := v.Triggers(isInput)
	if len(touched) == 0 {
		return nil, nil
	}
	w, err := openWorkspace(ctx, v, scans)
	if err != nil || len(w.projects) == 0 {
		return nil, err
	}
	affected, err := w.findAffected(touched)
	if err != nil || len(affected) == 0 {
		return nil, err
	}
	b := &build{workspace: w}
	if err := b.choose(affected); err != nil {
		return nil, err
	}
	var jobs []toolrun.Job
	built := withReferences(b.checked)
	if len(built) > 0 {
		job := w.job("tsc --build", built, b.run)
		job.Writes = true
		jobs = append(jobs, job)
	}
	for _, p := range affected {
		if slices.Contains(built, p) {
			continue
		}
		jobs = append(jobs, w.job(p.label(), []*tsProject{p}, func(ctx context.Context, checkout *toolrun.Checkout) (toolrun.Report, error) {
			return w.checkAlone(ctx, checkout, w.compilers[p], p)
		}))
	}
	for i := range jobs {
		jobs[i].Touched = touched
	}
	return jobs, nil
}

func (p *tsProject) label() string {
	if path.Base(p.file) == project.TSConfig {
		return toolrun.Label("tsc", p.Dir)
	}
	return "tsc -p " + p.file
}

func (w *workspace) job(name string, projects []*tsProject, run func(context.Context, *toolrun.Checkout) (toolrun.Report, error)) toolrun.Job {
	job := toolrun.Job{Name: name, Reads: isInput, Compiles: w.compiles}
	var unread []string
	for _, p := range projects {
		w.compilers[p] = w.compilerFor(p)
		job.Dirs = append(job.Dirs, p.Dir)
		unread = append(unread, w.compilers[p].unread...)
	}
	job.Run = func(ctx context.Context, checkout *toolrun.Checkout) (toolrun.Report, error) {
		report, err := run(ctx, checkout)
		report.Skipped = unread
		report.SkippedWhy = "without vue-tsc"
		return report, err
	}
	job.InvalidatesBase = func(file string, _ []finding.Finding) bool {
		isGoverned := func(dir string) bool { return toolrun.Under(path.Dir(file), dir) }
		return slices.ContainsFunc(job.Dirs, isGoverned) && Repins(w.ctx, w.View, file)
	}
	job.CacheKey = func(context.Context) ([]string, error) {
		parts, err := w.Installed()
		for _, p := range projects {
			c := w.compilers[p]
			if c.err != nil {
				return nil, c.err
			}
			parts = append(parts, p.file, w.ProgramVersion(c.args[len(c.args)-1]))
		}
		return parts, err
	}
	return job
}

// compiles reports whether a project includes a file, or a script imports it by its path.
func (w *workspace) compiles(file string) bool {
	if len(w.owners(file)) > 0 {
		return true
	}
	importers, err := w.importers()
	return err != nil || importers.Imported(file)
}
