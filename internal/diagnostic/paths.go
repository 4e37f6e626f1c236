package diagnostic

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/pkg/change"
)

// resolver turns the many ways in which tools spell a path into a path from the root.
type resolver struct {
	ctx      context.Context
	snapshot *change.Snapshot
	// roots are the spellings of the root, each ending in a slash.
	roots []string
	dir   string

	resolved map[string]string
	// named lists the snapshot's files under their lower-case base names, once that is needed.
	named map[string][]string
	err   error
}

func newResolver(ctx context.Context, origin Origin) *resolver {
	r := &resolver{ctx: ctx, snapshot: origin.Snapshot, resolved: map[string]string{}}
	if origin.Root != "" {
		r.roots = []string{strings.TrimSuffix(slashed(origin.Root), "/") + "/"}
		resolved, err := filepath.EvalSymlinks(origin.Root)
		if err == nil && resolved != origin.Root {
			r.roots = append(r.roots, slashed(resolved)+"/")
		}
	}
	r.dir = slashed(origin.Dir)
	if isAbsolute(r.dir) {
		r.dir, _ = r.underRoot(r.dir + "/")
	}
	return r
}

// slashed spells a path of any system with forward slashes and an upper-case drive.
func slashed(name string) string {
	name = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "//?/")
	rest := strings.TrimPrefix(name, "/")
	if hasDrive(rest) {
		name = strings.ToUpper(rest[:1]) + rest[1:]
	}
	return path.Clean(name)
}

// hasDrive reports whether a slashed path starts as C:/ does.
func hasDrive(name string) bool {
	if len(name) < 3 || name[1:3] != ":/" {
		return false
	}
	letter := name[0]
	return 'a' <= letter && letter <= 'z' || 'A' <= letter && letter <= 'Z'
}

func isAbsolute(name string) bool { return strings.HasPrefix(name, "/") || hasDrive(name) }

// fromURI returns the path that a URI reference names. It decodes once, and a plus stays a plus.
func fromURI(uri string) string {
	if len(uri) > 5 && strings.EqualFold(uri[:5], "file:") {
		uri = uri[5:]
		if rest, ok := strings.CutPrefix(uri, "//"); ok {
			uri = strings.TrimPrefix(rest, "localhost")
		}
	}
	if decoded, err := url.PathUnescape(uri); err == nil {
		return decoded
	}
	return uri
}

// underRoot returns the part of an absolute path below the root. On a drive, letter case does not count.
func (r *resolver) underRoot(name string) (string, bool) {
	for _, root := range r.roots {
		if len(name) < len(root) {
			continue
		}
		start, rest := name[:len(root)], name[len(root):]
		if start == root || hasDrive(root) && strings.EqualFold(start, root) {
			return rest, true
		}
	}
	return "", false
}

// relativise takes the root out of a message, which then reads the same wherever the tool ran.
func (r *resolver) relativise(message string) string {
	for _, root := range r.roots {
		if root != "/" && strings.Contains(message, root) {
			message = strings.ReplaceAll(message, "file://"+root, "")
			message = strings.ReplaceAll(message, root, "")
		}
	}
	return message
}

// isRoot reports whether a tool's path stands for the project as a whole.
func (r *resolver) isRoot(spelled string) bool {
	name := slashed(fromURI(spelled))
	rest, ok := r.underRoot(name + "/")
	return name == "." || ok && rest == ""
}

// resolve returns the path from the root, or nothing for a file outside the repository.
func (r *resolver) resolve(spelled string) string {
	file, ok := r.resolved[spelled]
	if !ok && !r.isRoot(spelled) {
		file = r.search(spelled)
		r.resolved[spelled] = file
	}
	return file
}

// search tries what a path plainly means before it guesses. A path that leads nowhere is kept
// as long as it stays inside the repository.
func (r *resolver) search(spelled string) string {
	names := slices.Compact([]string{slashed(spelled), slashed(fromURI(spelled))})
	if strings.HasPrefix(strings.ToLower(spelled), "file:") {
		names = names[len(names)-1:]
	}
	var plain []string
	for _, name := range names {
		plain = append(plain, r.candidates(name)...)
	}
	// Outside Windows, a backslash may be part of a file's name.
	if strings.Contains(spelled, `\`) && r.has(path.Join(r.dir, spelled)) {
		return path.Join(r.dir, spelled)
	}
	i := slices.IndexFunc(plain, r.has)
	if i >= 0 {
		return plain[i]
	}
	for _, name := range names {
		// A file that git ignores is not some other file of the same name.
		if slices.ContainsFunc(plain, r.isIgnored) {
			break
		}
		file := r.guess(name)
		if file != "" {
			return file
		}
	}
	if len(plain) == 0 {
		return ""
	}
	return plain[0]
}

// candidates lists the paths within the repository that a name plainly means, likeliest first.
func (r *resolver) candidates(name string) []string {
	var files []string
	absolute := name
	if !isAbsolute(name) {
		files = []string{path.Join(r.dir, name), name}
		if len(r.roots) > 0 {
			absolute = path.Join(r.roots[0], r.dir, name)
		}
	}
	if rest, ok := r.underRoot(absolute); ok {
		files = append(files, rest)
	}
	if !slices.ContainsFunc(files, r.has) {
		if rest, ok := r.throughSymlinks(absolute); ok {
			files = append(files, rest)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return !fs.ValidPath(strings.ToValidUTF8(file, "?")) || file == "." })
}

// throughSymlinks returns the path from the root of what an absolute path leads to on this disk.
// A network path is not followed.
func (r *resolver) throughSymlinks(name string) (string, bool) {
	if !filepath.IsAbs(name) || strings.HasPrefix(name, "//") {
		return "", false
	}
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", false
	}
	return r.underRoot(slashed(resolved))
}

// has reports whether the snapshot holds a file. A failure to look is kept in r.err.
func (r *resolver) has(file string) bool {
	if r.snapshot == nil || r.err != nil {
		return false
	}
	entry, err := r.snapshot.Lookup(r.ctx, file)
	r.err = err
	return entry.Path != ""
}

// isIgnored reports whether a path that the snapshot lacks is on disk under exactly that name.
func (r *resolver) isIgnored(file string) bool {
	if len(r.roots) == 0 {
		return false
	}
	if _, err := os.Lstat(r.roots[0] + file); err != nil {
		return false
	}
	// On a disk that ignores letter case, what was found may be a tracked file in another spelling.
	return !slices.ContainsFunc(r.sameBaseName(file), func(other string) bool { return strings.EqualFold(other, file) })
}

// guess finds the file for a path that is not plainly in the repository. A path from another
// machine or checkout ends in the file's path: the longest such file wins, and letter case breaks
// a tie. A path from an unknown subfolder is the end of the file's path: there must be only one.
func (r *resolver) guess(name string) string {
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	var shorter, longer []string
	for _, file := range r.sameBaseName(name) {
		prefix, endsInFile := cutTail(name, file)
		mayBeCheckout := prefix == "" || isAbsolute(name) && !isDependency(prefix)
		if endsInFile && mayBeCheckout {
			shorter = append(shorter, file)
		} else if _, ok := cutTail(file, name); ok {
			longer = append(longer, file)
		}
	}
	score := func(file string) int {
		if strings.HasSuffix(name, file) {
			return 2*len(file) + 1
		}
		return 2 * len(file)
	}
	if len(shorter) > 0 {
		return slices.MaxFunc(shorter, func(a, b string) int { return score(a) - score(b) })
	}
	if len(longer) == 1 {
		return longer[0]
	}
	return ""
}

// cutTail returns what comes before tail in name, if name ends in tail's whole segments in any letter case.
func cutTail(name, tail string) (prefix string, ok bool) {
	cut := len(name) - len(tail)
	if cut < 0 || !strings.EqualFold(name[cut:], tail) {
		return "", false
	}
	splitsSegment := cut > 0 && name[cut-1] != '/'
	if splitsSegment {
		return "", false
	}
	return name[:cut], true
}

// machineLibraries are parts of the paths at which a machine keeps code outside any repository.
var machineLibraries = []string{"/pkg/mod/", "/.cargo/registry/", "/usr/include/", "/usr/lib/", "/go/src/runtime/"}

// isDependency reports whether an absolute folder, ending in a slash, holds other people's
// packages, whose index.js is not ours.
func isDependency(folder string) bool {
	if project.IsInstalled(folder) {
		return true
	}
	return slices.ContainsFunc(machineLibraries, func(part string) bool { return strings.Contains(folder, part) })
}

// sameBaseName lists the snapshot's files that have a path's last segment, in any letter case.
func (r *resolver) sameBaseName(name string) []string {
	if r.named == nil && r.snapshot != nil {
		files, err := r.snapshot.Files(r.ctx)
		r.err = errors.Join(r.err, err)
		r.named = make(map[string][]string, len(files))
		for _, entry := range files {
			base := strings.ToLower(path.Base(entry.Path))
			r.named[base] = append(r.named[base], entry.Path)
		}
	}
	return r.named[strings.ToLower(path.Base(name))]
}
