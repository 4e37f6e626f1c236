package managers

import (
	"os"
	"path/filepath"
	"strings"
)

// isHuskyStub recognises what husky 9 puts in .husky/_ for every hook.
func isHuskyStub(path, script string) bool {
	return filepath.Base(filepath.Dir(path)) == "_" && strings.Contains(script, `/h"`)
}

func (s site) husky() Status {
	if os.Getenv("HUSKY") == "0" {
		return problem("HUSKY=0 switches husky off", "unset HUSKY")
	}
	if !isHuskyStub(s.path, s.script) {
		// Before version 9 git runs the user's script, whose first command starts it again under -e.
		return s.shell(s.shown(s.path), s.script, strings.Contains(s.script, "husky.sh"))
	}
	path := filepath.Join(filepath.Dir(filepath.Dir(s.path)), s.hook)
	script, err := os.ReadFile(path)
	if err != nil {
		return problem("there is no "+s.shown(path), runInstall)
	}
	return s.shell(s.shown(path), string(script), true)
}
