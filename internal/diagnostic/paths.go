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
		if resolved, err := filepath.EvalSymlinks(origin.Root); err == nil && resolved != origin.Root {
			r.roots = append(r.roots, slashed(resolved)+"/")
		}
	}
	if r.dir = slashed(origin.Dir); isAbsolute(r.dir) {
		r.dir, _ = r.underRoot(r.dir + "/")
	}
	return r
}

// slashed spells a path of any system with forward slashes and an upper-case drive.
func slashed(name string) string {
	name = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "//?/")
	if rest := strings.TrimPrefix(name, "/"); hasDrive(rest) {
		name = strings.ToUpper(rest[:1]) + rest[1:]
	}
	return path.Clean(name)
}

func hasDrive(name string) bool {
	return len(name) > 2 && name[1:3] == ":/" && 'a' <= name[0]|0x20 && name[0]|0x20 <= 'z'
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

func (r *resolver) underRoot(name string) (string, bool) {
	for _, root := range r.roots {
		if len(name) >= len(root) && (name[:len(root)] == root || hasDrive(root) && strings.EqualFold(name[:len(root)], root)) {
			return name[len(root):], true
		}
	}
	return "", false
}

// relativise takes the root out of a message, which then reads the same wherever the tool ran.
func (r *resolver) relativise(message string) string {
	for _, root := range r.roots {
		if root != "/" && strings.Contains(message, root) {
			message = strings.ReplaceAll(strings.ReplaceAll(message, "file://"+root, ""), root, "")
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

// search tries the plain readings of a path before the guesses. A path that leads nowhere is kept
// as long as it stays inside the repository.
func (r *resolver) search(spelled string) string {
	names := slices.Compact([]string{slashed(spelled), slashed(fromURI(spelled))})
	if strings.HasPrefix(strings.ToLower(spelled), "file:") {
		names = names[len(names)-1:]
	}
	var plain []string
	for _, name := range names {
		plain = append(plain, r.readings(name)...)
	}
	if strings.Contains(spelled, `\`) && r.has(path.Join(r.dir, spelled)) {
		return path.Join(r.dir, spelled)
	}
	if i := slices.IndexFunc(plain, r.has); i >= 0 {
		return plain[i]
	}
	for _, name := range names {
		// A file that git ignores is not some other file of the same name.
		if slices.ContainsFunc(plain, r.isIgnored) {
			break
		}
		if file := r.guess(name); file != "" {
			return file
		}
	}
	return append(plain, "")[0]
}

// readings lists the paths within the repository that a name plainly means, likeliest first.
func (r *resolver) readings(name string) []string {
	candidates := []string{path.Join(r.dir, name), name}
	if isAbsolute(name) {
		candidates = nil
		if rest, ok := r.underRoot(name); ok {
			candidates = append(candidates, rest)
		}
	} else if len(r.roots) > 0 {
		name = path.Join(r.roots[0], r.dir, name)
		if rest, ok := r.underRoot(name); ok {
			candidates = append(candidates, rest)
		}
	}
	if !slices.ContainsFunc(candidates, r.has) && filepath.IsAbs(name) && !strings.HasPrefix(name, "//") {
		if resolved, err := filepath.EvalSymlinks(name); err == nil {
			if rest, ok := r.underRoot(slashed(resolved)); ok {
				candidates = append(candidates, rest)
			}
		}
	}
	return slices.DeleteFunc(candidates, func(file string) bool { return !fs.ValidPath(file) || file == "." })
}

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
	_, err := os.Lstat(r.roots[0] + file)
	return err == nil && !slices.ContainsFunc(r.namesakes(file), func(other string) bool { return strings.EqualFold(other, file) })
}

// guess finds the file for a path from another machine or checkout (the longest that it ends in)
// or from an unknown subfolder (the only one that ends in it). Letter case counts only in a tie.
func (r *resolver) guess(name string) string {
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	var within, around []string
	for _, file := range r.namesakes(name) {
		if prefix, ok := cutTail(name, file); ok && (prefix == "" || isAbsolute(name) && !isDependency(prefix)) {
			within = append(within, file)
		} else if _, ok := cutTail(file, name); ok {
			around = append(around, file)
		}
	}
	exactness := func(file string) int {
		if strings.HasSuffix(name, file) {
			return 2*len(file) + 1
		}
		return 2 * len(file)
	}
	if len(within) > 0 {
		return slices.MaxFunc(within, func(a, b string) int { return exactness(a) - exactness(b) })
	}
	if len(around) == 1 {
		return around[0]
	}
	return ""
}

// cutTail returns what precedes tail in name, if name ends in tail's whole segments.
func cutTail(name, tail string) (prefix string, ok bool) {
	cut := len(name) - len(tail)
	if cut < 0 || !strings.EqualFold(name[cut:], tail) || cut > 0 && name[cut-1] != '/' {
		return "", false
	}
	return name[:cut], true
}

// isDependency reports whether a folder holds other people's packages, whose index.js is not ours.
func isDependency(folder string) bool {
	return slices.ContainsFunc([]string{"/node_modules/", "/site-packages/", "/pkg/mod/", "/.cargo/registry/", "/usr/include/", "/usr/lib/", "/go/src/runtime/"},
		func(marker string) bool { return strings.Contains(folder, marker) })
}

func (r *resolver) namesakes(name string) []string {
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
