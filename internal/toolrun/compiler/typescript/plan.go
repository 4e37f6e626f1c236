package typescript

import (
	"context"
	"path"
	"slices"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/toolrun"
)

// Plan has a job for each project that the change touches or that depends on one that it touches.
// Those that need other projects' declarations share one job, which builds these in the mirror.
func Plan(ctx context.Context, v *toolrun.View, scans *importgraph.Store) ([]toolrun.Job, error) {
	touched := v.Triggers(isInput)
	if len(touched) == 0 && !slices.ContainsFunc(v.Touched, needsOwnChecker) {
		return nil, nil
	}
	w, err := openWorkspace(ctx, v, scans)
	if err != nil || len(w.projects) == 0 {
		return nil, err
	}
	needed, all, err := w.narrowAffected(touched)
	if err != nil {
		return nil, err
	}
	w.noteUnread(needed)
	jobs, err := w.jobsFor(needed, touched)
	if err != nil || len(needed) == len(all) || !v.IsHead() {
		return jobs, err
	}
	// The spared jobs are those of a change that reaches further, since it is the one to look for their results.
	others, err := w.jobsFor(all, touched)
	for _, job := range others {
		isNeeded := func(p *tsProject) bool { return slices.Contains(job.Dirs, p.Dir) }
		if !slices.ContainsFunc(withReferences(needed), isNeeded) {
			job.Spared = true
			jobs = append(jobs, job)
		}
	}
	return jobs, err
}

func (w *workspace) jobsFor(affected []*tsProject, touched []string) ([]toolrun.Job, error) {
	if len(affected) == 0 {
		return nil, nil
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
		if !slices.Contains(built, p) {
			jobs = append(jobs, w.jobAlone(p))
		}
	}
	for i := range jobs {
		jobs[i].Touched = touched
	}
	return jobs, nil
}

func (w *workspace) jobAlone(p *tsProject) toolrun.Job {
	return w.job(p.label(), []*tsProject{p}, func(ctx context.Context, checkout *toolrun.Checkout) (toolrun.Report, error) {
		return w.checkAlone(ctx, checkout, w.compilers[p], p)
	})
}

func (p *tsProject) label() string {
	if path.Base(p.file) == project.TSConfig {
		return toolrun.Label("tsc", p.Dir)
	}
	return "tsc -p " + p.file
}

func (w *workspace) job(name string, projects []*tsProject, run func(context.Context, *toolrun.Checkout) (toolrun.Report, error)) toolrun.Job {
	job := toolrun.Job{Name: name, Reads: isInput, MattersIfRead: isScript, Compiles: w.compiles, Packages: packagesOf(projects)}
	job.Project = func(file string) string { return w.projectOf(file, projects) }
	job.Inputs = func(file string) bool {
		// vue-tsc can be set to read files of any kind, and a config can extend a file of any name.
		readsIt := func(p *tsProject) bool { return w.compilers[p].readsComponents || slices.Contains(p.Sources, file) }
		return isInput(file) || slices.ContainsFunc(projects, readsIt)
	}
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
	job.CacheKey = func(context.Context) ([]string, error) {
		parts, err := w.Installed()
		for _, p := range projects {
			c := w.compilers[p]
			if c.err != nil {
				return nil, c.err
			}
			parts = append(parts, p.file, w.ProgramVersion(c.args[len(c.args)-1]))
			if c.fallback != nil {
				parts = append(parts, w.ProgramVersion(c.fallback[len(c.fallback)-1]))
			}
		}
		return parts, err
	}
	return job
}

// packagesOf says which installed packages bear on all the files of the projects.
func packagesOf(projects []*tsProject) toolrun.Packages {
	packages := toolrun.PackagesOf("tsc")
	packages.Settings = nil
	takesAllTypes := false
	for _, p := range projects {
		packages.Settings = append(packages.Settings, p.Sources...)
		takesAllTypes = takesAllTypes || p.Types == nil || slices.Contains(p.Types, "*")
		// An installed config may have listed them.
		for _, spec := range p.Types {
			name, _ := project.SplitPackage(spec)
			packages.Tools = append(packages.Tools, name, "@types/"+name)
		}
	}
	if !takesAllTypes {
		packages.Tools = slices.DeleteFunc(packages.Tools, func(pattern string) bool { return pattern == "@types/*" })
	}
	return packages
}

// compiles reports whether a project includes a file, or a script imports it by its path.
func (w *workspace) compiles(file string) bool {
	if len(w.owners(file)) > 0 {
		return true
	}
	importers, err := w.importers()
	return err != nil || importers.Imported(file)
}
