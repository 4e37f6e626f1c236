package typescript

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/store/cache"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/finding"
)

// run starts the compiler, or its fallback if it does not get as far as the sources.
func (c compiler) run(ctx context.Context, checkout *toolrun.Checkout, args ...string) (toolrun.Output, error) {
	if c.err != nil {
		return toolrun.Output{}, c.err
	}
	out, err := start(ctx, checkout, c.args, args)
	if c.fallback == nil || err != nil || out.Code == 0 {
		return out, err
	}
	found := parse(checkout, ".", out.Both())
	if len(found) > 0 && !slices.ContainsFunc(found, isOfSettings) {
		return out, nil
	}
	// Each compiler would discard what the other has kept.
	if at := slices.Index(args, "--tsBuildInfoFile"); at >= 0 {
		args = slices.Clone(args)
		args[at+1] += ".fallback"
	}
	return start(ctx, checkout, c.fallback, args)
}

func isOfSettings(f finding.Finding) bool { return !isScript(f.File) }

// start runs a compiler at the root, from where it then prints its paths.
func start(ctx context.Context, checkout *toolrun.Checkout, command, args []string) (toolrun.Output, error) {
	args = slices.Concat(command, args, []string{"--pretty", "false"})
	out, err := checkout.Run(ctx, ".", nil, args...)
	for err == nil && out.Code != 0 && declareHoisted(ctx, checkout, parse(checkout, ".", out.Both())) {
		// tsc would repeat the complaint from its own cache.
		if at := slices.Index(args, "--tsBuildInfoFile"); at >= 0 {
			_ = os.Remove(args[at+1])
		} else if slices.Contains(args, "--build") && !slices.Contains(args, "--force") {
			args = append(args, "--force")
		}
		out, err = checkout.Run(ctx, ".", nil, args...)
	}
	return out, err
}

// checkAlone checks a project that needs no other built, and writes nothing beside it.
func (w *workspace) checkAlone(ctx context.Context, checkout *toolrun.Checkout, c compiler, p *tsProject) (toolrun.Report, error) {
	state, err := checkout.CacheDir()
	if err != nil {
		return toolrun.Report{}, err
	}
	if report, ok := w.checkEdited(ctx, checkout, c, p, state); ok {
		return report, nil
	}
	narrowed, err := w.sparingBorrowed(ctx, c, p, state)
	if err != nil {
		return toolrun.Report{}, err
	}
	return w.checkWith(ctx, checkout, narrowed, p, state)
}

func (w *workspace) checkWith(ctx context.Context, checkout *toolrun.Checkout, c compiler, p *tsProject, state string) (toolrun.Report, error) {
	out, err := c.run(ctx, checkout, "-p", "./"+p.file, "--noEmit", "--emitDeclarationOnly", "false",
		"--incremental", "--tsBuildInfoFile", filepath.Join(state, cache.Key(p.file)[:8]+".tsbuildinfo"),
		"--assumeChangesOnlyAffectDirectDependencies", "false", "--listFiles")
	if err != nil {
		return toolrun.Report{}, err
	}
	listed := takeFileList(checkout, &out)
	report, err := read(ctx, checkout, ".", []string{p.Dir}, out)
	report.Read = listed
	if err == nil {
		report.Gaps, err = addEarlyStop(ctx, checkout, w.compilers[p], p, report.Findings, report.Gaps)
	}
	report.Findings = slices.DeleteFunc(report.Findings, func(f finding.Finding) bool { return w.borrows(p, f.File) })
	return report, err
}

// takeFileList takes what --listFiles printed out of the output, and returns it as a Report's Read.
func takeFileList(checkout *toolrun.Checkout, out *toolrun.Output) (files []string) {
	var rest []byte
	for line := range bytes.Lines(out.Stdout) {
		name := strings.TrimRight(string(line), "\r\n")
		if !filepath.IsAbs(name) || diagnostic().MatchString(name) {
			rest = append(rest, line...)
			continue
		}
		// An edit of a symlink's target is one of the link too.
		target, _ := filepath.EvalSymlinks(name)
		for _, name := range []string{name, cmp.Or(target, name)} {
			file, inside := checkout.Locate(".", name)
			if inside {
				files = append(files, strings.ToLower(file))
			}
		}
	}
	out.Stdout = rest
	slices.Sort(files)
	return slices.Compact(files)
}

// addEarlyStop adds a gap if the compiler stopped before it checked types, as it does after an error
// of syntax or of settings. Codes alone cannot tell: the checker gives some of the parser's.
func addEarlyStop(ctx context.Context, checkout *toolrun.Checkout, c compiler, p *tsProject, found []finding.Finding, gaps []toolrun.Gap) ([]toolrun.Gap, error) {
	if len(found) == 0 || slices.ContainsFunc(found, isFromChecker) {
		return gaps, nil
	}
	if !slices.ContainsFunc(found, isOfSettings) {
		out, err := c.run(ctx, checkout, "-p", "./"+p.file, "--listFilesOnly")
		if err != nil || len(parse(checkout, ".", out.Both())) == 0 {
			return gaps, err
		}
	}
	return append(gaps, earlyStop(found)...), nil
}

func earlyStop(found []finding.Finding) []toolrun.Gap {
	where := cmp.Or(toolrun.Where(found[0]), "its settings")
	return toolrun.GapOf(fmt.Sprintf("tsc checks no types after an old error in %s: %s", where, found[0].Title), found)
}

// Read makes a report of what tsc printed in dir.
func Read(ctx context.Context, checkout *toolrun.Checkout, dir string, out toolrun.Output) (toolrun.Report, error) {
	report, err := read(ctx, checkout, dir, []string{dir}, out)
	if len(report.Findings) > 0 && !slices.ContainsFunc(report.Findings, isFromChecker) {
		report.Gaps = append(report.Gaps, earlyStop(report.Findings)...)
	}
	return report, err
}

// read parses the output of a run in dir that checked the projects in the given folders.
func read(ctx context.Context, checkout *toolrun.Checkout, dir string, projects []string, out toolrun.Output) (toolrun.Report, error) {
	found := parse(checkout, dir, out.Both())
	if out.Code != 0 && len(found) == 0 || out.Code > 4 {
		return toolrun.Report{}, out.Unreadable()
	}
	if len(found) == 0 {
		return toolrun.Report{}, nil
	}
	report := toolrun.Report{Findings: found}
	unresolved := map[string]bool{}
	for _, f := range found {
		if name := unresolvedPackage(f); name != "" {
			unresolved[name] = true
			projects = append(projects, path.Dir(f.File))
			entry := checkout.InstalledAt(path.Dir(f.File), name)
			if entry != "" && f.Rule == "TS2307" {
				report.Gaps = append(report.Gaps, unbuilt(checkout, f, name, entry)...)
			}
		}
	}
	var missing []string
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(projects))) {
		for _, name := range notInstalled(ctx, checkout.View, dir) {
			if (unresolved[name] || strings.HasPrefix(name, "@types/")) && !slices.Contains(missing, name) {
				missing = append(missing, name)
			}
		}
	}
	if len(missing) > 0 {
		return toolrun.Report{}, errNotInstalled(missing)
	}
	if strings.Contains(string(out.Stdout), "because its dependency") {
		report.Gaps = append(report.Gaps, toolrun.GapOf("tsc skips the projects that refer to one with old errors, such as "+found[0].File, found)...)
	}
	return report, nil
}

// unbuilt is the gap that an import of a workspace package without declarations leaves.
func unbuilt(checkout *toolrun.Checkout, f finding.Finding, name, entry string) []toolrun.Gap {
	home := workspaceFolder(checkout, entry)
	if home == "" {
		return nil
	}
	gaps := toolrun.GapOf(fmt.Sprintf("%s is not built, so its use in %s cannot be checked", name, f.File), []finding.Finding{f})
	gaps[0].Dirs = []string{home, path.Dir(f.File)}
	gaps[0].Deep = true
	gaps[0].Library = home
	return gaps
}

func errNotInstalled(packages []string) error {
	return fmt.Errorf("dependencies are not installed (%s): run your package manager's install", text.List(packages, 3))
}
