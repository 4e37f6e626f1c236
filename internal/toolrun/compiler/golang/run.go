package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/toolrun"
)

// command is the go command in one module.
type command struct {
	dir string
	env []string
}

var errNoGo = errors.New("go is not installed, or not on PATH")

// settings are those that change what compiles.
var settings = []string{"GOVERSION", "GOOS", "GOARCH", "GOFLAGS", "GOEXPERIMENT", "CGO_ENABLED", "CGO_CFLAGS", "CC"}

func (c *command) cacheKey(ctx context.Context, v *toolrun.View, inWorkspace bool) ([]string, error) {
	dir := v.OnDisk(c.dir)
	if _, err := os.Stat(dir); err != nil {
		dir = os.TempDir()
	}
	// The snapshot's go.mod decides any switch from the installed toolchain.
	result, err := proc.Run(ctx, proc.Command{
		Args: slices.Concat([]string{"go", "env", "GOWORK"}, settings), Dir: dir,
		Env: slices.Concat(proc.ToolEnv(), c.env, []string{"GOTOOLCHAIN=local"}),
	})
	if errors.Is(err, proc.ErrNotFound) {
		return nil, errNoGo
	}
	work, rest, _ := strings.Cut(string(result.Stdout), "\n")
	// No key covers a workspace that the snapshot does not hold.
	inOutsideWorkspace := work != "" && work != "off" && !inWorkspace
	if err != nil || result.Code != 0 || inOutsideWorkspace {
		return nil, err
	}
	return []string{rest, os.Getenv("GOTOOLCHAIN")}, nil
}

// offlineToolchain returns the variables and flags under which the go command neither downloads
// a toolchain nor edits go.mod.
func (c *command) offlineToolchain(ctx context.Context, checkout *toolrun.Checkout) (env, flags []string, err error) {
	env = slices.Clone(c.env)
	out, err := checkout.Run(ctx, c.dir, append(slices.Clone(env), "GOPROXY=off"), "go", "env", "GOFLAGS")
	if err == nil && out.Code != 0 {
		env = append(env, "GOTOOLCHAIN=local")
		out, err = checkout.Run(ctx, c.dir, env, "go", "env", "GOFLAGS")
	}
	if errors.Is(err, proc.ErrNotFound) {
		return nil, nil, errNoGo
	}
	if bytes.Contains(out.Stdout, []byte("-mod=mod")) {
		flags = []string{"-mod=readonly"}
	}
	return env, flags, err
}

// listFields are the fields of listed.
const listFields = "-json=ImportPath,Name,Dir,Export,Standard,DepOnly,Imports,GoFiles,CgoFiles,IgnoredGoFiles,Error,DepsErrors"

// check compiles every package and its tests. Unlike go build and go vet, go list goes on past a
// package that fails, links nothing and tells which packages it could not reach.
func (c *command) check(ctx context.Context, checkout *toolrun.Checkout) (toolrun.Report, error) {
	env, flags, err := c.offlineToolchain(ctx, checkout)
	if err != nil {
		return toolrun.Report{}, err
	}
	list := func() (toolrun.Output, error) {
		args := slices.Concat([]string{"go", "list", "-e", "-export", "-deps", "-test", "-buildvcs=false", listFields}, flags, []string{"./..."})
		return checkout.Run(ctx, c.dir, env, args...)
	}
	out, err := list()
	if err == nil && bytes.Contains(out.Both(), []byte("does not contain modules listed in go.work")) {
		env = append(env, "GOWORK=off")
		out, err = list()
	}
	// The flag that lifts the limit of ten errors would keep a clean build from sharing the user's cache.
	if err == nil && bytes.Contains(out.Stdout, []byte("too many errors")) {
		flags = append(flags, "-gcflags=-e")
		out, err = list()
	}
	if err != nil {
		return toolrun.Report{}, err
	}
	packages, err := decodeList(out.Stdout)
	if out.Code != 0 || err != nil {
		out.Stdout = nil
		return toolrun.Report{}, out.Failure(fmt.Sprintf("go list exited with code %d", out.Code))
	}
	return newBuild(checkout, c.dir, packages).report()
}

func decodeList(data []byte) ([]*listed, error) {
	var packages []*listed
	decoder := json.NewDecoder(bytes.NewReader(data))
	for {
		p := &listed{}
		err := decoder.Decode(p)
		if errors.Is(err, io.EOF) {
			return packages, nil
		}
		if err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
}

// Read makes a report of what go build or go vet printed in dir. That does not say which packages
// an error kept from being compiled, so go list is asked.
func Read(ctx context.Context, checkout *toolrun.Checkout, dir string, out toolrun.Output) (toolrun.Report, error) {
	report := toolrun.Report{Findings: parseDiagnostics(checkout, dir, string(out.Both()))}
	if len(report.Findings) == 0 {
		return report, nil
	}
	reach, err := (&command{dir: dir}).check(ctx, checkout)
	report.Gaps = reach.Gaps
	if bytes.Contains(out.Both(), []byte("too many errors")) {
		report.Gaps = append(report.Gaps, toolrun.GapOf("it stops after ten old errors: add -gcflags=-e", report.Findings)...)
	}
	return report, err
}
