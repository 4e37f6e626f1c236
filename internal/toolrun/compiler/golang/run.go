package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/finding"
)

// command is the go command in one module.
type command struct {
	dir string
	env []string
	// tagSets are the build tags that changed files ask for. Each set takes one more build.
	tagSets []string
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
	return []string{rest, os.Getenv("GOTOOLCHAIN"), strings.Join(c.tagSets, " ")}, nil
}

// lister runs go list in one checkout.
type lister struct {
	checkout   *toolrun.Checkout
	dir        string
	env, flags []string
	// userTags are the build tags in GOFLAGS.
	userTags string
	// allErrors lifts the limit of ten errors, which keeps a build from sharing the user's cache.
	allErrors bool
}

var tagsFlag = lazy.Regexp(`-tags=(\S+)`)

// newLister sets the go command up so that it neither downloads a toolchain nor edits go.mod.
func (c *command) newLister(ctx context.Context, checkout *toolrun.Checkout) (*lister, error) {
	l := &lister{checkout: checkout, dir: c.dir, env: slices.Clone(c.env)}
	out, err := checkout.Run(ctx, c.dir, append(slices.Clone(l.env), "GOPROXY=off"), "go", "env", "GOFLAGS")
	if err == nil && out.Code != 0 {
		l.env = append(l.env, "GOTOOLCHAIN=local")
		out, err = checkout.Run(ctx, c.dir, l.env, "go", "env", "GOFLAGS")
	}
	if errors.Is(err, proc.ErrNotFound) {
		return nil, errNoGo
	}
	if bytes.Contains(out.Stdout, []byte("-mod=mod")) {
		l.flags = []string{"-mod=readonly"}
	}
	if match := tagsFlag().FindSubmatch(out.Stdout); match != nil {
		l.userTags = string(match[1])
	}
	return l, err
}

// check compiles every package and its tests, and then again with each set of tags.
func (c *command) check(ctx context.Context, checkout *toolrun.Checkout) (toolrun.Report, error) {
	l, err := c.newLister(ctx, checkout)
	if err != nil {
		return toolrun.Report{}, err
	}
	var all toolrun.Report
	read := map[string]bool{}
	for _, tags := range append([]string{""}, c.tagSets...) {
		packages, err := l.compile(ctx, tags)
		if err != nil {
			return all, err
		}
		b := newBuild(ctx, checkout, c.dir, packages, tags)
		report, err := b.report()
		all.Findings = append(all.Findings, report.Findings...)
		all.Gaps = append(all.Gaps, report.Gaps...)
		if err != nil {
			return all, err
		}
		b.markRead(read)
	}
	all.Skipped, err = unread(ctx, checkout, c.dir, read)
	all.SkippedWhy = "on this platform, with these tags, or in a folder or file whose name starts with _ or a dot"
	return all, err
}

// unread lists the Go files of the module in dir that are in no package that was built.
func unread(ctx context.Context, checkout *toolrun.Checkout, dir string, read map[string]bool) (skipped []string, err error) {
	files, err := checkout.Files(ctx)
	for _, file := range files {
		isLeftOut := isGo(file.Path) && !read[file.Path] && toolrun.Under(dir, file.Path) && !project.IsForeign(file.Path)
		if isLeftOut && path.Dir(checkout.Nearest(ctx, path.Dir(file.Path), project.GoMod)) == dir {
			skipped = append(skipped, file.Path)
		}
	}
	return skipped, err
}

// compile builds the module with more tags. Unlike go build and go vet, go list goes on past a package that
// fails, links nothing and tells which packages it could not reach.
func (l *lister) compile(ctx context.Context, tags string) ([]*listed, error) {
	var flags []string
	if tags != "" {
		flags = []string{"-tags=" + strings.Trim(l.userTags+","+tags, ",")}
	}
	packages, err := l.list(ctx, flags)
	if err != nil {
		return nil, err
	}
	afresh, err := l.headerFlags(ctx, packages)
	if err != nil || len(afresh) == 0 {
		return packages, err
	}
	return l.list(ctx, append(flags, afresh...))
}

// listFields are the fields of listed.
const listFields = "-json=ImportPath,Name,Dir,Export,Standard,DepOnly,Imports,GoFiles,CgoFiles,SFiles,IgnoredGoFiles,Error,DepsErrors"

func (l *lister) list(ctx context.Context, flags []string) ([]*listed, error) {
	run := func() (toolrun.Output, error) {
		args := append([]string{"go", "list", "-e", "-export", "-deps", "-test", "-buildvcs=false", listFields}, l.flags...)
		if l.allErrors {
			args = append(args, "-gcflags=-e")
		}
		return l.checkout.Run(ctx, l.dir, l.env, slices.Concat(args, flags, []string{"./..."})...)
	}
	out, err := run()
	if err == nil && bytes.Contains(out.Both(), []byte("does not contain modules listed in go.work")) {
		l.env = append(l.env, "GOWORK=off")
		out, err = run()
	}
	if err == nil && !l.allErrors && bytes.Contains(out.Stdout, []byte("too many errors")) {
		l.allErrors = true
		out, err = run()
	}
	if err != nil {
		return nil, err
	}
	packages, err := decodeList(out.Stdout)
	if out.Code != 0 || err != nil {
		out.Stdout = nil
		return nil, out.Failure(fmt.Sprintf("go list exited with code %d", out.Code))
	}
	return packages, nil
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
	// Only go list tells the package of an error that a //line directive sends astray.
	for i, f := range report.Findings {
		at := slices.IndexFunc(reach.Findings, func(listed finding.Finding) bool {
			return listed.Title == f.Title && strings.HasPrefix(listed.Body, redirected)
		})
		if at >= 0 && isAstray(ctx, checkout, f) {
			report.Findings[i] = reach.Findings[at]
			reach.Findings = slices.Delete(reach.Findings, at, at+1)
		}
	}
	if bytes.Contains(out.Both(), []byte("too many errors")) {
		report.Gaps = append(report.Gaps, toolrun.GapOf("it stops after ten old errors: add -gcflags=-e", report.Findings)...)
	}
	return report, err
}
