package ingest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gatepost/gatepost/internal/diagnostic"
)

const stdin = diagnostic.Stdin

// argument is one [[NAME=]FORMAT:]FILE.
type argument struct {
	name, format, file string
	// role is how messages tell a baseline from the findings.
	role string
	// advice follows the error if the file cannot be read.
	advice string
}

func parseArguments(list []string, dir string) (arguments []argument, err error) {
	for _, entry := range list {
		entry = strings.TrimSpace(entry)
		if entry == "" {
			continue
		}
		a, err := parseArgument(entry, dir)
		if err != nil {
			return nil, fmt.Errorf("report %q: %w", entry, err)
		}
		arguments = append(arguments, a)
	}
	return arguments, nil
}

func parseArgument(entry, dir string) (argument, error) {
	a := argument{}
	rest := entry
	name, after, ok := strings.Cut(entry, "=")
	if ok && !isPattern(entry) && diagnostic.Slug(name) == strings.ToLower(name) {
		a.name = diagnostic.Slug(name)
		rest = after
	}
	if isPattern(rest) {
		// A pattern is full of colons, so the file starts after the last that is not a drive's.
		cut := strings.LastIndexByte(rest, ':')
		if cut > 2 && rest[cut-2] == ':' && strings.IndexAny(rest[cut+1:], `/\`) == 0 {
			cut -= 2
		}
		if cut < 0 || cut == len(rest)-1 || strings.Contains(rest[cut:], "%m") {
			return a, errors.New("the file is missing: write errorformat=PATTERN:FILE")
		}
		a.format = rest[:cut]
		a.file = rest[cut+1:]
		return a, diagnostic.ValidateFormat(a.format)
	}
	format, file, found := strings.Cut(rest, ":")
	if !found || len(format) < 2 || strings.ContainsAny(format, `/\`) {
		return argument{file: entry}, nil
	}
	if err := diagnostic.ValidateFormat(format); err != nil {
		a = argument{file: entry}
		_, statErr := os.Stat(filepath.Join(dir, entry))
		if statErr != nil {
			a.advice = "; " + err.Error()
		}
		return a, nil
	}
	a.format = format
	a.file = strings.TrimSpace(file)
	if a.file == "" {
		return a, errors.New("the file is missing: write FORMAT:FILE")
	}
	return a, nil
}

func isPattern(s string) bool { return strings.HasPrefix(strings.ToLower(s), diagnostic.PatternPrefix) }

// label names the argument in a result. It leaves out the folder, which may differ from run to run.
func (a argument) label() string {
	if a.file == stdin {
		return a.role + "standard input"
	}
	return a.role + filepath.Base(a.file)
}

// expand lists the files that the argument names. A file's own name wins over its reading as a glob.
func (a argument) expand(dir string) ([]string, error) {
	if a.file == stdin {
		return []string{stdin}, nil
	}
	literal := filepath.Clean(a.file)
	if !filepath.IsAbs(literal) {
		literal = filepath.Join(dir, literal)
	}
	_, err := os.Stat(literal)
	if err == nil || !strings.ContainsAny(a.file, "*?[{") {
		return []string{literal}, nil
	}
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(a.file)))
	if !filepath.IsAbs(base) {
		base = filepath.Join(dir, base)
	}
	files, err := doublestar.Glob(os.DirFS(base), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("glob %s: %w", a.file, err)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no file matches %s%s", a.file, a.advice)
	}
	for i := range files {
		files[i] = filepath.Join(base, files[i])
	}
	slices.Sort(files)
	return files, nil
}

// display spells a file for a message.
func display(file, dir string) string {
	if file == stdin {
		return "standard input"
	}
	rel, err := filepath.Rel(dir, file)
	if err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return file
}
