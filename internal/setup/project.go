package setup

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
)

// layout is what init learns about a repository's files.
type layout struct {
	// files are those of HEAD and the names at the root on disk, less the vendored ones, nearest
	// to the root first.
	files []string
	// vendored are the folders of other people's code that are committed.
	vendored []string
}

func survey(ctx context.Context, repo *git.Repo) (*layout, error) {
	committed, err := repo.Files(ctx, repo.Head)
	if err != nil {
		return nil, err
	}
	onDisk, err := os.ReadDir(repo.Root)
	if err != nil {
		return nil, err
	}
	p := &layout{}
	for _, entry := range onDisk {
		p.files = append(p.files, entry.Name())
	}
	for _, entry := range committed {
		dirs := strings.Split(path.Dir(entry.Path), "/")
		if slices.Contains(dirs, "testdata") {
			continue
		}
		if i := slices.IndexFunc(dirs, isVendored); i >= 0 {
			p.vendored = append(p.vendored, path.Join(dirs[:i+1]...))
		} else {
			p.files = append(p.files, entry.Path)
		}
	}
	p.vendored = slices.Compact(p.vendored)
	slices.SortStableFunc(p.files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return p, nil
}

func isVendored(dir string) bool {
	return dir == "vendor" || dir == "third_party" || dir == "node_modules"
}

// find returns the file nearest to the root whose name matches one of the patterns, or "".
func (p *layout) find(patterns ...string) string {
	for _, file := range p.files {
		if slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(pattern, path.Base(file))
			return matched
		}) {
			return file
		}
	}
	return ""
}

// config changes no default but for the folders that it excludes. The rest is examples.
func (p *layout) config() string {
	var b strings.Builder
	b.WriteString("# yaml-language-server: $schema=https://raw.githubusercontent.com/" + actionAt("/") + "/gatepost.schema.json\n" + `
# A change is blamed only for what it adds. With no setting, Gatepost stops conflict markers,
# private keys, focused tests, debuggers, type errors, import cycles and altered vendored moves.
version: 1

# The severity that blocks: critical, major, minor, trivial, or none to only report.
fail_on: major

# Paths that are not scanned.
`)
	if globs := p.excluded(); len(globs) > 0 {
		b.WriteString("exclude: [" + strings.Join(globs, ", ") + "]\n")
	} else {
		b.WriteString("# exclude: [\"generated/**\"]\n")
	}
	b.WriteString("\n# Your own rules. To let one line through: gatepost:allow ID -- the reason\n# bans:\n")
	for _, line := range text.Lines([]byte(p.exampleBan())) {
		b.WriteString("#   " + line + "\n")
	}
	b.WriteString("\n# Also stop files that a change leaves unformatted.\n# format: on\n")
	return b.String()
}

// excluded lists globs for the vendored folders, quoted.
func (p *layout) excluded() (globs []string) {
	for _, dir := range p.vendored {
		if len(p.vendored) > 5 || strings.ContainsAny(dir, `*?[]{}\!`) {
			dir = "**/" + path.Base(dir)
		}
		globs = append(globs, quoteJSON(dir+"/**"))
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

func (p *layout) exampleBan() string {
	switch path.Base(p.find("go.mod", "package.json", "pyproject.toml", "setup.py", "Cargo.toml")) {
	case "go.mod":
		return "- id: no-ioutil\n  text: '\"io/ioutil\"'\n  message: Use os or io\n  paths: [\"**/*.go\"]"
	case "package.json":
		return "- id: no-console\n  pattern: 'console\\.log\\('\n  message: Use the logger\n  paths: [\"**/*.{js,jsx,ts,tsx}\"]"
	case "pyproject.toml", "setup.py":
		return "- id: no-print\n  pattern: '^\\s*print\\('\n  message: Use logging\n  paths: [\"**/*.py\"]"
	case "Cargo.toml":
		return "- id: no-unwrap\n  text: .unwrap()\n  message: Return the error\n  paths: [\"**/*.rs\"]"
	}
	return "- id: no-env-files\n  paths: [\"**/.env\"]\n  message: Keep secrets out of git"
}
