package mirror

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// maxGoSource is the size of the largest Go file that is searched for go:embed.
const maxGoSource = 16 << 20

var (
	embedDirective = lazy.Regexp(`(?m)^[ \t]*//go:embed[ \t]+(.*)`)
	embedPattern   = lazy.Regexp("\"([^\"]+)\"|`([^`]+)`|(\\S+)")
)

// copyEmbedded puts copies in place of the links that a go:embed directive names, since the go
// command embeds nothing through a link. A package can embed only what is at or below its own
// folder, so only the Go files above a link are read.
func (l *layout) copyEmbedded(ctx context.Context) error {
	type source struct {
		dir *node
		id  string
	}
	sources := map[*origin][]source{}
	searched := map[string]bool{}
	for _, linked := range l.linked {
		for dir := path.Dir(linked); !searched[dir]; dir = path.Dir(dir) {
			searched[dir] = true
			folder := l.root.lookup(dir)
			if folder == nil {
				continue
			}
			for name, n := range folder.children {
				if n.origin != nil && project.CompiledAs(name) == project.Go {
					sources[n.origin] = append(sources[n.origin], source{folder, n.id})
				}
			}
		}
	}
	for from, files := range sources {
		ids := make([]string, len(files))
		for i, file := range files {
			ids[i] = file.id
		}
		patterns := make([][]string, len(files))
		err := from.repo.ReadObjects(ctx, ids, maxGoSource, func(i int, blob git.Object) error {
			patterns[i] = embedPatterns(string(blob.Data))
			return nil
		})
		if err != nil {
			return err
		}
		for i, file := range files {
			for _, pattern := range patterns[i] {
				file.dir.copyMatches(strings.Split(pattern, "/"))
			}
		}
	}
	return nil
}

// embedPatterns lists the patterns of a Go file's go:embed directives. One in a string or a block
// comment counts too, which costs only a copy.
func embedPatterns(code string) (patterns []string) {
	if !strings.Contains(code, "//go:embed") {
		return nil
	}
	for _, directive := range embedDirective().FindAllStringSubmatch(code, -1) {
		for _, forms := range embedPattern().FindAllStringSubmatch(directive[1], -1) {
			patterns = append(patterns, strings.TrimPrefix(forms[1]+forms[2]+forms[3], "all:"))
		}
	}
	return patterns
}

// copyMatches replaces the stand-ins on the way to what a pattern matches, and all below that.
// The pattern is split at its slashes; an empty one matches everything.
func (n *node) copyMatches(pattern []string) {
	for name, child := range n.children {
		rest := pattern
		if len(pattern) > 0 {
			matches, _ := path.Match(pattern[0], name)
			if !matches {
				continue
			}
			rest = pattern[1:]
		}
		if child.isStandIn {
			child = unfold(child)
			n.children[name] = child
		}
		child.copyMatches(rest)
	}
}

// unfold returns a copy for a stand-in for a file, and a folder of stand-ins for that of a folder.
func unfold(standIn *node) *node {
	info, err := os.Lstat(standIn.target)
	if err != nil || info.Mode()&^fs.ModeDir&fs.ModeType != 0 {
		return standIn
	}
	if !info.IsDir() {
		return copyOf(standIn.target, Version(info), info.Mode())
	}
	folder := newFolder()
	entries, _ := os.ReadDir(standIn.target)
	for _, entry := range entries {
		if entry.Name() != ".git" {
			folder.children[entry.Name()] = standInFor(filepath.Join(standIn.target, entry.Name()))
		}
	}
	return folder
}
