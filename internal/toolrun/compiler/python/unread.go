package python

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/jsonc"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/internal/toolrun"
)

// noteUnread names the project's changed sources that the settings of all its checkers leave out.
func (p *pyProject) noteUnread(ctx context.Context, v *toolrun.View, projects []*pyProject) {
	var scopes []func(file string) bool
	if p.mypy != "" {
		data, _ := v.Text(ctx, path.Join(p.dir, p.mypy))
		scopes = append(scopes, readMypyScope(p.mypy, data).covers)
	}
	if p.pyright != "" {
		data, _ := v.Text(ctx, path.Join(p.dir, p.pyright))
		scopes = append(scopes, readPyrightScope(p.pyright, data).covers)
	}
	unread := slices.DeleteFunc(slices.Clone(v.Touched), func(file string) bool {
		isCovered := func(covers func(string) bool) bool { return covers(strings.TrimPrefix(file, p.dir+"/")) }
		return !isSource(file) || owner(projects, file) != p || slices.ContainsFunc(scopes, isCovered)
	})
	config := path.Join(p.dir, cmp.Or(p.mypy, p.pyright))
	v.NoteUnread(ctx, unread, config+" leaves them out (unless a checked file imports them)")
}

// mypyScope is what mypy is set to check, from the project's folder.
type mypyScope struct{ files, modules, exclude []string }

var iniSetting = lazy.Regexp(`(?m)^(\w+)\s*[=:](.*(?:\n[ \t]+.*)*)`)

func readMypyScope(name string, data []byte) mypyScope {
	settings := map[string][]string{}
	if name == project.PyProject {
		var file struct{ Tool struct{ Mypy map[string]any } }
		_ = toml.Unmarshal(data, &file) // mypy reports it
		for key, value := range file.Tool.Mypy {
			list, isList := value.([]any)
			if !isList {
				list = []any{value}
			}
			for _, item := range list {
				settings[key] = append(settings[key], fmt.Sprint(item))
			}
		}
	} else if section := mypySection().FindSubmatch(data); section != nil {
		for _, match := range iniSetting().FindAllStringSubmatch(string(section[1]), -1) {
			settings[match[1]] = []string{strings.TrimSpace(match[2])}
		}
	}
	items := func(values []string) []string {
		return strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return strings.ContainsRune(", \t\r\n", r) })
	}
	return mypyScope{
		files:   items(settings["files"]),
		modules: items(slices.Concat(settings["packages"], settings["modules"])),
		exclude: settings["exclude"],
	}
}

// verboseFiller is what Python's verbose patterns have, and Go's do not: the flag, comments and white space.
var verboseFiller = lazy.Regexp(`\(\?x\)|#.*|\s+`)

func (s mypyScope) covers(file string) bool {
	isExcluded := slices.ContainsFunc(s.exclude, func(pattern string) bool {
		if strings.HasPrefix(pattern, "(?x)") {
			pattern = verboseFiller().ReplaceAllString(pattern, "")
		}
		matches, _ := regexp.MatchString(pattern, file)
		return matches
	})
	dotted := "." + strings.ReplaceAll(file, "/", ".")
	inModule := slices.ContainsFunc(s.modules, func(module string) bool { return strings.Contains(dotted, "."+module+".") })
	takesAll := len(s.files)+len(s.modules) == 0
	// A file that is named outright is checked even if it is excluded.
	return slices.Contains(s.files, file) || !isExcluded && (takesAll || inModule || anyHolds(s.files, file))
}

// pyrightScope is what pyright is set to check, from the project's folder.
type pyrightScope struct{ Include, Exclude, Ignore []string }

func readPyrightScope(name string, data []byte) pyrightScope {
	// pyright reports a config that does not parse.
	if name != project.PyProject {
		scope, _ := jsonc.Decode[pyrightScope](string(data))
		return scope
	}
	var file struct {
		Tool struct{ Pyright pyrightScope }
	}
	_ = toml.Unmarshal(data, &file)
	return file.Tool.Pyright
}

func (s pyrightScope) covers(file string) bool {
	isIncluded := len(s.Include) == 0 || anyHolds(s.Include, file)
	return isIncluded && !anyHolds(s.Exclude, file) && !anyHolds(s.Ignore, file)
}

// anyHolds reports whether a pattern matches a file or a folder above it.
func anyHolds(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = path.Clean(strings.TrimPrefix(pattern, "$MYPY_CONFIG_FILE_DIR/"))
		return pattern == "." || glob.Any([]string{pattern, pattern + "/**"}, file)
	})
}

var otherChecker = lazy.Regexp(`(?m)^\[tool\.(basedpyright|ty|pyrefly)[\].]`)

// noteOtherCheckers names the changed sources whose only configured checker is one that is not detected.
func noteOtherCheckers(ctx context.Context, v *toolrun.View, projects []*pyProject, touched []string) {
	byManifest := map[string][]string{}
	for _, file := range touched {
		if isSource(file) && owner(projects, file) == nil {
			manifest := v.Nearest(ctx, path.Dir(file), project.PyProject)
			byManifest[manifest] = append(byManifest[manifest], file)
		}
	}
	for _, manifest := range slices.Sorted(maps.Keys(byManifest)) {
		data, _ := v.Text(ctx, manifest)
		if match := otherChecker().FindSubmatch(data); match != nil {
			v.NoteUnread(ctx, byManifest[manifest], fmt.Sprintf("%s runs only if `typecheck:` in the config names it", match[1]))
		}
	}
}
