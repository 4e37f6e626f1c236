package lockfile

import (
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// readRequirements reads a requirements file. One that pip-compile or uv wrote says in "# via" comments
// which packages need each one. Any other is flat.
func (l *Lock) readRequirements(data []byte) error {
	l.isFlat = true
	needs := map[string][]need{}
	var last string
	inVia := false
	for _, line := range text.Lines(data) {
		code, comment, _ := strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
		code, _, _ = strings.Cut(code, " --hash")
		code = strings.Trim(code, ` \`)
		if code != "" && !choosesIndex(code) {
			name, wanted := splitRequirement(code)
			l.add(&release{name: name, version: wanted})
			last = name
			inVia = false
		}
		users, startsVia := strings.CutPrefix(strings.TrimSpace(comment)+" ", "via ")
		inVia = startsVia || inVia && strings.HasPrefix(comment, "  ")
		if !inVia {
			continue
		}
		l.isFlat = false
		for user := range strings.SplitSeq(users, ",") {
			name, _ := splitRequirement(strings.TrimSpace(user))
			needs[name] = append(needs[name], need{name: last})
		}
	}
	for name, releases := range l.byName {
		for _, r := range releases {
			r.needs = needs[name]
		}
	}
	return nil
}

// choosesIndex reports whether a line only says where packages are fetched from.
func choosesIndex(line string) bool {
	option, _, _ := strings.Cut(strings.ReplaceAll(line, "=", " "), " ")
	return option == "-i" || option == "--index-url" || option == "--extra-index-url" || option == "--trusted-host"
}
