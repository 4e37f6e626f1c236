package python

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/internal/toolrun/mirror"
)

// environment is a checker and the Python whose packages it is to see.
type environment struct {
	checker string
	// python is empty if none is installed, which pyright can do without.
	python string
	// virtual is set if python is the project's own, and not just the checker's default.
	virtual bool
}

// findEnvironment looks in the project's virtual environment, in the active one, in node_modules
// and on PATH. The checker is empty if it is not installed.
func findEnvironment(v *toolrun.View, dir, checker string) environment {
	var env environment
	if venv := findVirtualenv(v, dir); venv != "" {
		env.checker = inVirtualenv(venv, checker)
		env.python = inVirtualenv(venv, "python")
		env.virtual = env.python != ""
	}
	if env.checker == "" {
		env.checker, _ = proc.LookInProject(v.Change.Root, dir, checker)
	}
	var candidates []string
	// mypy sees the packages of the Python that runs it.
	if resolved, err := filepath.EvalSymlinks(env.checker); err == nil && checker == "mypy" {
		candidates = []string{filepath.Join(filepath.Dir(resolved), "python3"), filepath.Join(filepath.Dir(resolved), "python")}
	}
	for _, name := range append(candidates, "python3", "python") {
		if env.python == "" {
			env.python, _ = proc.LookPath(name)
		}
	}
	return env
}

// findVirtualenv returns the virtual environment at or above a folder, or else the active one, or "".
func findVirtualenv(v *toolrun.View, dir string) string {
	for _, dir := range toolrun.Upward(dir) {
		for _, name := range []string{".venv", "venv", "env"} {
			if toolrun.FileVersion(v.OnDisk(path.Join(dir, name, "pyvenv.cfg"))) != "" {
				return v.OnDisk(path.Join(dir, name))
			}
		}
	}
	return os.Getenv("VIRTUAL_ENV")
}

func inVirtualenv(venv, program string) string {
	for _, bin := range []string{"bin", "Scripts"} {
		if found, err := proc.LookPath(filepath.Join(venv, bin, program)); err == nil {
			return found
		}
	}
	return ""
}

// searchPath asks Python where it finds modules.
func (e environment) searchPath(ctx context.Context) ([]string, error) {
	if e.python == "" {
		return nil, nil
	}
	result, err := proc.Run(ctx, proc.Command{Args: []string{e.python, "-E", "-B", "-c", "import sys; del sys.path[0]; import json; print(json.dumps(sys.path))"}})
	if err != nil {
		return nil, err
	}
	// A site hook may have printed something first.
	lines := strings.Split(strings.TrimSpace(string(result.Stdout)), "\n")
	var dirs []string
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &dirs); err != nil {
		return nil, fmt.Errorf("%s does not run: %s", e.python, strings.TrimSpace(string(result.Stderr)))
	}
	return dirs, nil
}

func (e environment) cacheKey(ctx context.Context, v *toolrun.View) ([]string, error) {
	dirs, err := e.searchPath(ctx)
	parts := []string{v.ProgramVersion(e.checker), v.ProgramVersion(e.python), os.Getenv("PYTHONPATH"), os.Getenv("MYPYPATH")}
	for _, dir := range dirs {
		rel, inside := mirror.Within(v.Change.Root, dir)
		switch {
		case strings.HasSuffix(dir, "-packages"):
			parts = append(parts, toolrun.Listing(dir))
		case inside:
			parts = append(parts, rel)
		}
	}
	return parts, err
}

// prepare returns the checker's folder in the cache, and the result of pythonAt.
func (e environment) prepare(ctx context.Context, checkout *toolrun.Checkout) (state, python string, err error) {
	state, err = checkout.CacheDir()
	if err != nil {
		return "", "", err
	}
	python, err = e.pythonAt(ctx, checkout, state)
	return state, python, err
}

// pythonAt returns the Python to hand to the checker at a site, or "" for the checker's default.
// In the mirror, no editable install may lead back to the working tree.
func (e environment) pythonAt(ctx context.Context, checkout *toolrun.Checkout, state string) (string, error) {
	python := ""
	if e.virtual {
		python = e.python
	}
	if checkout.InPlace() {
		return python, nil
	}
	mirrored := checkout.Reroot(python)
	if mirrored != python && toolrun.FileVersion(mirrored) != "" {
		return mirrored, nil
	}
	dirs, err := e.searchPath(ctx)
	if err != nil || !slices.ContainsFunc(dirs, func(dir string) bool { return checkout.Reroot(dir) != dir }) {
		return python, err
	}
	// An empty environment of our own, with one path file in place of all the real one's.
	venv := filepath.Join(state, "venv")
	script := `import sys, venv, subprocess
builder = venv.EnvBuilder(clear=True, symlinks=sys.platform != "win32")
python = builder.ensure_directories(sys.argv[1]).env_exe
builder.create(sys.argv[1])
packages = subprocess.check_output([python, "-I", "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"], text=True)
with open(packages.strip() + "/gatepost.pth", "w") as paths: paths.write(sys.argv[2])`
	out, err := checkout.Run(ctx, ".", nil, e.python, "-I", "-c", script, venv, checkout.Reroot(strings.Join(dirs, "\n")+"\n"))
	if err == nil && out.Code != 0 {
		err = out.Failure("cannot keep editable installs from leading to the working tree")
	}
	return inVirtualenv(venv, "python"), err
}
