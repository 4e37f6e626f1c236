package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/cache"
	"github.com/gatepost/gatepost/internal/mirror"
	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text"
)

// Site is a snapshot as real files: the working tree, or its mirror.
type Site struct {
	*View
	Root string

	job    string
	home   *mirror.Home
	mirror *mirror.Mirror
}

// InPlace reports whether the site is the working tree, which a job must not write to.
func (s *Site) InPlace() bool { return s.mirror == nil }

// Path returns where a path from the root is at this site.
func (s *Site) Path(file string) string { return filepath.Join(s.Root, filepath.FromSlash(file)) }

// State returns a folder for the tool's own cache, which lasts from one run of the job at this
// site to the next. Under --no-cache it starts empty.
func (s *Site) State() (string, error) {
	dir := s.home.State(cache.Key(s.job, s.Root)[:16])
	if s.session.pass.NoCache {
		if err := os.RemoveAll(dir); err != nil {
			return "", err
		}
	}
	return dir, os.MkdirAll(dir, 0o700)
}

// Here turns the working tree's paths in a text into this site's.
func (s *Site) Here(text string) string { return mirror.Reroot(text, s.Change.Root, s.Root) }

// searchPaths are the variables through which a tool could find sources in the working tree.
var searchPaths = []string{"PYTHONPATH", "MYPYPATH", "NODE_PATH", "GOWORK", "VIRTUAL_ENV"}

// Run runs a program in a folder of the site, with more environment variables.
func (s *Site) Run(ctx context.Context, dir string, env []string, args ...string) (Output, error) {
	all := append(proc.ToolEnv(), "PWD="+s.Path(dir), "NO_COLOR=1", "FORCE_COLOR=0", "PYTHONDONTWRITEBYTECODE=1")
	if !s.InPlace() {
		// Finding their install out of place, uv and pnpm would redo it, through the links.
		all = append(all, "GIT_CEILING_DIRECTORIES="+s.mirror.Top, "UV_NO_SYNC=1",
			"npm_config_verify_deps_before_run=false", "pnpm_config_verify_deps_before_run=false")
		for _, name := range searchPaths {
			if value := os.Getenv(name); value != "" {
				all = append(all, name+"="+s.Here(value))
			}
		}
	}
	if info, err := os.Stat(s.Path(dir)); err != nil || !info.IsDir() {
		return Output{}, fmt.Errorf("the folder %s is not in the snapshot", dir)
	}
	result, err := proc.Run(ctx, proc.Command{Args: args, Dir: s.Path(dir), Env: append(all, env...)})
	out := Output{Stdout: text.Decode(result.Stdout), Stderr: text.Decode(result.Stderr), Code: result.Code, site: s}
	if err == nil && result.Code < 0 {
		err = out.Failure("was killed")
	}
	return out, err
}

// Output is how a program ended.
type Output struct {
	Stdout, Stderr []byte
	Code           int
	site           *Site
}

// Both is standard output followed by standard error.
func (o Output) Both() []byte { return slices.Concat(o.Stdout, []byte("\n"), o.Stderr) }

// The most that an error shows of each stream.
const (
	shownLines = 20
	shownWidth = 400
)

// Unreadable is the error for a tool that failed and reported nothing that can be placed.
func (o Output) Unreadable() error {
	return o.Failure(fmt.Sprintf("exited with code %d and no findings that can be read", o.Code))
}

// Failure is an error that says what happened and shows the program's output beneath.
func (o Output) Failure(what string) error {
	message := []string{what}
	for _, stream := range [][]byte{o.Stderr, o.Stdout} {
		lines := slices.DeleteFunc(text.Lines(stream), func(line string) bool { return strings.TrimSpace(line) == "" })
		if extra := len(lines) - shownLines; extra > 1 {
			lines = slices.Replace(lines, shownLines/2, shownLines/2+extra, fmt.Sprintf("(%d more lines)", extra))
		}
		for _, line := range lines {
			message = append(message, text.Clip(o.site.Scrub(line), shownWidth))
		}
	}
	return errors.New(strings.Join(message, "\n"))
}

// Scrub makes the paths in a tool's message start at the root, so that it reads the same at every site.
func (s *Site) Scrub(message string) string {
	for _, root := range []string{s.Root, filepath.ToSlash(s.Root), s.Change.Root, filepath.ToSlash(s.Change.Root)} {
		if root != "" && strings.Contains(message, root) {
			message = strings.NewReplacer("\x00/", "", "\x00\\", "", "\x00", ".").Replace(mirror.Reroot(message, root, "\x00"))
		}
	}
	return message
}

// Locate turns a file's name as a tool printed it in dir into a path from the root. It reports
// false for a file outside the repository.
func (s *Site) Locate(dir, name string) (string, bool) {
	if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
		name = filepath.Join(s.Path(dir), name)
	}
	if file, ok := mirror.Within(s.Root, name); ok {
		return file, true
	}
	return mirror.Within(s.Change.Root, name)
}
