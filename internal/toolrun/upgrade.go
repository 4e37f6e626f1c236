package toolrun

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/lockfile"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// upgrade is a change's edit of one lock file. The base runs with the packages from after it, so an error
// that it causes looks old.
type upgrade struct {
	lock      string
	ecosystem project.Ecosystem
	// diff is nil if the file cannot be read, and unreadable says why.
	diff       *lockfile.Diff
	unreadable error
	// changed is any one of the packages that it changes.
	changed string
}

// pinnedBy returns the ecosystem whose installed packages a changed file decides, or "". A manifest decides
// them if there is no lock file, unless it came or went with its project.
func (v *View) pinnedBy(ctx context.Context, file string) project.Ecosystem {
	name := path.Base(file)
	if name != project.PackageJSON && name != project.PyProject {
		return project.LockOf(file)
	}
	ecosystem := project.ManifestOf(file)
	hasLock := v.Nearest(ctx, path.Dir(file), project.Locks(ecosystem)...) != ""
	if hasLock || !v.Has(ctx, file) || !v.HasAtBase(ctx, file) {
		return ""
	}
	return ecosystem
}

// upgradesFor lists the upgrades that may bear on a job.
func (c *comparison) upgradesFor(ctx context.Context, job *Job) (found []*upgrade) {
	for _, file := range c.view.Touched {
		ecosystem := c.view.pinnedBy(ctx, file)
		isNear := func(dir string) bool { return Under(project.LockDir(file), dir) || Under(dir, file) }
		if !job.Packages.reads(ecosystem) || !slices.ContainsFunc(job.Dirs, isNear) || project.IsForeign(file) {
			continue
		}
		u := c.upgrades[file]
		if u == nil {
			u = readUpgrade(ctx, c.view.Change, file, ecosystem)
			c.upgrades[file] = u
		}
		if u.unreadable != nil || u.changed != "" {
			found = append(found, u)
		}
	}
	return found
}

func readUpgrade(ctx context.Context, c *change.Change, file string, ecosystem project.Ecosystem) *upgrade {
	u := &upgrade{lock: file, ecosystem: ecosystem}
	var sides []*lockfile.Lock
	for _, snapshot := range []*change.Snapshot{c.Base, c.Head} {
		lock, err := readLock(ctx, snapshot, file)
		if err != nil {
			u.unreadable = err
			return u
		}
		sides = append(sides, lock)
	}
	u.diff = lockfile.Compare(sides[0], sides[1])
	u.changed = u.diff.Any()
	return u
}

// readLock takes a missing file for an empty one.
func readLock(ctx context.Context, snapshot *change.Snapshot, file string) (*lockfile.Lock, error) {
	data, err := snapshot.ReadFile(ctx, file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return lockfile.Read(file, data)
}

// concerns reports whether an upgrade can bear on a file at all. A new uv.lock has none on JavaScript, and
// an example's lock file none on the code around the example.
func (u *upgrade) concerns(file string) bool {
	own := ecosystemOf(file)
	if own != "" && own != u.ecosystem {
		return false
	}
	// Python's environments are not tied to folders: one for the docs or the tests may serve all.
	return file == "" || u.ecosystem == project.PyPI || Under(project.LockDir(u.lock), file)
}

// reach returns a changed package that a file's use of a package leads to, or "".
func (u *upgrade) reach(file, name string) string {
	dir := path.Dir(strings.TrimPrefix(file, project.LockDir(u.lock)+"/"))
	return u.diff.Reach(dir, name)
}

// distrustUpgraded takes out of the base the findings that an upgrade may have caused, and says so on their
// twins at the head.
func (c *comparison) distrustUpgraded(ctx context.Context) {
	renames := c.view.Change.Renames()
	pathAtHead := func(f finding.Finding) string {
		if now, ok := renames[f.File]; ok {
			return now
		}
		return f.File
	}
	type sighting struct {
		file  string
		cause Cause
	}
	doubts := map[sighting]string{}
	for _, t := range c.base {
		upgrades := c.upgradesFor(ctx, &t.Job)
		if len(upgrades) == 0 || t.hasOwnPackages {
			continue
		}
		reach := c.newReach(ctx, &t.Job, upgrades)
		t.Findings = slices.DeleteFunc(t.Findings, func(f finding.Finding) bool {
			why := reach.explain(pathAtHead(f))
			if why != "" {
				doubts[sighting{pathAtHead(f), causeOf(f)}] = why
			}
			return why != ""
		})
	}
	if len(doubts) == 0 {
		return
	}
	for _, t := range c.head {
		for i, f := range t.Findings {
			if why := doubts[sighting{f.File, causeOf(f)}]; why != "" {
				t.Findings[i].Body = withLine(f.Body, fmt.Sprintf("This may be old, but it counts: %s.", why))
			}
		}
	}
}

func withLine(body, line string) string { return strings.TrimPrefix(body+"\n"+line, "\n") }
