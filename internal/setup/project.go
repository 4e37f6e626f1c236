package setup

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun/catalog"
)

// layout is what init learns about a repository's files.
type layout struct {
	// files are those of HEAD and the names at the root on disk, less the vendored ones, nearest
	// to the root first.
	files []string
	// vendored are the folders of other people's code that are committed.
	vendored []string
	// linters are those that the staged files configure.
	linters []catalog.Use
	// fixedBy is the file that has the present commit hook fix files, or "".
	fixedBy string
}

func readLayout(ctx context.Context, repo *git.Repo) (*layout, error) {
	committed, err := repo.Files(ctx, repo.Head)
	if err != nil {
		return nil, err
	}
	onDisk, err := os.ReadDir(repo.Root)
	if err != nil {
		return nil, err
	}
	p := &layout{}
	p.linters, err = stagedLinters(ctx, repo.Root)
	if err != nil {
		return nil, err
	}
	for _, entry := range onDisk {
		p.files = append(p.files, entry.Name())
	}
	for _, entry := range committed {
		if project.IsFixture(entry.Path) {
			continue
		}
		folders := strings.Split(path.Dir(entry.Path), "/")
		vendorAt := slices.IndexFunc(folders, project.IsVendorFolder)
		if vendorAt >= 0 {
			p.vendored = append(p.vendored, path.Join(folders[:vendorAt+1]...))
		} else {
			p.files = append(p.files, entry.Path)
		}
	}
	p.vendored = slices.Compact(p.vendored)
	slices.SortStableFunc(p.files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	p.fixedBy = p.fixingHook(repo.Root)
	return p, nil
}

// find returns the file nearest to the root whose name matches one of the patterns, or "".
func (p *layout) find(patterns ...string) string {
	for _, file := range p.files {
		for _, pattern := range patterns {
			matched, _ := path.Match(pattern, path.Base(file))
			if matched {
				return file
			}
		}
	}
	return ""
}

// config is the text of a new config. It excludes the vendored folders and turns on the checks on offer.
func (p *layout) config() string {
	var b strings.Builder
	b.WriteString("# yaml-language-server: $schema=https://raw.githubusercontent.com/" + actionAt("/") + "/gatepost.schema.json\n" + `
# A change is blamed only for what it adds. With no setting, Gatepost stops conflict markers,
# private keys, focused tests, debuggers, type errors, import cycles and altered vendored moves.
version: 1

# The severity that blocks: critical, major, minor, trivial, or none to only report.
fail_on: major

# The built-in bans. The last stops providers' tokens and passwords in URLs.
presets: [conflict-markers, private-keys, focused-tests, debuggers, secrets]

# Paths that are not scanned.
`)
	globs := p.excluded()
	if len(globs) > 0 {
		b.WriteString("exclude: [" + strings.Join(globs, ", ") + "]\n")
	} else {
		b.WriteString("# exclude: [\"generated/**\"]\n")
	}
	b.WriteString("\n# Your own rules. The hint under a finding shows how to let one line through.\n# bans:\n")
	for _, line := range text.Lines([]byte(p.exampleBan())) {
		b.WriteString("#   " + line + "\n")
	}
	for _, o := range offers {
		b.WriteString("\n# " + o.does + ".\n" + o.check + ": " + o.value + "\n")
	}
	b.WriteString("\n# Also stop files that a change leaves unformatted.\n# format: on\n")
	b.WriteString("\n# Have the commit hook fix what it can before it checks")
	if p.fixedBy != "" {
		b.WriteString(", as the hook in " + text.Printable(p.fixedBy) + " does.\nfix: on\n")
	} else {
		b.WriteString(".\n# fix: on\n")
	}
	return b.String()
}

// maxListedFolders is how many vendored folders a config names one by one.
const maxListedFolders = 5

// excluded lists globs for the vendored folders, quoted.
func (p *layout) excluded() (globs []string) {
	for _, dir := range p.vendored {
		hasWildcard := strings.ContainsAny(dir, `*?[]{}\!`)
		if len(p.vendored) > maxListedFolders || hasWildcard {
			dir = "**/" + path.Base(dir)
		}
		globs = append(globs, quoteJSON(dir+"/**"))
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

// exampleBan is a rule that suits the package nearest to the root.
func (p *layout) exampleBan() string {
	manifest := p.find(project.Manifests(project.GoModules, project.NPM, project.PyPI, project.Cargo)...)
	switch project.ManifestOf(manifest) {
	case project.GoModules:
		return "- id: no-ioutil\n  text: '\"io/ioutil\"'\n  message: Use os or io\n  paths: [\"**/*.go\"]"
	case project.NPM:
		return "- id: no-console\n  pattern: 'console\\.log\\('\n  message: Use the logger\n  paths: [\"**/*.{js,jsx,ts,tsx}\"]"
	case project.PyPI:
		return "- id: no-print\n  pattern: '^\\s*print\\('\n  message: Use logging\n  paths: [\"**/*.py\"]"
	case project.Cargo:
		return "- id: no-unwrap\n  text: .unwrap()\n  message: Return the error\n  paths: [\"**/*.rs\"]"
	}
	return "- id: no-env-files\n  paths: [\"**/.env\"]\n  message: Keep secrets out of git"
}
