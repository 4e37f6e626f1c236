// Package python checks Python projects with mypy or pyright, whichever they configure.
package python

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
)

// project is a folder that configures a checker.
type project struct {
	dir string
	// mypy and pyright are the names of their config files, if any.
	mypy, pyright string
	// hasTargets is set if mypy's config says what to check.
	hasTargets bool
	sources    []change.Entry
	// nested are the projects below it, which are checked by their own settings.
	nested []string
}

// configNames are in the order in which the checkers look for them.
var configNames = []string{"mypy.ini", ".mypy.ini", "pyrightconfig.json", "pyproject.toml", "setup.cfg"}

func isSource(file string) bool { return path.Ext(file) == ".py" || path.Ext(file) == ".pyi" }

func isInput(file string) bool {
	return isSource(file) || IsLock(file) || slices.Contains(configNames, path.Base(file)) || path.Base(file) == "py.typed"
}

// IsLock reports whether a file pins Python packages.
func IsLock(file string) bool {
	name := path.Base(file)
	return slices.Contains([]string{"uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock.toml"}, name) ||
		path.Ext(name) == ".txt" && (strings.Contains(name, "requirements") || path.Base(path.Dir(file)) == "requirements")
}

// Plan has a job for each project that the change touches, or that imports what it touches.
func Plan(ctx context.Context, v *toolrun.View) ([]toolrun.Job, error) {
	touched := v.Triggers(isInput)
	if len(touched) == 0 {
		return nil, nil
	}
	projects, err := findProjects(ctx, v)
	if err != nil || len(projects) == 0 {
		return nil, err
	}
	affected, err := findAffected(ctx, v, projects, touched)
	var jobs []toolrun.Job
	for _, p := range affected {
		jobs = append(jobs, p.jobs(v)...)
	}
	return jobs, err
}

func findProjects(ctx context.Context, v *toolrun.View) ([]*project, error) {
	files, err := v.Projects(ctx, func(name string) bool { return slices.Contains(configNames, name) })
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(files, func(a, b string) int {
		return slices.Index(configNames, path.Base(a)) - slices.Index(configNames, path.Base(b))
	})
	var projects []*project
	for _, file := range files {
		data, err := v.Text(ctx, file)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(projects, func(p *project) bool { return p.dir == path.Dir(file) })
		if at < 0 {
			at, projects = len(projects), append(projects, &project{dir: path.Dir(file)})
		}
		projects[at].configure(path.Base(file), data)
	}
	projects = slices.DeleteFunc(projects, func(p *project) bool { return p.mypy == "" && p.pyright == "" })
	slices.SortFunc(projects, func(a, b *project) int { return strings.Compare(a.dir, b.dir) })
	all, err := v.Files(ctx)
	for _, file := range all {
		if isSource(file.Path) && file.Mode.IsFile() {
			if p := owner(projects, file.Path); p != nil {
				p.sources = append(p.sources, file)
			}
		}
	}
	for _, p := range projects {
		if above := owner(projects, p.dir); above != nil && above != p {
			above.nested = append(above.nested, p.dir)
		}
	}
	return projects, err
}

// owner returns the nearest project above a path.
func owner(projects []*project, file string) *project {
	for _, dir := range toolrun.Upward(path.Dir(file)) {
		if at := slices.IndexFunc(projects, func(p *project) bool { return p.dir == dir }); at >= 0 {
			return projects[at]
		}
	}
	return nil
}

var (
	mypySection = lazy.Regexp(`(?ms)^\[(?:tool\.)?mypy\](.*?)(?:^\[|\z)`)
	mypyTargets = lazy.Regexp(`(?m)^(?:files|packages|modules)\s*[=:]`)
)

// configure takes from a file the checkers that no earlier file has configured.
func (p *project) configure(name string, data []byte) {
	var hasMypy, hasTargets, hasPyright bool
	var settings struct {
		Tool struct{ Mypy, Pyright *map[string]any }
	}
	switch {
	case name == "pyrightconfig.json":
		hasPyright = true
	case name == "pyproject.toml" && toml.Unmarshal(data, &settings) == nil:
		hasMypy, hasPyright = settings.Tool.Mypy != nil, settings.Tool.Pyright != nil
		if hasMypy {
			mypy := *settings.Tool.Mypy
			hasTargets = mypy["files"] != nil || mypy["packages"] != nil || mypy["modules"] != nil
		}
		// An empty table decodes to nothing.
		fallthrough
	default:
		section := mypySection().FindSubmatch(data)
		hasMypy = hasMypy || section != nil || strings.HasSuffix(name, "mypy.ini")
		hasTargets = hasTargets || section != nil && mypyTargets().Match(section[1])
		hasPyright = hasPyright || strings.Contains("\n"+string(data), "\n[tool.pyright]")
	}
	if hasMypy && p.mypy == "" {
		p.mypy, p.hasTargets = name, hasTargets
	}
	if hasPyright && p.pyright == "" {
		p.pyright = name
	}
}
