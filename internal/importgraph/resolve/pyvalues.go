package resolve

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// folders reads one folder or a list of them.
func folders(value setting) (roots []pyRoot) {
	switch value := value.(type) {
	case string:
		return []pyRoot{{dir: value}}
	case []setting:
		for _, item := range value {
			roots = append(roots, folders(item)...)
		}
	}
	return roots
}

// words reads a list of folders, or a string of them with blanks between.
func words(value setting) (roots []pyRoot) {
	line, ok := value.(string)
	if !ok {
		return folders(value)
	}
	for dir := range strings.FieldsSeq(line) {
		roots = append(roots, pyRoot{dir: strings.Trim(dir, `"'`)})
	}
	return roots
}

func mypyPath(value setting) (roots []pyRoot) {
	here := strings.NewReplacer("$MYPY_CONFIG_FILE_DIR", ".", "${MYPY_CONFIG_FILE_DIR}", ".")
	separates := func(r rune) bool { return r == ',' || r == ':' || r == '\n' }
	for _, list := range folders(value) {
		for dir := range strings.FieldsFuncSeq(here.Replace(list.dir), separates) {
			roots = append(roots, pyRoot{dir: dir})
		}
	}
	return roots
}

// packages reads the folders of packages that are installed under their own names.
func packages(value setting) []pyRoot {
	roots := folders(value)
	for i := range roots {
		roots[i].name = path.Base(slashes(roots[i].dir))
	}
	return append(roots, packageTable(value)...)
}

// packageTable reads a table from packages to their folders, in which "" stands for all packages.
func packageTable(value setting) (roots []pyRoot) {
	table, _ := value.(map[string]setting)
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if dir, ok := table[name].(string); ok {
			roots = append(roots, pyRoot{dir: dir, name: name})
		}
	}
	return roots
}

// packageLines is packageTable for setup.cfg.
func packageLines(value setting) (roots []pyRoot) {
	lines, _ := value.(string)
	for line := range strings.FieldsFuncSeq(lines, func(r rune) bool { return r == '\n' || r == ',' }) {
		if name, dir, ok := strings.Cut(line, "="); ok {
			roots = append(roots, pyRoot{dir: dir, name: strings.TrimSpace(name)})
		}
	}
	return roots
}

// hatchSources reads a list of roots, or a table from folders to where they are installed.
func hatchSources(value setting) []pyRoot {
	roots := folders(value)
	for _, reversed := range packageTable(value) {
		roots = append(roots, pyRoot{dir: reversed.name, name: strings.Trim(reversed.dir, "/.")})
	}
	return roots
}

// poetryPackage reads {include = "a", from = "b"}, which may also have a "to".
func poetryPackage(value setting) []pyRoot {
	table, _ := value.(map[string]setting)
	from, _ := table["from"].(string)
	to, _ := table["to"].(string)
	return []pyRoot{{dir: from, name: to}}
}
