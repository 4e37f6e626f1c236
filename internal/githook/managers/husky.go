package managers

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// isHuskyStub recognises what husky 9 puts in .husky/_ for every hook.
func isHuskyStub(path, script string) bool {
	return filepath.Base(filepath.Dir(path)) == "_" && strings.Contains(script, `/h"`)
}

func (h hookFile) huskyStatus() Status {
	if os.Getenv("HUSKY") == "0" {
		return problem("HUSKY=0 switches husky off", "unset HUSKY")
	}
	if !isHuskyStub(h.path, h.script) {
		// Before version 9, git runs the user's script. It sources husky.sh, which runs it again under -e.
		errexit := strings.Contains(h.script, "husky.sh")
		return h.scriptStatus(h.display(h.path), h.script, errexit)
	}
	runnerPath := filepath.Join(filepath.Dir(h.path), "h")
	runner, _ := os.ReadFile(runnerPath)
	sabotage := cmp.Or(switchedOff(string(runner)), launcherSkipped(h.script, "."))
	if sabotage != "" {
		return problem("husky's launcher in "+h.display(filepath.Dir(h.path))+" "+sabotage, "npx husky")
	}
	huskyDir := filepath.Dir(filepath.Dir(h.path))
	path := filepath.Join(huskyDir, h.name)
	script, err := os.ReadFile(path)
	if err != nil {
		return problem("there is no "+h.display(path), runInstall)
	}
	return h.scriptStatus(h.display(path), string(script), true)
}
