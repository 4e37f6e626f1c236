package typescript

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/store/cache"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
)

// outputs are the places that tsc --build writes to. Between runs they wait outside the mirror,
// where the working tree's own build output stands in their place.
type outputs struct {
	checkout *toolrun.Checkout
	state    string
	places   []string
	// label says what the outputs were built from: a key on its first line, then the sources.
	label []string
	// restored is set if the last run's outputs are back in place.
	restored bool
}

// claimOutputs empties the projects' outputs in the mirror, and brings back the last run's if tsc
// can tell what in them is out of date. It cannot tell after a source has gone, or after a change to
// a package or to a file that no project lists.
func (b *build) claimOutputs(checkout *toolrun.Checkout, projects []*project) (*outputs, error) {
	state, err := checkout.CacheDir()
	if err != nil {
		return nil, err
	}
	o := &outputs{checkout: checkout, state: state}
	files, err := b.Files(b.ctx)
	if err != nil {
		return nil, err
	}
	listed := map[string]bool{}
	for _, p := range projects {
		for _, source := range p.sources {
			listed[source.Path] = true
		}
		isKept := p.OutDir != ""
		for _, place := range p.outputs() {
			if !filepath.IsLocal(place) {
				return nil, fmt.Errorf("%s writes to %s, outside the repository: name a command under `typecheck:` in the config", p.file, place)
			}
			holdsTracked := !strings.HasSuffix(place, ".tsbuildinfo") && slices.ContainsFunc(files, func(e change.Entry) bool { return toolrun.Under(place, e.Path) })
			if err := checkout.PrepareOutput(place, !holdsTracked); err != nil {
				return nil, err
			}
			isKept = isKept && !holdsTracked
		}
		if isKept {
			o.places = append(o.places, p.outputs()...)
		}
	}
	key := append([]string{checkout.EnvironmentKey}, o.places...)
	o.label = []string{""}
	for _, file := range files {
		if listed[file.Path] {
			o.label = append(o.label, file.Path)
		} else if isInput(file.Path) {
			key = append(key, file.Path, file.ID)
		}
	}
	o.label[0] = cache.Key(key...)
	// A library's declarations may come from unstaged files or from the snapshot.
	if len(b.libraries) > 0 {
		o.places = nil
	}
	return o, o.restore(listed)
}

// outputs lists where a project's build writes, apart from files that go beside their sources.
func (p *project) outputs() []string {
	info := p.Expand(p.BuildInfo)
	if info == "" {
		info = strings.TrimSuffix(p.file, ".json") + ".tsbuildinfo"
		if p.OutDir != "" {
			rel, _ := filepath.Rel(p.Expand(p.RootDir), info)
			if p.RootDir == "" {
				rel = path.Base(info)
			}
			info = path.Join(p.Expand(p.OutDir), filepath.ToSlash(rel))
		}
	}
	places := []string{p.Expand(p.OutDir), p.Expand(p.DeclarationDir), p.Expand(p.OutFile), info}
	return slices.DeleteFunc(places, func(place string) bool { return place == "" })
}

func (o *outputs) shelf() string { return filepath.Join(o.state, "outputs") }

func (o *outputs) restore(sources map[string]bool) error {
	// The label goes first and comes back last, so that a kill leaves no half of a build to trust.
	labelFile := filepath.Join(o.shelf(), "label")
	data, _ := os.ReadFile(labelFile)
	last := strings.Split(string(data), "\x00")
	reusable := os.Remove(labelFile) == nil && last[0] == o.label[0] &&
		!slices.ContainsFunc(last[1:], func(source string) bool { return !sources[source] })
	o.restored = reusable
	var errs []error
	// Last shelved is first restored: an outer place took what was left in it after the inner had gone.
	for i, place := range slices.Backward(o.places) {
		if shelved := filepath.Join(o.shelf(), strconv.Itoa(i)); reusable && toolrun.FileVersion(shelved) != "" {
			errs = append(errs, os.RemoveAll(o.checkout.Path(place)), os.MkdirAll(filepath.Dir(o.checkout.Path(place)), 0o777), os.Rename(shelved, o.checkout.Path(place)))
		}
	}
	return errors.Join(append(errs, os.RemoveAll(o.shelf()))...)
}

// keep shelves the outputs for the next run, if it can.
func (o *outputs) keep() {
	if len(o.places) == 0 || os.MkdirAll(o.shelf(), 0o700) != nil {
		return
	}
	for i, place := range o.places {
		// One that lay within another has gone with it.
		if err := os.Rename(o.checkout.Path(place), filepath.Join(o.shelf(), strconv.Itoa(i))); err != nil && !os.IsNotExist(err) {
			return
		}
	}
	_ = store.WriteScratch(filepath.Join(o.shelf(), "label"), []byte(strings.Join(o.label, "\x00")))
}
