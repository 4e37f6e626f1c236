package toolrun

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/store/cache"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun/mirror"
)

// Checkout is a snapshot as real files: the working tree, or its mirror.
type Checkout struct {
	*View
	Root string
	// EnvironmentKey changes when the tool, the installed packages or the ignored files do.
	EnvironmentKey string

	job    string
	home   *mirror.Home
	mirror *mirror.Mirror
}

// InPlace reports whether the checkout is the working tree, which a job must not write to.
func (s *Checkout) InPlace() bool { return s.mirror == nil }

// Path returns where a path from the root is at this checkout.
func (s *Checkout) Path(file string) string { return filepath.Join(s.Root, filepath.FromSlash(file)) }

// CacheDir returns a folder for the tool's own cache, which lasts from one run of the job at this
// site to the next. Under --no-cache it starts empty.
func (s *Checkout) CacheDir() (string, error) {
	dir := s.home.State(cache.Key(s.job, s.Root)[:16])
	if s.session.pass.NoCache {
		if err := os.RemoveAll(dir); err != nil {
			return "", err
		}
	}
	return dir, os.MkdirAll(dir, 0o700)
}

// PrepareOutput makes a place in the mirror safe to write to: no link on the way leads out of the mirror.
// If asked, it also removes what is there. The next sync puts everything back.
func (s *Checkout) PrepareOutput(place string, empty bool) error {
	if s.InPlace() {
		return ErrWrites
	}
	for _, dir := range slices.Backward(Upward(place)) {
		if info, err := os.Lstat(s.Path(dir)); err == nil && (info.Mode()&os.ModeSymlink != 0 || empty && dir == place) {
			if err := os.RemoveAll(s.Path(dir)); err != nil {
				return err
			}
		}
	}
	return os.MkdirAll(filepath.Dir(s.Path(place)), 0o777)
}

// Reroot turns the working tree's paths in a text into this checkout's.
func (s *Checkout) Reroot(text string) string { return mirror.Reroot(text, s.Change.Root, s.Root) }

// searchPaths are the variables through which a tool could find sources in the working tree.
var searchPaths = []string{"PYTHONPATH", "MYPYPATH", "NODE_PATH", "GOWORK", "VIRTUAL_ENV"}

// Run runs a program in a folder of the checkout, with more environment variables.
func (s *Checkout) Run(ctx context.Context, dir string, env []string, args ...string) (Output, error) {
	all := append(proc.ToolEnv(), "PWD="+s.Path(dir), "NO_COLOR=1", "FORCE_COLOR=0", "PYTHONDONTWRITEBYTECODE=1")
	if !s.InPlace() {
		// Finding their install out of place, uv and pnpm would redo it, through the links.
		all = append(all, "GIT_CEILING_DIRECTORIES="+s.mirror.Top, "UV_NO_SYNC=1",
			"npm_config_verify_deps_before_run=false", "pnpm_config_verify_deps_before_run=false")
		for _, name := range searchPaths {
			if value := os.Getenv(name); value != "" {
				all = append(all, name+"="+s.Reroot(value))
			}
		}
	}
	if info, err := os.Stat(s.Path(dir)); err != nil || !info.IsDir() {
		return Output{}, fmt.Errorf("the folder %s is not in the snapshot", dir)
	}
	result, err := proc.Run(ctx, proc.Command{Args: args, Dir: s.Path(dir), Env: append(all, env...), Tethered: true})
	out := Output{Stdout: text.Decode(result.Stdout), Stderr: text.Decode(result.Stderr), Code: result.Code, checkout: s}
	if err == nil && result.Code < 0 {
		err = out.Failure("was killed")
	}
	return out, err
}
