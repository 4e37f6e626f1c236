package toolrun

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gatepost/gatepost/internal/store/cache"
	"github.com/gatepost/gatepost/internal/toolrun/mirror"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// resultFormat is part of every key, so that an entry in another format is never read.
const resultFormat = "1"

// storedReport is a Report in the cache. A finding's JSON leaves out its subject.
type storedReport struct {
	Report
	Subjects []string
}

func (r *storedReport) all() (all []*finding.Finding) {
	for _, list := range [][]finding.Finding{r.Findings, r.Suppressed} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

// contentKey stands for a whole snapshot: a tool may read any file of it.
func contentKey(files []change.Entry) string {
	h := sha256.New()
	w := bufio.NewWriterSize(h, 64<<10)
	for _, file := range files {
		_, _ = w.WriteString(file.Path)
		_, _ = w.Write(append(w.AvailableBuffer(), 0, byte(file.Mode>>12), byte(file.Mode)))
		_, _ = w.WriteString(file.ID)
	}
	_ = w.Flush()
	return string(h.Sum(nil))
}

// ownVersion keeps one build of Gatepost from trusting how another read a tool's output.
var ownVersion = sync.OnceValue(func() string {
	self, _ := os.Executable()
	return FileVersion(self)
})

// recall works out a task's key and reports whether the cache had its report.
func (s *session) recall(ctx context.Context, t *task, content string, d *disk) bool {
	if t.CacheKey == nil {
		return false
	}
	var parts []string
	if parts, t.err = t.CacheKey(ctx); t.err != nil || parts == nil {
		return false
	}
	parts = append(parts, resultFormat, ownVersion(), t.Name)
	for _, extra := range d.extras {
		if extra.Kind == mirror.Linked || extra.Kind == mirror.Copied && (t.Reads == nil || t.Reads(extra.Path)) {
			parts = append(parts, extra.Path, extra.Version)
		}
	}
	t.environmentKey = cache.Key(parts...)
	t.key = cache.Key(t.environmentKey, content)
	data, ok := s.results.Get(t.key)
	var stored storedReport
	if !ok || json.Unmarshal(data, &stored) != nil || len(stored.Subjects) != len(stored.all()) {
		return false
	}
	for i, f := range stored.all() {
		f.Subject = stored.Subjects[i]
	}
	t.Report = stored.Report
	return true
}

func (s *session) remember(t *task) {
	if t.err != nil || t.key == "" {
		return
	}
	stored := storedReport{Report: t.Report}
	for _, f := range stored.all() {
		stored.Subjects = append(stored.Subjects, f.Subject)
	}
	if data, err := json.Marshal(stored); err == nil {
		s.results.Put(t.key, data)
	}
}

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
	d, err := v.session.disk()
	if err != nil {
		return nil, err
	}
	var parts []string
	for _, extra := range d.extras {
		switch dir := v.OnDisk(extra.Path); extra.Kind {
		case mirror.NodeModules:
			parts = append(parts, extra.Path, Listing(dir))
			for _, record := range installRecords {
				data, _ := os.ReadFile(filepath.Join(dir, record))
				parts = append(parts, string(data))
			}
		case mirror.Virtualenv:
			libraries, _ := os.ReadDir(filepath.Join(dir, "lib"))
			parts = append(parts, extra.Path, Listing(filepath.Join(dir, "Lib", "site-packages")))
			for _, library := range libraries {
				parts = append(parts, Listing(filepath.Join(dir, "lib", library.Name(), "site-packages")))
			}
		}
	}
	return parts, nil
}

// Listing names the packages in a folder of them. Python's carry their versions in their names.
func Listing(dir string) string {
	var names strings.Builder
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name[0] == '@':
			names.WriteString(name + "/" + Listing(filepath.Join(dir, name)))
		case name[0] != '.' && name != "__pycache__":
			names.WriteString(name + "/")
		}
	}
	return names.String()
}

// ProgramVersion changes when a program is replaced. One that is installed in the working tree
// goes by its content and its package's, so that equal installs in two working trees agree.
func (v *View) ProgramVersion(program string) string {
	resolved, err := filepath.EvalSymlinks(program)
	if err != nil {
		return ""
	}
	info, err := os.Stat(resolved)
	if _, inside := mirror.Within(v.Change.Root, resolved); err != nil || !inside || info.Size() > 1<<20 {
		return resolved + FileVersion(resolved)
	}
	script, _ := os.ReadFile(resolved)
	manifest, _ := os.ReadFile(filepath.Join(resolved, "..", "..", "package.json"))
	return cache.Key(strings.ReplaceAll(string(script), v.Change.Root, ""), string(manifest))
}
