// Package lockfile reads the lock files of npm, pnpm, Yarn and Python's package managers, and tells what an
// edit of one does to the code that imports a package.
//
// [Read] turns every format into one graph: releases of packages, and the releases that each needs. [Compare]
// takes the graphs from before and after an edit. An import is affected if anything differs among the
// releases that it leads to, however indirectly. The repository's own packages have no version here, so a
// release commit changes nothing.
package lockfile

import (
	"bytes"
	"errors"
	"fmt"
	"path"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
)

// maxSize is the size of the largest lock file that is read.
const maxSize = 32 << 20

// Lock is the packages that a lock file pins.
type Lock struct {
	// byID holds the releases under the keys by which the file refers to them.
	byID   map[string]*release
	byName map[string][]*release
	// direct holds what a name means to the code in a folder, where the file says so.
	direct map[use]need
	// isFlat is set if the file does not say which package needs which.
	isFlat bool
}

// release is one version of a package.
type release struct {
	name, version string
	needs         []need
}

// need refers to the release with an ID or, failing that, to all releases of a name.
type need struct{ name, id string }

// use is a package's name as it is imported in a folder, given from the lock file's.
type use struct{ dir, name string }

var readers = map[string]func(*Lock, []byte) error{
	"package-lock.json":   (*Lock).readNPM,
	"npm-shrinkwrap.json": (*Lock).readNPM,
	"pnpm-lock.yaml":      (*Lock).readPNPM,
	"yarn.lock":           (*Lock).readYarn,
	project.PackageJSON:   (*Lock).readPackageJSON,
	"uv.lock":             (*Lock).readUV,
	"poetry.lock":         (*Lock).readPoetry,
	"pdm.lock":            (*Lock).readPDM,
	"pylock.toml":         (*Lock).readPylock,
	"Pipfile.lock":        (*Lock).readPipfile,
	project.PyProject:     (*Lock).readPyProject,
}

var errOtherFormat = errors.New("it is not in the format that its name says")

// Read reads a lock file in the format that its name says. A package.json or pyproject.toml may stand in for
// one, with the versions that it asks for. An empty file pins nothing.
func Read(file string, data []byte) (*Lock, error) {
	if len(data) > maxSize {
		return nil, fmt.Errorf("it is larger than %d MB", maxSize>>20)
	}
	lock := &Lock{byID: map[string]*release{}, byName: map[string][]*release{}, direct: map[use]need{}}
	data = text.Decode(data)
	read := readers[path.Base(file)]
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return lock, nil
	case path.Ext(file) == ".txt":
		read = (*Lock).readRequirements
	case read == nil:
		return nil, errors.New("its format is not known")
	}
	if err := read(lock, data); err != nil {
		return nil, err
	}
	return lock, nil
}

// add lists a release under its name and its IDs.
func (l *Lock) add(r *release, ids ...string) {
	l.byName[r.name] = append(l.byName[r.name], r)
	for _, id := range ids {
		l.byID[id] = r
	}
}

func (l *Lock) resolve(n need) []*release {
	if r := l.byID[n.id]; r != nil {
		return []*release{r}
	}
	return l.byName[n.name]
}

// nearest returns the use that decides what a name means in a folder. It has no folder if there is none.
func (l *Lock) nearest(dir, name string) use {
	for {
		if _, ok := l.direct[use{dir, name}]; ok {
			return use{dir, name}
		}
		if dir == path.Dir(dir) {
			return use{name: name}
		}
		dir = path.Dir(dir)
	}
}
