package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/review"
	"github.com/gatepost/gatepost/internal/review/learnings"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

type learningsCmd struct {
	Paths  []string `arg:"" optional:"" name:"path" help:"Only the learnings for these files and folders."`
	Format string   `enum:"text,json" default:"text" help:"Output format: ${enum}."`
}

func (c *learningsCmd) Run(ctx context.Context, streams terminal.Streams) error {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	defer repo.Close()
	if repo.Root == "" {
		return errors.New("there is no working tree here: run from one")
	}
	found, err := review.OnDisk(repo.Root).Learnings()
	if err != nil {
		return err
	}
	none := "No learnings."
	if len(c.Paths) > 0 {
		paths, err := filesAt(repo.Root, c.Paths)
		if err != nil {
			return err
		}
		found, none = learnings.InScope(found, paths), "No learnings in scope for "+text.Printable(text.List(c.Paths, 5))+"."
	}
	if c.Format == "json" {
		return terminal.WriteJSON(streams.Out, append([]learnings.Learning{}, found...))
	}
	if len(found) == 0 {
		streams.Printf("%s\n", none)
	}
	for i, l := range found {
		streams.Printf("%s%s", "\n"[:min(i, 1)], l)
	}
	return nil
}

// filesAt turns names into paths from the root. A folder stands for the files in it too, and a
// file need not exist yet.
func filesAt(root string, names []string) ([]string, error) {
	var paths []string
	for _, name := range names {
		at, err := git.RepositoryPath(root, name)
		if err != nil {
			return nil, err
		}
		paths = append(paths, at)
		// What cannot be listed adds nothing to the name itself.
		_ = fs.WalkDir(os.DirFS(filepath.Join(root, at)), ".", func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
				return fs.SkipDir
			}
			paths = append(paths, path.Join(at, file))
			return nil
		})
	}
	return paths, nil
}
