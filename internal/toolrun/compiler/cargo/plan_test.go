package cargo

import (
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/compilertest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestPlan(t *testing.T) {
	compilertest.WantJobs(t, compilertest.WithoutImports(Plan), map[string]string{
		"lib/Cargo.toml":       "[package]\n",
		"lib/build.rs":         `fn main() { compile("api.proto") }`,
		"lib/notes.md":         "",
		"w/Cargo.toml":         "[workspace]\nexclude = ['apart']\n",
		"w/app/Cargo.toml":     "[dependencies]\nlib = { path = '../../lib' }\n",
		"w/apart/Cargo.toml":   "[package]\n",
		"w/.cargo/config.toml": "",
	}, map[string]string{
		"lib/src/lib.rs":       "cargo in lib, cargo in w",
		"api.proto":            "cargo in lib, cargo in w",
		"w/app/src/main.rs":    "cargo in w",
		"w/apart/src/lib.rs":   "cargo in w/apart",
		"w/.cargo/config.toml": "cargo in w, cargo in w/apart",
		"lib/notes.md":         "",
	})
}
