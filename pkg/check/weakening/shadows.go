package weakening

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/pkg/change"
)

// lookup is how a tool chooses the one file that it reads its settings from.
type lookup struct {
	tool string
	// names are the files of a folder, of which the first that has settings counts.
	names []string
	// upward is whether the folders above are tried next.
	upward bool
	// extends is the key with which a file takes over the settings of another.
	extends string
}

var lookups = []lookup{
	{"tsc", []string{"tsconfig.json"}, true, "extends"},
	{"ruff", []string{".ruff.toml", "ruff.toml", "pyproject.toml"}, true, "extend"},
	{"mypy", []string{"mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"}, false, ""},
	{"pyright", []string{"pyrightconfig.json", "pyproject.toml"}, false, "extends"},
	{"pytest", []string{"pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"}, false, ""},
	{"coverage", []string{".coveragerc", "setup.cfg", "tox.ini", "pyproject.toml"}, false, ""},
	{"pylint", []string{"pylintrc", ".pylintrc", "pyproject.toml"}, false, ""},
}

// shadowed returns the settings that stay in their files, but no longer count because a file has gained
// its first ones for the same tool.
func shadowed(ctx context.Context, head *change.Snapshot, file string, old, now settings) (settings, error) {
	hidden := settings{}
	for _, l := range lookups {
		if !slices.Contains(l.names, path.Base(file)) || old.has(l.tool) || !now.has(l.tool) {
			continue
		}
		theirs, err := l.next(ctx, head, file)
		if err != nil {
			return nil, err
		}
		extends := l.extends != "" && len(now[setting{l.tool, l.extends}]) > 0
		for s, values := range theirs {
			_, overridden := now[s]
			if s.tool == l.tool && (overridden || !extends) {
				hidden[s] = values
			}
		}
	}
	return hidden, nil
}

func (s settings) has(tool string) bool {
	for key := range s {
		if key.tool == tool {
			return true
		}
	}
	return false
}

// after lists the files that the tool would try if one were not there.
func (l lookup) after(file string) []string {
	var files []string
	names := l.names[slices.Index(l.names, path.Base(file))+1:]
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		for _, name := range names {
			files = append(files, path.Join(dir, name))
		}
		if dir == "." || !l.upward {
			return files
		}
		names = l.names
	}
}

// next returns the settings that would hold in a file's folder without it.
func (l lookup) next(ctx context.Context, head *change.Snapshot, file string) (settings, error) {
	candidates := l.after(file)
	lines, err := head.ReadLines(ctx, candidates)
	if err != nil {
		return nil, err
	}
	for _, other := range candidates {
		if len(lines[other]) == 0 {
			continue
		}
		theirs := readSettings(newVersion(change.Entry{Path: other}, []byte(strings.Join(lines[other], "\n"))))
		switch {
		case !theirs.has(l.tool):
		case l.tool == "tsc":
			return compilerOptionsFor(ctx, head, other, theirs, path.Dir(file))
		default:
			return theirs, nil
		}
	}
	return nil, nil
}

// compilerOptionsFor returns the options of a tsconfig, if it takes in a folder below it.
func compilerOptionsFor(ctx context.Context, head *change.Snapshot, file string, own settings, dir string) (settings, error) {
	reaches := func(pattern string) bool {
		start := path.Join(path.Dir(file), pattern)
		if strings.Contains(start, "*") {
			start, _ = doublestar.SplitPattern(start)
		}
		return start == "." || strings.HasPrefix(dir+"/", start+"/") || strings.HasPrefix(start, dir+"/")
	}
	holds := func(pattern string) bool { return glob.Match(path.Join(path.Dir(file), pattern), dir) }
	include, hasInclude := own[setting{"tsc", "include"}]
	_, hasFiles := own[setting{"tsc", "files"}]
	included := !hasInclude && !hasFiles || slices.ContainsFunc(include, reaches)
	if !included || slices.ContainsFunc(own[setting{"tsc", "exclude"}], holds) {
		return nil, nil
	}
	above, err := inherited(ctx, head, file, own, map[string]bool{})
	options := over(above, own)
	maps.DeleteFunc(options, func(s setting, _ []string) bool { return !strings.HasPrefix(s.key, "compilerOptions/") })
	return options, err
}
