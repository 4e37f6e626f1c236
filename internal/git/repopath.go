package git

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/internal/proc"
)

// RepositoryPath turns a name from the command line into a path from the root. The file need
// not exist, and is not followed if it is a symlink. As in git, ":/" stands for the root.
func RepositoryPath(root, name string) (string, error) {
	if rest, ok := strings.CutPrefix(name, ":/"); ok {
		name = filepath.Join(root, rest)
	}
	abs, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	if root == "" {
		return "", fmt.Errorf("%s: there is no working tree here: run from one", name)
	}
	if resolved(abs) == root {
		return ".", nil
	}
	rel, err := filepath.Rel(root, filepath.Join(resolved(filepath.Dir(abs)), filepath.Base(abs)))
	if err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s is outside the repository", name)
	}
	return filepath.ToSlash(rel), nil
}

// Argument spells a path from the root as a shell word that names it to Gatepost in any folder.
func Argument(path string) string { return proc.Word(":/" + path) }

// Pathspec is Argument for git, which would take some characters for wildcards.
func Pathspec(path string) string {
	if path == "." {
		return ":/"
	}
	if strings.ContainsAny(path, `*?[\`) || strings.IndexAny(path, ":/!^") == 0 {
		return proc.Word(":(top,literal)" + path)
	}
	return Argument(path)
}

// resolved follows the symlinks in as much of a path as exists, as git has done for the root.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolved(dir), filepath.Base(path))
	}
	return path
}
