package typescript

import (
	"context"
	"errors"
	"slices"

	"github.com/gatepost/gatepost/internal/runner"
	"github.com/gatepost/gatepost/pkg/finding"
)

// build checks the projects that see others through their declarations. The ones on disk were made
// from whatever lay there at the last build, so it makes them afresh from the snapshot.
type build struct {
	*workspace
	checked []*project
	// libraries are to be built first, in this order.
	libraries []*library
	// compilers is filled while planning: a job runs beside others, and the workspace is not safe for that.
	compilers map[*project]compiler
}

// takeOn chooses among the affected projects those that need the build.
func (b *build) takeOn(affected []*project) error {
	finder, err := b.newLibraryFinder()
	if err != nil {
		return err
	}
	for _, p := range affected {
		if needs := finder.visitProject(p); needs || len(p.references) > 0 || len(p.sources) == 0 {
			b.checked = append(b.checked, p)
		}
	}
	b.libraries, b.compilers = finder.stale, map[*project]compiler{}
	for _, p := range b.checked {
		b.compilers[p] = b.compilerFor(p)
	}
	for _, l := range b.libraries {
		if l.project != nil {
			b.compilers[l.project] = b.compilerFor(l.project)
		}
	}
	return nil
}

func (b *build) run(ctx context.Context, site *runner.Site) (runner.Report, error) {
	var report runner.Report
	var referring, alone []*project
	for _, p := range b.checked {
		if len(p.references) > 0 || len(p.sources) == 0 {
			referring = append(referring, p)
		}
	}
	built := withReferences(referring)
	for _, p := range b.checked {
		if !slices.Contains(built, p) {
			alone = append(alone, p)
		}
	}
	outputs, err := b.claimOutputs(site, built)
	if err != nil {
		return report, err
	}
	for _, l := range b.libraries {
		if err := b.rebuild(ctx, site, l, &report); err != nil {
			return report, err
		}
	}
	var errs []error
	add := func(more runner.Report, err error) {
		report.Findings, report.Gaps, errs = append(report.Findings, more.Findings...), append(report.Gaps, more.Gaps...), append(errs, err)
	}
	for len(referring) > 0 {
		c := b.compilers[referring[0]]
		sharesCompiler := func(p *project) bool { return slices.Equal(b.compilers[p].args, c.args) }
		add(b.buildAll(ctx, site, c, slices.DeleteFunc(slices.Clone(referring), func(p *project) bool { return !sharesCompiler(p) })))
		referring = slices.DeleteFunc(referring, sharesCompiler)
	}
	for _, p := range alone {
		add(b.checkAlone(ctx, site, b.compilers[p], p))
	}
	if err = errors.Join(errs...); err == nil {
		outputs.keep()
	}
	return report, err
}

// buildAll runs tsc --build. Only with --verbose does it say which projects it skips.
func (b *build) buildAll(ctx context.Context, site *runner.Site, c compiler, projects []*project) (runner.Report, error) {
	args := []string{"--build", "--verbose"}
	var dirs []string
	for _, p := range projects {
		args, dirs = append(args, "./"+p.file), append(dirs, p.Dir)
	}
	out, err := c.run(ctx, site, args...)
	if err != nil {
		return runner.Report{}, err
	}
	report, err := read(ctx, site, ".", dirs, out)
	for _, p := range withReferences(projects) {
		own := slices.DeleteFunc(slices.Clone(report.Findings), func(f finding.Finding) bool {
			return f.File != "" && !slices.Contains(p.Sources, f.File) && !slices.Contains(b.owners(f.File), p)
		})
		if err == nil {
			report.Gaps, err = addEarlyStop(ctx, site, c, p, own, report.Gaps)
		}
	}
	// Without the declarations of a project that could not emit, all that is imported from it is any.
	unbuilt := func(f finding.Finding) bool { return f.Rule == "TS6305" }
	if causes := slices.DeleteFunc(slices.Clone(report.Findings), unbuilt); len(causes) > 0 && len(causes) < len(report.Findings) {
		report.Findings = causes
		report.Gaps = append(report.Gaps, runner.GapOf("old errors, such as in "+causes[0].File+", keep a referenced project from being built", causes)...)
	}
	return report, err
}
