package toolrun

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/store/cache"
	"github.com/gatepost/gatepost/internal/toolrun/mirror"
)

// FileVersion changes when the file that a name leads to does. It is empty if there is none.
func FileVersion(name string) string {
	info, err := os.Stat(name)
	if err != nil {
		return ""
	}
	return mirror.Version(info)
}

// installRecords are the files in node_modules that tell what is installed there, without naming
// a place or a time: those of npm, pnpm and Yarn, and Prisma's generated client.
var installRecords = []string{".package-lock.json", ".pnpm/lock.yaml", ".yarn-integrity", ".yarn-state.yml", ".prisma/client/index.d.ts"}

// Installed identifies the packages in every node_modules and virtual environment of the working tree.
func (v *View) Installed() ([]string, error) {
	parts, err := v.session.installed()
	return slices.Clone(parts), err
}

func (s *session) listInstalled() ([]string, error) {
	d, err := s.disk()
	if err != nil {
		return nil, err
	}
	var parts []string
	for _, extra := range d.extras {
		dir := filepath.Join(s.repo.Root, extra.Path)
		switch extra.Kind {
		case mirror.NodeModules:
			parts = append(parts, extra.Path, Listing(dir))
			parts = append(parts, installedVersions(dir))
		case mirror.Virtualenv:
			parts = append(parts, extra.Path, PythonPackages(dir))
		}
	}
	return parts, nil
}

// PythonPackages names what is installed in a Python environment, given the folder above its bin.
// It is empty if that is none.
func PythonPackages(prefix string) string {
	names := ""
	for _, dir := range sitePackages(prefix) {
		names += Listing(dir)
	}
	return names
}

// installedVersions tells which versions a node_modules holds: by its records or, where the package manager
// keeps none, by the packages' manifests.
func installedVersions(dir string) string {
	var versions []byte
	for _, record := range installRecords {
		data, _ := os.ReadFile(filepath.Join(dir, record))
		versions = append(versions, data...)
	}
	if len(versions) > 0 {
		return cache.Key(string(versions))
	}
	packages := os.DirFS(dir)
	for _, pattern := range []string{"*/", "@*/*/"} {
		manifests, _ := fs.Glob(packages, pattern+project.PackageJSON)
		for _, manifest := range manifests {
			// A link's target is another node_modules, or a package of the snapshot.
			if _, err := os.Readlink(filepath.Join(dir, manifest, "..")); err != nil {
				data, _ := fs.ReadFile(packages, manifest)
				versions = append(versions, data...)
			}
		}
	}
	return cache.Key(string(versions))
}

// Listing names the packages in a folder of them. Python's carry their versions in their names.
func Listing(dir string) string {
	var names strings.Builder
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case name[0] == '@':
			names.WriteString(name + "/" + Listing(filepath.Join(dir, name)))
		case name[0] != '.' && name != "__pycache__":
			names.WriteString(name + "/")
		}
	}
	return names.String()
}

// maxScriptSize is the size of the largest program that is read to tell its version.
const maxScriptSize = 1 << 20

// ProgramVersion changes when a program is replaced. One that is installed in the working tree
// goes by its content and its package's, so that equal installs in two working trees agree.
func (v *View) ProgramVersion(program string) string {
	resolved, err := filepath.EvalSymlinks(program)
	if err != nil {
		return ""
	}
	info, err := os.Stat(resolved)
	_, inside := mirror.Within(v.Change.Root, resolved)
	isProjectScript := err == nil && inside && info.Size() <= maxScriptSize
	if !isProjectScript {
		return resolved + FileVersion(resolved)
	}
	script, _ := os.ReadFile(resolved)
	manifest, _ := os.ReadFile(filepath.Join(resolved, "..", "..", project.PackageJSON))
	return cache.Key(strings.ReplaceAll(string(script), v.Change.Root, ""), string(manifest))
}
