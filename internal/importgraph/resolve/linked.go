package resolve

import (
	"cmp"
	"path"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/tsconfig"
)

// requirement is how a package.json asks for a package.
type requirement struct {
	// dir is the folder at which a path in version starts.
	dir, version string
}

// requirementOf finds how the nearest package.json that depends on a name asks for it, with catalogs and
// overrides applied.
func (r *Resolver) requirementOf(dir, name string) requirement {
	var need requirement
	for dir := range upwards(dir) {
		if m := r.manifest(dir); m != nil && need.version == "" {
			need = requirement{dir, m.dependency(name)}
		}
		if need.version == "" {
			continue
		}
		w := r.workspace(dir)
		if catalog, ok := strings.CutPrefix(need.version, "catalog:"); ok && w.catalogEntry(catalog, name) != "" {
			need = requirement{dir, w.catalogEntry(catalog, name)}
		}
		if override := (requirement{dir, w.override(name)}); override.isLocal() {
			need = override
		}
	}
	return need
}

// folder is where the requirement leads, if it names a folder and not an archive.
func (q requirement) folder() (string, bool) {
	protocol, place, hasProtocol := strings.Cut(slashes(q.version), ":")
	if !hasProtocol {
		place = protocol
		protocol = ""
	}
	isPath := protocol == "file" || protocol == "link" || protocol == "portal"
	mayBePath := protocol == "" || protocol == "workspace"
	isArchive := strings.HasSuffix(place, ".tgz") || strings.HasSuffix(place, ".tar.gz") || strings.HasSuffix(place, ".tar")
	if isArchive || path.IsAbs(place) || strings.HasPrefix(place, "~/") {
		return "", false
	}
	return path.Join(q.dir, place), isPath || mayBePath && tsconfig.IsRelative(place)
}

func (q requirement) isLocal() bool {
	_, isFolder := q.folder()
	return isFolder || strings.HasPrefix(q.version, "workspace:")
}

// target splits what follows the protocol into the package that is meant, which an alias names, and its range.
func (q requirement) target(name string) (target, versions string) {
	_, rest, _ := strings.Cut(q.version, ":")
	if at := strings.LastIndexByte(rest, '@'); at > 0 {
		return rest[:at], rest[at+1:]
	}
	if rest == "" || strings.ContainsAny(rest[:1], "*^~<>=0123456789") {
		return name, rest
	}
	return rest, ""
}

// Declared reports whether the package that spec names is installed from outside the repository, by the
// word of a package.json at or above the file.
func (r *Resolver) Declared(file, spec string) bool {
	name, _ := splitPackage(spec)
	need := r.requirementOf(dirOf(file), name)
	return need.version != "" && !r.leadsInside(need)
}

// leadsInside reports whether a requirement is for a package of this repository, be it there or not.
func (r *Resolver) leadsInside(need requirement) bool {
	if dir, ok := need.folder(); ok {
		return !r.opaque(child(dir, project.PackageJSON))
	}
	return need.isLocal()
}

// localPackage finds the package of this repository that spec names when imported from dir: the
// importer's own, one that it links to, or a member of its workspace.
func (r *Resolver) localPackage(dir, spec string) (*manifest, string) {
	name, subpath := splitPackage(spec)
	need := r.requirementOf(dir, name)
	if folder, ok := need.folder(); ok {
		return r.linkedPackage(folder), subpath
	}
	protocol, _, _ := strings.Cut(need.version, ":")
	target, versions := name, ""
	if protocol == "workspace" || protocol == "npm" {
		target, versions = need.target(name)
	}
	for dir := range upwards(dir) {
		m := r.manifest(dir)
		w := r.workspace(dir)
		member := w.members[target]
		switch {
		case protocol == "npm":
			// Such an alias usually asks for a published copy. Yarn and pnpm may link a member that fits.
			if member != nil && (w.linksAliases || target == name && w.isYarn) && admits(versions, member.Version) {
				return member, subpath
			}
		case m != nil && m.Name == target && (m.Exports != nil || protocol == "workspace"):
			return m, subpath
		case member != nil:
			return member, subpath
		case protocol == "workspace" && w.members != nil && r.manifest(path.Join(dir, target)) != nil:
			return r.manifest(path.Join(dir, target)), subpath // Yarn's path from the workspace's root
		}
	}
	return nil, ""
}

// linkedPackage is the package in a folder that is depended on, which need have no package.json.
func (r *Resolver) linkedPackage(dir string) *manifest {
	if len(r.under(dir)) == 0 {
		return nil
	}
	return cmp.Or(r.manifest(dir), &manifest{dir: dir})
}

// admits reports whether a range of versions is open, or starts at the major number of a version.
func admits(versions, version string) bool {
	wanted, _, _ := strings.Cut(strings.TrimLeft(versions, "^~=v"), ".")
	major, _, _ := strings.Cut(version, ".")
	return wanted == "" || wanted == "*" || strings.HasPrefix(wanted, ">") || wanted == major
}
