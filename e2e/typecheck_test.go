package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestTypecheck(t *testing.T) { runScripts(t, "typecheck", nil) }
func TestTools(t *testing.T)     { runScripts(t, "tools", nil) }

// The scripts run with the compiler written in JavaScript and with the native one.
func TestTypeScript(t *testing.T) {
	t.Parallel()
	for name, folder := range map[string]string{"5": "npm", "native": "typescript-native"} {
		t.Run(name, func(t *testing.T) {
			runScripts(t, "typescript", scriptCommands{"typescript": installTypeScript(folder)})
		})
	}
}

// installTypeScript returns a command that links a TypeScript below $TOOLS into ./node_modules.
func installTypeScript(folder string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, _ []string) {
		installed := folder + "/node_modules/typescript"
		cmdNeed(ts, false, []string{"node", installed})
		ts.Check(os.MkdirAll(ts.MkAbs("node_modules/.bin"), 0o777))
		ts.Check(os.Symlink(filepath.Join(ts.Getenv("TOOLS"), installed), ts.MkAbs("node_modules/typescript")))
		ts.Check(os.Symlink("../typescript/bin/tsc", ts.MkAbs("node_modules/.bin/tsc")))
	}
}
