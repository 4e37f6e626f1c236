package testenv

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/store/cache"
)

// root is found at start-up, before a test can change the working directory.
var root = moduleRoot()

// Root is the top of this module.
func Root() string { return root }

func moduleRoot() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		_, err := os.Stat(filepath.Join(dir, "go.mod"))
		if err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Go runs the go command at Root, in the environment that the process started with.
func Go(args ...string) (string, error) {
	binary, err := Find("go")
	if err != nil {
		return "", err
	}
	var env []string
	for name, value := range outer {
		env = append(env, name+"="+value)
	}
	result, err := proc.Run(context.Background(), proc.Command{Args: append([]string{binary}, args...), Dir: Root(), Env: env})
	if err == nil && result.Code != 0 {
		err = fmt.Errorf("go %s: %s", strings.Join(args, " "), result.Stderr)
	}
	return strings.TrimSpace(string(result.Stdout)), err
}

var goCache = sync.OnceValue(func() string {
	dir, _ := Go("env", "GOCACHE")
	return dir
})

// Binaries builds gatepost and the hook binaries, with the race detector if this process has it,
// and returns their folder. The folder lasts, so that an unchanged binary is not linked again.
var Binaries = sync.OnceValues(func() (string, error) {
	args := []string{"build"}
	info, ok := debug.ReadBuildInfo()
	if ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	dir := filepath.Join(filepath.Dir(goCache()), "gatepost-test-binaries", cache.Key(append(args, Root())...))
	unlock, err := store.Lock(context.Background(), dir+".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, err := Go(append(args, "-o", dir+string(filepath.Separator), "./cmd/...", "./hooks/...")...); err != nil {
		return "", err
	}
	// go test reuses a result until a file that the test looked at changes.
	return dir, filepath.WalkDir(Root(), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == ".git" && path != Root() {
			info, err := os.Lstat(path)
			if err == nil && info.IsDir() {
				return filepath.SkipDir
			}
		}
		if err == nil && strings.HasSuffix(path, ".go") {
			_, err = os.Stat(path)
		}
		return err
	})
})
