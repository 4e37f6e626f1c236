package hygiene

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
)

// maxHops is how many symlinks Linux follows in one path.
const maxHops = 40

// newlyBrokenLinks finds the symlinks that the change adds broken, or breaks by taking their target
// away. It lists the tree only if the change touches a symlink or removes a path.
func newlyBrokenLinks(ctx context.Context, pass *check.Pass) ([]finding.Finding, error) {
	c := pass.Change
	mayBreak := slices.ContainsFunc(c.Files, func(f change.File) bool {
		removed := f.Old.Path != "" && f.Old.Path != f.New.Path
		return removed || f.New.Mode == git.Symlink || f.Old.Mode == git.Symlink
	})
	if !mayBreak || slices.Contains(pass.Config.Hygiene.Ignore, ruleBrokenSymlink) {
		return nil, nil
	}
	broken, err := brokenLinks(ctx, c.Head)
	if err != nil || len(broken) == 0 {
		return nil, err
	}
	old, err := brokenLinks(ctx, c.Base)
	if err != nil {
		return nil, err
	}
	type link struct{ file, target string }
	wasBroken := map[link]bool{}
	renames := c.Renames()
	for _, f := range old {
		wasBroken[link{f.File, f.Subject}] = true
		wasBroken[link{renames[f.File], f.Subject}] = true
	}
	return slices.DeleteFunc(broken, func(f finding.Finding) bool {
		return wasBroken[link{f.File, f.Subject}] || !pass.Selects(f.File)
	}), nil
}

func brokenLinks(ctx context.Context, snapshot *change.Snapshot) ([]finding.Finding, error) {
	files, err := snapshot.Files(ctx)
	if err != nil {
		return nil, err
	}
	var links []change.Entry
	for _, file := range files {
		if file.Mode == git.Symlink {
			links = append(links, file)
		}
	}
	targets := make([]string, len(links))
	err = snapshot.Read(ctx, links, func(i int, c change.Content) error {
		targets[i] = string(c.Data)
		return nil
	})
	if err != nil {
		return nil, err
	}
	t := tree{files, map[string]string{}}
	for i, link := range links {
		t.targets[link.Path] = targets[i]
	}
	var findings []finding.Finding
	settings := newSettings(snapshot)
	for i, link := range links {
		missing, cause := t.follow(link.Path)
		if cause == "" || isSample(link.Path) {
			continue
		}
		if missing != "" {
			// An ignored target is one that a build or an install makes.
			ignored, err := settings.ignores(ctx, missing)
			if err != nil {
				return nil, err
			}
			if ignored {
				continue
			}
		}
		findings = append(findings, finding.Finding{
			Rule: ruleBrokenSymlink, File: link.Path, Subject: targets[i],
			Title: fmt.Sprintf("the symlink to %q is broken: %s", targets[i], cause),
			Hint:  "add its target, point it at a path in the repository, or remove it",
		})
	}
	return findings, nil
}

// tree is a snapshot's sorted entries, and the targets of its symlinks.
type tree struct {
	files   []change.Entry
	targets map[string]string
}

// follow resolves a path as a checkout would. If that fails it gives the cause, and the path that is
// missing, if one is. Nothing is known of what lies outside the repository or inside a submodule.
func (t tree) follow(file string) (missing, cause string) {
	at := "."
	rest := strings.Split(file, "/")
	for hops := 0; len(rest) > 0; {
		next := path.Join(at, rest[0])
		rest = rest[1:]
		mode := t.modeOf(next)
		target := t.targets[next]
		switch {
		case next == ".." || mode == git.Submodule:
			return "", ""
		case mode == 0 || mode.IsFile() && len(rest) > 0:
			missing = path.Join(next, path.Join(rest...))
			return missing, missing + " is not in the repository"
		case mode != git.Symlink:
			at = next
		case strings.HasPrefix(target, "/home/") || strings.HasPrefix(target, "/Users/"):
			return "", "it leads into one person's home folder"
		case path.IsAbs(target):
			return "", ""
		case hops == maxHops:
			return "", "it leads back to itself"
		default:
			hops++
			rest = append(strings.Split(target, "/"), rest...)
		}
	}
	return "", ""
}

// modeOf returns 0 for a path that does not exist.
func (t tree) modeOf(file string) git.Mode {
	byPath := func(entry change.Entry, file string) int { return strings.Compare(entry.Path, file) }
	if i, ok := slices.BinarySearchFunc(t.files, file, byPath); ok {
		return t.files[i].Mode
	}
	i, _ := slices.BinarySearchFunc(t.files, file+"/", byPath)
	if file == "." || i < len(t.files) && strings.HasPrefix(t.files[i].Path, file+"/") {
		return git.Folder
	}
	return 0
}
