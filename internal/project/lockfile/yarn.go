package lockfile

import (
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// readYarn reads both of Yarn's formats, which differ in little but colons. An entry starts with the
// ranges that it satisfies, has its fields one step in, and its dependencies two.
func (l *Lock) readYarn(data []byte) error {
	var entries []*yarnEntry
	var section string
	for i, line := range text.Lines(data) {
		content := strings.TrimSpace(line)
		switch {
		case content == "" || content[0] == '#':
		case line[0] != ' ' && strings.HasSuffix(content, ":"):
			ranges := strings.ReplaceAll(strings.TrimSuffix(content, ":"), `"`, "")
			entries = append(entries, &yarnEntry{ranges: strings.Split(ranges, ", "), fields: map[string]string{}})
		case line[0] != ' ' || len(entries) == 0:
			return fmt.Errorf("line %d: %w", i+1, errOtherFormat)
		case !strings.HasPrefix(line, "    "):
			key, value := yarnPair(content)
			section = key
			entries[len(entries)-1].fields[key] = value
		case section == "dependencies" || section == "optionalDependencies" || section == "peerDependencies":
			name, wanted := yarnPair(content)
			last := entries[len(entries)-1]
			last.needs = append(last.needs, need{name, yarnID(name + "@" + wanted)})
		}
	}
	for _, entry := range entries {
		l.addYarn(entry)
	}
	return nil
}

type yarnEntry struct {
	ranges []string
	fields map[string]string
	needs  []need
}

func (l *Lock) addYarn(entry *yarnEntry) {
	name, _ := splitName(entry.ranges[0])
	if name == "__metadata" {
		return
	}
	_, resolution := splitName(entry.fields["resolution"])
	classic := npmPackage{Version: entry.fields["version"], Resolved: entry.fields["resolved"]}
	r := &release{name: name, version: classic.identity() + resolution, needs: entry.needs}
	if dir, ok := strings.CutPrefix(resolution, "workspace:"); ok {
		r.version = ""
		for _, n := range entry.needs {
			l.direct[use{dir, n.name}] = n
		}
	}
	var ids []string
	for _, written := range entry.ranges {
		ids = append(ids, yarnID(written))
	}
	l.add(r, ids...)
}

// yarnID leaves out the default protocol, which Yarn writes in some places only.
func yarnID(descriptor string) string { return strings.Replace(descriptor, "@npm:", "@", 1) }

// yarnPair cuts `key "value"` or `key: value`.
func yarnPair(line string) (key, value string) {
	key, value, _ = strings.Cut(line, " ")
	return strings.Trim(key, `":`), strings.Trim(value, `"`)
}
