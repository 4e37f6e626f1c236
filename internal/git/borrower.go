package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Borrower describes a second repository that reads its objects from a first. It has the first's
// history, branches and tags, and none of its hooks, remotes or credentials. Nothing done in it
// reaches the first.
type Borrower struct {
	// Root is the top of its working tree.
	Root string
	// Head is a commit, or "" for one without files.
	Head string
	Refs Refs
	// Files, sorted by path, are its index. Stats say how each of them lies below Root.
	Files      []Entry
	Stats      []FileStat
	Conversion Conversion
	// Ignored are paths that it ignores whatever the patterns say.
	Ignored []string
}

// Refs are the branches and tags of a repository.
type Refs struct {
	// packed is in the format of packed-refs.
	packed []byte
	// current is the branch that is checked out, if any.
	current string
}

// Refs lists the branches, tags and remote-tracking branches.
func (r *Repo) Refs(ctx context.Context) (Refs, error) {
	packed, err := r.run(ctx, nil, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return Refs{}, err
	}
	current, err := r.CurrentBranch(ctx)
	return Refs{packed: packed, current: current}, err
}

// WriteBorrower creates the .git folder of a Borrower of r. It must not exist yet.
func (r *Repo) WriteBorrower(ctx context.Context, b Borrower) error {
	gitDir := filepath.Join(b.Root, ".git")
	for _, dir := range []string{"objects/info", "refs", "info"} {
		if err := os.MkdirAll(filepath.Join(gitDir, dir), 0o777); err != nil {
			return err
		}
	}
	head, err := r.borrowerHead(ctx, b, gitDir)
	if err != nil {
		return err
	}
	files := map[string]string{
		"HEAD":                    head + "\n",
		"config":                  r.borrowerConfig(gitDir, b.Conversion),
		"objects/info/alternates": filepath.ToSlash(r.objectsDir) + "\n",
		"packed-refs":             string(b.Refs.packed),
		"shallow":                 readOptional(filepath.Join(r.CommonDir, "shallow")),
		"info/attributes":         b.Conversion.Attributes,
		"info/exclude":            readOptional(filepath.Join(r.CommonDir, "info", "exclude")) + literalPatterns(b.Ignored),
	}
	for name, content := range files {
		if content == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(gitDir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return r.writeIndex(filepath.Join(gitDir, "index"), b.Files, b.Stats)
}

// borrowerHead returns the content of HEAD. It names the user's branch if that is at the right commit.
func (r *Repo) borrowerHead(ctx context.Context, b Borrower, gitDir string) (string, error) {
	if b.Head == r.Head && b.Refs.current != "" {
		return "ref: refs/heads/" + b.Refs.current, nil
	}
	if b.Head != "" {
		return b.Head, nil
	}
	const author = "Gatepost <gatepost@invalid> 0 +0000"
	commit := fmt.Sprintf("tree %s\nauthor %s\ncommitter %s\n\nNo base\n", r.treeish(""), author, author)
	borrower := r.with("GIT_OBJECT_DIRECTORY=" + filepath.Join(gitDir, "objects"))
	id, err := borrower.run(ctx, strings.NewReader(commit), "hash-object", "-w", "-t", "commit", "--stdin")
	return strings.TrimSpace(string(id)), err
}

// borrowerConfig also overrides the hooks and the credentials of the user's global config: an
// empty value clears a list.
func (r *Repo) borrowerConfig(gitDir string, conversion Conversion) string {
	settings := [][2]string{
		{"core.bare", "false"},
		{"core.filemode", fmt.Sprint(runtime.GOOS != "windows")},
		{"core.hooksPath", filepath.Join(gitDir, "hooks")},
		{"core.fsmonitor", ""},
		{"core.checkStat", "minimal"},
		{"core.trustctime", "false"},
		{"credential.helper", ""},
		{"http.extraHeader", ""},
		{"gc.auto", "0"},
		{"maintenance.auto", "false"},
	}
	if r.sha256 {
		settings = append(settings, [2]string{"core.repositoryFormatVersion", "1"}, [2]string{"extensions.objectFormat", "sha256"})
	}
	var config strings.Builder
	for _, setting := range append(settings, conversion.Settings...) {
		dot := strings.LastIndexByte(setting[0], '.')
		section, subsection, hasSubsection := strings.Cut(setting[0][:dot], ".")
		if hasSubsection {
			section += " " + configString(subsection)
		}
		fmt.Fprintf(&config, "[%s]\n\t%s = %s\n", section, setting[0][dot+1:], configString(setting[1]))
	}
	return config.String()
}

// literalPatterns returns ignore patterns, each after a line feed, that match exactly the paths.
func literalPatterns(paths []string) string {
	escaper := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	var patterns strings.Builder
	for _, path := range paths {
		patterns.WriteString("\n/" + escaper.Replace(path))
	}
	return patterns.String()
}
