package mirror

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gatepost/gatepost/internal/git"
)

// Contents is what a mirror is to hold.
type Contents struct {
	// Files are a snapshot's, sorted by path.
	Files []git.Entry
	// Base is the commit that becomes HEAD, or "" if there is none.
	Base       string
	Conversion git.Conversion
	Extras     []Extra
	// Caches are the paths at which tools keep caches that cannot be told by their names.
	Caches []string
}

// Sync makes the mirror hold the contents, and nothing else but tools' caches. A file that is
// already right keeps its modification time.
func (m *Mirror) Sync(ctx context.Context, repo *git.Repo, contents Contents) error {
	m.synced = nil
	var refs git.Refs
	var refsErr error
	var known stampSet
	var listing, reading sync.WaitGroup
	listing.Go(func() { refs, refsErr = repo.Refs(ctx) })
	defer listing.Wait()
	reading.Go(func() { known = readStamps(m.manifest()) })

	l, err := m.layOut(ctx, repo, contents)
	defer l.close()
	reading.Wait()
	if err != nil {
		return err
	}
	stamps, err := m.update(ctx, l, known)
	listing.Wait()
	err = errors.Join(err, refsErr)
	if err == nil {
		err = m.writeRepository(ctx, repo, l, contents, refs)
	}
	if err != nil {
		return fmt.Errorf("update the mirror in %s: %w", m.home.dir, err)
	}
	for _, folder := range l.folders {
		folder.noteTime()
	}
	m.synced = &synced{repo: repo, layout: l, files: contents.Files, stamps: stamps, repository: m.repositoryVersion()}
	return nil
}

func (m *Mirror) manifest() string { return filepath.Join(m.home.dir, "manifest") }

// update removes what is wrong and writes what is missing. It returns the stamps of all files.
func (m *Mirror) update(ctx context.Context, l *layout, known stampSet) ([]stamp, error) {
	if err := os.MkdirAll(m.Top, 0o700); err != nil {
		return nil, err
	}
	w := &walk{layout: l, known: known, repairs: true}
	if err := w.run(ctx, m.Top); err != nil {
		return nil, err
	}
	if err := w.writeMissing(ctx); err != nil {
		return nil, err
	}
	l.folders = w.visited
	if len(w.missing) == 0 && len(w.wrong) == 0 && len(w.stamps) == len(w.known) {
		return w.stamps, nil
	}
	return w.stamps, writeStamps(m.manifest(), w.stamps)
}

// writeRepository makes .git afresh, so that nothing lasts which a tool did to it.
func (m *Mirror) writeRepository(ctx context.Context, repo *git.Repo, l *layout, contents Contents, refs git.Refs) error {
	borrower := git.Borrower{
		Root: m.Root, Head: contents.Base, Refs: refs, Conversion: contents.Conversion,
		Files: contents.Files, Stats: make([]git.FileStat, len(contents.Files)),
	}
	for i := range l.tracked {
		borrower.Stats[i] = l.tracked[i].stat
	}
	// A pattern such as "data/" does not match the link that stands for the folder.
	for _, extra := range contents.Extras {
		if extra.Kind != Copied {
			borrower.Ignored = append(borrower.Ignored, extra.Path)
		}
	}
	if err := removeAll(filepath.Join(m.Root, ".git")); err != nil {
		return err
	}
	return repo.WriteBorrower(ctx, borrower)
}
