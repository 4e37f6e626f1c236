// Package golang checks Go modules with the go command.
package golang

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// module is a go.mod, and the go.work above it.
type module struct {
	dir string
	// replacements are the folders that stand in for other modules.
	replacements []string
	// work is the nearest go.work, and peers the folders that it uses.
	work  string
	peers []string
}

// Plan has a job for each module that the change touches or that builds on one that it touches.
func Plan(ctx context.Context, v *toolrun.View) ([]toolrun.Job, error) {
	embedding := map[string]bool{}
	embeds := func(dir string) bool {
		if _, known := embedding[dir]; !known {
			embedding[dir] = hasEmbed(ctx, v, dir)
		}
		return embedding[dir]
	}
	touched := v.Triggers(func(file string) bool {
		// A file of any kind may have been embedded.
		return isManifest(file) || (isInput(file) || v.Removes(ctx, file)) &&
			v.Nearest(ctx, path.Dir(file), "go.mod") != "" && (isInput(file) || slices.ContainsFunc(toolrun.Upward(path.Dir(file)), embeds))
	})
	if len(touched) == 0 {
		return nil, nil
	}
	modules, err := findModules(ctx, v)
	if err != nil {
		return nil, err
	}
	var jobs []toolrun.Job
	for _, m := range modules {
		uses := m.uses(modules)
		reasons := slices.DeleteFunc(slices.Clone(touched), func(file string) bool { return !m.isMovedBy(ctx, v, file, uses) })
		if len(reasons) > 0 && !isHidden(m.dir) {
			jobs = append(jobs, m.job(v, uses, reasons))
		}
	}
	return jobs, nil
}

func isInput(file string) bool {
	switch path.Ext(file) {
	case ".go", ".c", ".h", ".cc", ".cpp", ".s":
		return true
	}
	return isManifest(file)
}

func isManifest(file string) bool {
	return slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum", "modules.txt"}, path.Base(file))
}

// isHidden reports whether the go command's patterns pass over a folder.
func isHidden(dir string) bool {
	return strings.HasPrefix(dir, "_") || strings.Contains(dir, "/_")
}

// hasEmbed reports whether a Go file in a folder has an embed directive, or cannot be read.
func hasEmbed(ctx context.Context, v *toolrun.View, dir string) bool {
	entries, err := v.Snapshot.FilesIn(ctx, dir)
	entries = slices.DeleteFunc(entries, func(e change.Entry) bool { return path.Ext(e.Path) != ".go" || !e.Mode.IsFile() })
	return err != nil || v.Snapshot.Read(ctx, entries, func(_ int, c change.Content) error {
		if strings.Contains(string(c.Data), "//go:embed") {
			return errors.New("found one")
		}
		return nil
	}) != nil
}

// findModules reads every module. A go.mod or go.work that does not parse is left to the go command to explain.
func findModules(ctx context.Context, v *toolrun.View) ([]*module, error) {
	files, err := v.Projects(ctx, func(name string) bool { return name == "go.mod" })
	var modules []*module
	for _, file := range files {
		m := &module{dir: path.Dir(file)}
		modules = append(modules, m)
		data, err := v.Text(ctx, file)
		if err != nil {
			return nil, err
		}
		if parsed, err := modfile.Parse(file, data, nil); err == nil && parsed.Module != nil {
			m.replacements = folders(m.dir, parsed.Replace)
		} else {
			// Only the strict parser keeps replacements, so these are unknown.
			m.replacements = []string{".."}
		}
		if m.work = v.Nearest(ctx, m.dir, "go.work"); m.work == "" {
			continue
		}
		if data, err = v.Text(ctx, m.work); err != nil {
			return nil, err
		}
		work, err := modfile.ParseWork(m.work, data, nil)
		if err != nil {
			m.peers = []string{m.dir}
			continue
		}
		for _, use := range work.Use {
			m.peers = append(m.peers, folder(path.Dir(m.work), use.Path))
		}
		if m.inWorkspace() {
			m.replacements = append(m.replacements, folders(path.Dir(m.work), work.Replace)...)
		}
	}
	return modules, err
}

func folders(dir string, replacements []*modfile.Replace) (dirs []string) {
	for _, r := range replacements {
		if r.New.Version == "" {
			dirs = append(dirs, folder(dir, r.New.Path))
		}
	}
	return dirs
}

// folder resolves a path written in dir. One outside the repository starts with "..".
func folder(dir, written string) string {
	if filepath.IsAbs(written) {
		return ".."
	}
	return path.Join(dir, filepath.ToSlash(written))
}

func (m *module) inWorkspace() bool { return slices.Contains(m.peers, m.dir) }

// uses lists the folders whose code the module may build on, its own first. In a workspace, a
// module can import any other without requiring it.
func (m *module) uses(modules []*module) []string {
	dirs := append([]string{m.dir}, m.replacements...)
	if m.inWorkspace() {
		dirs = append(dirs, m.peers...)
		for _, peer := range modules {
			if slices.Contains(m.peers, peer.dir) {
				dirs = append(dirs, peer.replacements...)
			}
		}
	}
	return dirs
}

// isMovedBy reports whether a change to a file can alter how the module builds.
func (m *module) isMovedBy(ctx context.Context, v *toolrun.View, file string, uses []string) bool {
	if name := path.Base(file); name == "go.work" || name == "go.work.sum" {
		return toolrun.Under(path.Dir(file), m.dir) || slices.Contains(uses, path.Dir(file))
	}
	home := path.Dir(v.Nearest(ctx, path.Dir(file), "go.mod"))
	return slices.ContainsFunc(uses, func(dir string) bool {
		// A used folder may have lost its go.mod, or lie in a submodule.
		return toolrun.Under(file, dir) || toolrun.Under(dir, file) && (home == dir || !toolrun.Under(dir, home) || file == path.Join(home, "go.mod") && !v.HasAtBase(ctx, file))
	})
}

func (m *module) job(v *toolrun.View, uses, touched []string) toolrun.Job {
	c := &command{dir: m.dir}
	if m.work != "" && !m.inWorkspace() {
		c.env = []string{"GOWORK=off"}
	}
	job := toolrun.Job{
		Name: toolrun.Label("go", m.dir), Dirs: []string{m.dir},
		// In a workspace, the go command adds to go.work.sum unasked.
		Writes: m.inWorkspace(),
		InvalidatesBase: func(file string, _ []finding.Finding) bool {
			return file == m.work+".sum" || path.Base(file) == "go.sum" && slices.Contains(uses, path.Dir(file))
		},
		Compiles: func(file string) bool { return toolrun.UnderAny(uses, file) },
		Run:      c.check,
	}
	if !slices.ContainsFunc(touched, func(file string) bool { return isManifest(file) || slices.Contains(v.Submodules(), file) }) {
		job.Touched = touched
	}
	// No key covers code outside the repository.
	if !slices.ContainsFunc(uses, func(dir string) bool { return toolrun.Under("..", dir) }) {
		job.CacheKey = func(ctx context.Context) ([]string, error) { return c.identify(ctx, v, m.inWorkspace()) }
	}
	return job
}
