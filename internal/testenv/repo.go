package testenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/proc"
)

// Repo is a real repository in a temporary folder. Its package's TestMain must be Main.
type Repo struct {
	Dir string
	t   testing.TB
}

// NewRepo runs `git init` with the given flags.
func NewRepo(t testing.TB, flags ...string) *Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &Repo{dir, t}
	r.Git(append([]string{"init", "--quiet", "--template="}, flags...)...)
	return r
}

// At returns a Repo for another folder, such as a clone or a linked worktree.
func (r *Repo) At(dir string) *Repo { return &Repo{dir, r.t} }

// Run runs a program in the repository. The project's own binaries go by their bare names.
func (r *Repo) Run(args ...string) proc.Result {
	r.t.Helper()
	if strings.HasPrefix(args[0], "gatepost") {
		args = append([]string{Binary(r.t, args[0])}, args[1:]...)
	}
	result, err := proc.Run(r.t.Context(), proc.Command{Args: args, Dir: r.Dir, Env: os.Environ()})
	if err != nil {
		r.t.Fatal(err)
	}
	return result
}

// Binary returns the path of one of the project's binaries.
func Binary(t testing.TB, name string) string {
	t.Helper()
	dir, err := Binaries()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, name)
}

// Git runs a git command that must succeed, and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	result := r.Run(append([]string{"git"}, args...)...)
	if result.Code != 0 {
		r.t.Fatalf("git %s: %s%s", strings.Join(args, " "), result.Stdout, result.Stderr)
	}
	return strings.TrimSpace(string(result.Stdout))
}

// Write creates or replaces files, given by their paths from the root.
func (r *Repo) Write(files map[string]string) {
	r.t.Helper()
	for name, content := range files {
		path := filepath.Join(r.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			r.t.Fatal(err)
		}
	}
}

// Stage writes files and stages everything.
func (r *Repo) Stage(files map[string]string) {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
}

// Commit writes files, commits everything without hooks and returns the commit's id.
func (r *Repo) Commit(files map[string]string) string {
	r.t.Helper()
	r.Stage(files)
	r.Git("commit", "--quiet", "--no-verify", "--allow-empty", "--message=change")
	return r.Git("rev-parse", "HEAD")
}
