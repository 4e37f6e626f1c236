package cargo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/finding"
)

// noInstall keeps rustup from fetching the toolchain that a project pins.
const noInstall = "RUSTUP_AUTO_INSTALL=0"

var errNoCargo = errors.New("cargo is not installed, or not on PATH")

func cacheKey(ctx context.Context, dir string) ([]string, error) {
	if _, err := os.Stat(dir); err != nil {
		dir = os.TempDir()
	}
	result, err := proc.Run(ctx, proc.Command{Args: []string{"cargo", "--version"}, Dir: dir, Env: append(proc.ToolEnv(), noInstall)})
	if errors.Is(err, proc.ErrNotFound) {
		return nil, errNoCargo
	}
	if err != nil || result.Code != 0 {
		return nil, err
	}
	return []string{string(result.Stdout), os.Getenv("RUSTFLAGS"), os.Getenv("CARGO_BUILD_TARGET")}, nil
}

func check(ctx context.Context, checkout *toolrun.Checkout, dir string) (toolrun.Report, error) {
	state, err := checkout.CacheDir()
	if err != nil {
		return toolrun.Report{}, err
	}
	args := []string{"cargo", "check", "--workspace", "--all-targets", "--keep-going", "--quiet", "--message-format=json"}
	if checkout.InPlace() {
		args = append(args, "--locked")
	}
	out, err := checkout.Run(ctx, dir, []string{noInstall, "CARGO_TARGET_DIR=" + state, "CARGO_BUILD_BUILD_DIR=" + state}, args...)
	switch {
	case errors.Is(err, proc.ErrNotFound):
		return toolrun.Report{}, errNoCargo
	case err != nil:
		return toolrun.Report{}, err
	case out.Code != 0 && checkout.InPlace() && bytes.Contains(out.Stderr, []byte("--locked")):
		return toolrun.Report{}, toolrun.ErrWrites
	}
	report, err := Read(ctx, checkout, dir, out)
	if err == nil && out.Code == 0 {
		report.Skipped, err = unread(ctx, checkout, dir, parseEvents(out.Stdout))
		report.SkippedWhy = "with the default features on this platform, or no target has it as a module"
	}
	return report, err
}

// Read makes a report of what cargo printed in dir with --message-format=json.
func Read(ctx context.Context, checkout *toolrun.Checkout, dir string, out toolrun.Output) (toolrun.Report, error) {
	events := parseEvents(out.Stdout)
	out.Stdout = nil // of no use in an error
	if out.Code == 0 && !slices.ContainsFunc(events, event.isDiagnostic) {
		return toolrun.Report{}, nil
	}
	workspace, err := describe(ctx, checkout, dir)
	if err != nil {
		return toolrun.Report{}, err
	}
	root, _ := checkout.Locate(dir, workspace.Root)
	var report toolrun.Report
	// Of each target by its main file: the errors that it has, or none if it was checked.
	reached := map[string][]finding.Finding{}
	for _, e := range events {
		if f, ok := e.finding(checkout, root); ok {
			report.Findings = append(report.Findings, f)
			reached[e.Target.Source] = append(reached[e.Target.Source], f)
		} else if e.Reason == "compiler-artifact" && reached[e.Target.Source] == nil {
			reached[e.Target.Source] = nil
		}
	}
	if out.Code != 0 && (len(report.Findings) == 0 || bytes.Contains(out.Stderr, []byte("failed to run custom build command"))) {
		return report, out.Failure(fmt.Sprintf("cargo exited with code %d", out.Code))
	}
	for _, p := range workspace.Packages {
		for _, t := range p.Targets {
			own, wasReached := reached[t.Source]
			causes := slices.DeleteFunc(slices.Clone(own), func(f finding.Finding) bool { return !stopsEarly(f) })
			if !wasReached && len(t.RequiredFeatures) == 0 {
				causes = report.Findings
			}
			if len(causes) > 0 {
				gap := toolrun.GapOf(fmt.Sprintf("%s was not wholly checked because of an old error in %s: fix that first", p.Name, toolrun.Where(causes[0])), causes)[0]
				gap.Dirs = workspace.reach(checkout, p)
				gap.Deep = true
				report.Gaps = append(report.Gaps, gap)
			}
		}
	}
	return report, nil
}

// metadata is the answer of cargo metadata.
type metadata struct {
	Root     string `json:"workspace_root"`
	Packages []member
}

type member struct {
	Name         string
	Manifest     string `json:"manifest_path"`
	Targets      []target
	Dependencies []struct{ Path string }
}

type target struct {
	Source           string   `json:"src_path"`
	RequiredFeatures []string `json:"required-features"`
}

func describe(ctx context.Context, checkout *toolrun.Checkout, dir string) (*metadata, error) {
	out, err := checkout.Run(ctx, dir, []string{noInstall}, "cargo", "metadata", "--no-deps", "--offline", "--format-version=1")
	if err != nil {
		return nil, err
	}
	var m metadata
	if out.Code != 0 || json.Unmarshal(out.Stdout, &m) != nil {
		return nil, out.Failure("cargo cannot read the workspace")
	}
	return &m, nil
}

// reach lists the folders of a crate and of its path dependencies, theirs included.
func (m *metadata) reach(checkout *toolrun.Checkout, p member) []string {
	dirs := []string{filepath.Dir(p.Manifest)}
	for i := 0; i < len(dirs); i++ {
		at := slices.IndexFunc(m.Packages, func(p member) bool { return filepath.Dir(p.Manifest) == dirs[i] })
		if at < 0 {
			continue
		}
		for _, dependency := range m.Packages[at].Dependencies {
			if dependency.Path != "" && !slices.Contains(dirs, dependency.Path) {
				dirs = append(dirs, dependency.Path)
			}
		}
	}
	for i := range dirs {
		dirs[i], _ = checkout.Locate(".", dirs[i])
	}
	return dirs
}
