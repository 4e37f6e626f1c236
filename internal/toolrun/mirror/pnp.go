package mirror

import (
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// isPnPMap reports whether a file is the one in which Yarn's Plug'n'Play lists where packages lie.
func isPnPMap(file string) bool {
	name := path.Base(file)
	return name == ".pnp.cjs" || name == ".pnp.js" || name == ".pnp.data.json"
}

var (
	packageLocation = lazy.Regexp(`("packageLocation": *")([^"]+)"`)
	// virtualLocation is how Yarn spells a package once for each set of its peers: a folder, an
	// instance in it, how many folders to go up from the first, and the way down from there.
	virtualLocation = lazy.Regexp(`^(.*/)((?:__virtual__|\$\$virtual)/[^/]+)/(\d+)/(.*)$`)
)

// addPnPMap adds a copy of a map, whatever its size.
func (l *layout) addPnPMap(file string, extra Extra) {
	dir := path.Dir(file)
	mapping := copyOf(filepath.Join(l.disk, file), extra.Version, extra.mode)
	mapping.adapt = func(content string) string { return l.relocatePnP(dir, content) }
	l.root.add(file, mapping)
	l.pnpMaps = append(l.pnpMaps, mapping)
}

// relocatePnP adapts the Plug'n'Play map of the project in dir to the mirror. The map's paths are
// relative, and Node must reach each package by that very path, with no link on the way. So a
// package that the mirror does not hold itself gets the path from the mirror to where it really is.
func (l *layout) relocatePnP(dir, content string) string {
	return packageLocation().ReplaceAllStringFunc(content, func(field string) string {
		parts := packageLocation().FindStringSubmatch(field)
		return parts[1] + l.relocatePackage(dir, parts[2]) + `"`
	})
}

func (l *layout) relocatePackage(dir, location string) string {
	virtual := virtualLocation().FindStringSubmatch(location)
	if virtual == nil {
		if way, ok := l.wayToDisk(dir, path.Join(dir, location)); ok {
			return way + "/"
		}
		return location
	}
	parent := path.Join(dir, virtual[1])
	levels, _ := strconv.Atoi(virtual[3])
	way, ok := l.wayToDisk(parent, path.Join(parent, strings.Repeat("../", levels), virtual[4]))
	if !ok {
		return location
	}
	levels = strings.Count(way, "../")
	return virtual[1] + virtual[2] + "/" + strconv.Itoa(levels) + "/" + way[levels*len("../"):] + "/"
}

// wayToDisk returns the relative path from a folder of the mirror to a place in or near the working
// tree. Both are given from the root. It reports false if the mirror has that place itself.
func (l *layout) wayToDisk(from, place string) (string, bool) {
	if l.holds(place) {
		return "", false
	}
	way, err := filepath.Rel(filepath.Join(l.mirrored, from), filepath.Join(l.disk, place))
	return filepath.ToSlash(way), err == nil
}

// holds reports whether a path from the root stays in the mirror, and passes no stand-in.
func (l *layout) holds(place string) bool {
	if !filepath.IsLocal(place) {
		return false
	}
	n := l.root
	for name := range strings.SplitSeq(place, "/") {
		n = n.children[name]
		if n == nil || n.mode != git.Folder {
			break
		}
	}
	return n == nil || !n.isStandIn
}
