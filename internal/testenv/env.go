// Package testenv builds, from nothing, the world that tests and benchmarks run in: a private
// home, a PATH of chosen programs, real repositories and the real binaries.
//
// A package calls Main from its TestMain, which replaces the environment, so that no credential or
// setting of the machine reaches a test. A test then asks for what it uses: Need for a program,
// NewRepo for a repository, and Binary for one of ours.
package testenv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/proc"
)

// outer is the environment that the process started with.
var outer = func() map[string]string {
	env := map[string]string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	return env
}()

// Outer returns a variable of the environment that the process started with.
func Outer(name string) string { return outer[name] }

// basics are on every test's PATH, if the machine has them. Nothing else is, unless a test
// Needs it, so that no model CLI or stray tool can ever be started.
var basics = strings.Fields(`git sh bash env cat cp mv rm ln ls mkdir rmdir chmod touch sed grep awk sort uniq head tail wc tr
	cut find xargs sleep kill dirname basename readlink realpath uname mktemp true false test printf echo cmp diff tee dd date expr seq`)

// Main is a TestMain that replaces the process's environment with one built from nothing.
func Main(m *testing.M) {
	home, err := os.MkdirTemp("", "gatepost-test-")
	if err == nil {
		err = Isolate(home)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "testenv:", err)
		os.Exit(1)
	}
	code := m.Run()
	_ = os.RemoveAll(home)
	os.Exit(code)
}

// Isolate replaces the process's environment with Environ(home).
func Isolate(home string) error {
	env, err := Environ(home)
	if err != nil {
		return err
	}
	os.Clearenv()
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

// Environ fills a home folder and returns the environment that lives in it. PATH is home/bin.
func Environ(home string) ([]string, error) {
	bin := filepath.Join(home, "bin")
	gitConfig := "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n" +
		"[gc]\nauto = 0\n[maintenance]\nauto = false\n[advice]\ndetachedHead = false\n[protocol \"file\"]\nallow = always\n"
	if err := errors.Join(os.MkdirAll(bin, 0o777), os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o666)); err != nil {
		return nil, err
	}
	for _, name := range basics {
		err := Link(bin, name)
		if err != nil && !errors.Is(err, proc.ErrNotFound) {
			return nil, err
		}
	}
	env := []string{
		"HOME=" + home, "PATH=" + bin, "LC_ALL=C.UTF-8", "TZ=UTC", "GATEPOST_CACHE=" + filepath.Join(home, "cache"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=true",
		"GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z",
		"GOTOOLCHAIN=local", "GOPROXY=off", "GOFLAGS=-buildvcs=false", "GORACE=atexit_sleep_ms=0",
	}
	// Sharing the build cache spares each test a compile of the standard library, and cargo is
	// often only rustup's proxy for a toolchain in the real home.
	cache := goCache()
	if cache != "" {
		env = append(env, "GOCACHE="+cache)
	}
	return append(env, "RUSTUP_HOME="+outerPath("RUSTUP_HOME", ".rustup")), nil
}

func outerPath(variable, inHome string) string {
	if path := outer[variable]; path != "" {
		return path
	}
	return filepath.Join(outer["HOME"], inHome)
}

// Find returns where a program is on the PATH that the process started with.
func Find(name string) (string, error) {
	for _, dir := range filepath.SplitList(outer["PATH"]) {
		path, err := proc.LookPath(filepath.Join(dir, name))
		if err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s: %w", name, proc.ErrNotFound)
}

// Link puts one of the machine's programs into a folder that is on a test's PATH.
func Link(bin, name string) error {
	path, err := Find(name)
	if err != nil {
		return err
	}
	err = os.Symlink(path, filepath.Join(bin, name))
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Need puts programs on the PATH that Main built, or skips the test if one is not installed.
// CI installs them all and fails on a skip.
func Need(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		if err := Link(filepath.Join(os.Getenv("HOME"), "bin"), name); err != nil {
			t.Skipf("needs %v; `source .ci/tools` installs it", err)
		}
	}
}

// ToolsPath returns a file or folder that .ci/tools installed, such as "npm/node_modules/eslint",
// or skips the test.
func ToolsPath(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(outer["GATEPOST_TOOLS"], name)
	_, err := os.Stat(path)
	if outer["GATEPOST_TOOLS"] == "" || err != nil {
		t.Skipf("needs %s; `source .ci/tools` installs it", name)
	}
	return path
}
