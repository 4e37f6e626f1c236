package fix

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/internal/toolrun/catalog"
	"github.com/gatepost/gatepost/internal/toolrun/linter"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/linters"
	"github.com/gatepost/gatepost/pkg/config"
)

// linterFixers has a fixer for each way in which the project runs a linter that can fix the editable files.
func linterFixers(ctx context.Context, d *draft) ([]fixer, error) {
	name := linters.Check.Name
	unasked := !d.Config.TurnsOn(name)
	if len(d.editable) == 0 || d.Config.TuningOf(name).Off || unasked && (d.Stage != "" || !d.mayHaveLinter(ctx)) {
		return nil, nil
	}
	finder, err := catalog.NewFinder(ctx, d.Change.Head, d.Change.Root, d.Config)
	if err != nil {
		return nil, err
	}
	uses, err := finder.Find(ctx, d.files())
	var fixers []fixer
	for _, use := range uses {
		if len(use.Fix) == 0 || use.Program == "" && use.Optional {
			continue
		}
		own, _ := linters.Named(use.Name)
		fixers = append(fixers, fixer{check: own, unasked: unasked, edit: func(ctx context.Context, pass *check.Pass, d *draft) error {
			if use.Program == "" {
				return use.Missing()
			}
			head, done := toolrun.Open(ctx, pass)
			defer done()
			return linterRun{draft: d, use: use, head: head}.fix(ctx)
		}})
	}
	return fixers, err
}

// mayHaveLinter reports whether a linter that can fix may have a config above an editable file.
func (d *draft) mayHaveLinter(ctx context.Context) bool {
	var dirs []string
	for file := range d.editable {
		dirs = append(dirs, toolrun.Upward(path.Dir(file))...)
	}
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	for _, l := range catalog.All() {
		if len(l.Fix) > 0 && l.MayBeConfiguredIn(ctx, d.Change.Head, dirs) {
			return true
		}
	}
	return false
}

// texts holds files' contents by their paths.
type texts = map[string][]byte

// linterRun makes one linter's fixes.
//
// A linter fixes whole files, old faults included. So where it has changed old lines it is also run on
// the base, and the edits that it makes there too are dropped. What is left is taken only if the
// linter then makes of it what it made of the whole, which half a fix would not give.
type linterRun struct {
	*draft
	use  catalog.Use
	head *toolrun.View
}

func (r linterRun) fix(ctx context.Context) error {
	fixed, err := r.runOn(ctx, r.head, r.use.Files, nil)
	if err != nil || len(fixed) == 0 {
		return err
	}
	fixes := map[string]rewriting{}
	for file, after := range fixed {
		before, err := r.head.Snapshot.ReadFile(ctx, file)
		if err != nil {
			return err
		}
		fixes[file] = rewriting{before, after}
	}
	debts, err := r.debtsOf(ctx, fixes)
	if err != nil {
		return err
	}
	trials := texts{}
	for file, fix := range fixes {
		own, standsAlone := withoutOldFixes(fix, debts[file])
		switch {
		case bytes.Equal(own, fix.after):
			err = errors.Join(err, r.accept(ctx, file, fix))
		case bytes.Equal(own, fix.before):
		case standsAlone:
			trials[file] = own
		default:
			r.refuse(file)
		}
	}
	again, trialErr := r.runOn(ctx, r.head, slices.Sorted(maps.Keys(trials)), trials)
	for file, own := range trials {
		if bytes.Equal(again[file], fixed[file]) {
			err = errors.Join(err, r.accept(ctx, file, rewriting{fixes[file].before, own}))
		} else if trialErr == nil {
			r.refuse(file)
		}
	}
	return errors.Join(err, trialErr)
}

func (r linterRun) accept(ctx context.Context, file string, fix rewriting) (err error) {
	allowed := true
	if r.use.FixDeletes {
		allowed, err = r.allows(ctx, file, fix, r.use.Name)
	}
	if allowed && err == nil {
		r.rewrite(file, r.mode(file), fix.after, r.use.Name)
	}
	return err
}

func (r linterRun) refuse(file string) {
	r.result.leave(file, r.use.Name+"'s fixes for the new lines are bound up with those for old ones: run its own fix on the whole file")
}

// debtsOf returns what the linter makes of each parent's version of the files in which it has changed old lines.
func (r linterRun) debtsOf(ctx context.Context, fixes map[string]rewriting) (map[string][]rewriting, error) {
	debts := map[string][]rewriting{}
	for _, c := range append(slices.Clone(r.head.Change.OtherParents), r.head.Change) {
		olds := texts{}
		for _, f := range c.Files {
			fix, isFixed := fixes[f.New.Path]
			if !isFixed || !f.Old.Mode.IsFile() {
				continue
			}
			old, err := c.Base.ReadFile(ctx, f.Old.Path)
			if err != nil {
				return nil, err
			}
			if fix.reachesBeyond(old) {
				olds[f.New.Path] = old
			}
		}
		fixed, err := r.runOnOld(ctx, c, olds)
		if err != nil {
			return nil, err
		}
		for file, after := range fixed {
			debts[file] = append(debts[file], rewriting{olds[file], after})
		}
	}
	return debts, nil
}

// runOnOld fixes the base's versions of some files. A linter of single files sees them under the head's
// names and settings. Any other needs the rest of the base around them.
func (r linterRun) runOnOld(ctx context.Context, c *change.Change, olds texts) (texts, error) {
	files := slices.Sorted(maps.Keys(olds))
	if r.use.Scope == config.FileScope {
		return r.runOn(ctx, r.head, files, olds)
	}
	base := r.head.Base()
	base.Snapshot = c.Base
	renames := c.Renames()
	for old, now := range renames {
		if i := slices.Index(files, now); i >= 0 {
			files[i] = old
		}
	}
	slices.Sort(files)
	fixed, err := r.runOn(ctx, base, files, nil)
	for old, now := range renames {
		if content, ok := fixed[old]; ok {
			delete(fixed, old)
			fixed[now] = content
		}
	}
	return fixed, err
}

// runOn runs the linter's fix on some sorted files of a view, with other texts in place of some. It
// returns the files that the linter changed.
func (r linterRun) runOn(ctx context.Context, view *toolrun.View, files []string, others texts) (texts, error) {
	fixed := texts{}
	if len(files) == 0 {
		return fixed, nil
	}
	use := r.use
	use.Files = files
	settings, _ := r.Config.Linters.Of(use.Name)
	step := toolrun.Step{Name: use.Name + " (fix)", Writes: true, Timeout: settings.Timeout}
	err := view.InMirror(ctx, step, func(ctx context.Context, checkout *toolrun.Checkout) error {
		for file, content := range others {
			if err := os.WriteFile(checkout.Path(file), content, 0o666); err != nil {
				return err
			}
		}
		if err := linter.Fix(ctx, checkout, use); err != nil {
			return err
		}
		edits, err := r.collect(ctx, checkout, files, use.Name)
		for _, e := range edits {
			other, wasReplaced := others[e.Path()]
			isChanged := wasReplaced && !bytes.Equal(e.content, other) || !wasReplaced && e.Old.ID != e.New.ID
			if isChanged && e.New.Mode.IsFile() {
				fixed[e.Path()] = e.content
			}
		}
		return err
	})
	return fixed, err
}
