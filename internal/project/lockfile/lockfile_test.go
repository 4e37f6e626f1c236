package lockfile

import (
	"strings"
	"testing"
)

// In each sample, web needs core and solo needs nothing. CORE and OWN stand for the versions of core and
// of the repository's own package.
var samples = []struct{ file, content string }{
	{"package-lock.json", `{"lockfileVersion": 3, "packages": {
		"": {"version": "OWN", "dependencies": {"web": "1", "solo": "1"}},
		"own": {"version": "OWN"},
		"node_modules/own": {"link": true, "resolved": "own"},
		"node_modules/web": {"version": "1.0.0", "dependencies": {"core": "*"}},
		"node_modules/web/node_modules/core": {"version": "CORE"},
		"node_modules/core": {"version": "0.1.0"},
		"node_modules/solo": {"version": "1.0.0", "dependencies": {"core": "0"}}}}`},
	{"npm-shrinkwrap.json", `{"version": "OWN", "lockfileVersion": 1, "dependencies": {
		"web": {"version": "1.0.0", "requires": {"core": "*"}, "dependencies": {"core": {"version": "CORE"}}},
		"solo": {"version": "1.0.0"}}}`},
	{"pnpm-lock.yaml", `lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      web: {specifier: ^1, version: 1.0.0(core@CORE)}
      solo: {specifier: ^1, version: 1.0.0}
packages:
  core@CORE: {resolution: {integrity: x}}
snapshots:
  core@CORE: {}
  solo@1.0.0: {}
  web@1.0.0(core@CORE):
    dependencies:
      core: CORE
`},
	{"pnpm-lock.yaml", `lockfileVersion: '6.0'
dependencies:
  web: {specifier: ^1, version: 1.0.0}
packages:
  /core@CORE: {dev: false}
  /solo@1.0.0: {dev: false}
  /web@1.0.0:
    dependencies: {alias: /core@CORE}
`},
	{"pnpm-lock.yaml", `lockfileVersion: 5.4
dependencies:
  web: 1.0.0_core@CORE
packages:
  /core/CORE: {dev: false}
  /solo/1.0.0: {dev: false}
  /web/1.0.0_core@CORE:
    dependencies: {core: CORE}
`},
	{"yarn.lock", `# yarn lockfile v1

core@^0:
  version "0.1.0"

"core@>= 1", core@^1:
  version "CORE"

solo@^1:
  version "1.0.0"
  dependencies:
    core "^0"

web@^1:
  version "1.0.0"
  dependencies:
    core ">= 1"
`},
	{"yarn.lock", `__metadata:
  version: 8

"core@npm:^1":
  version: CORE
  resolution: "core@npm:CORE"

"own@workspace:.":
  version: OWN
  resolution: "own@workspace:."
  dependencies:
    web: "npm:^1"

"solo@npm:^1":
  version: 1.0.0
  resolution: "solo@npm:1.0.0"

"web@npm:^1":
  version: 1.0.0
  resolution: "web@npm:1.0.0"
  dependencies:
    core: ^1
`},
	{"uv.lock", `version = 1
[[package]]
name = "core"
version = "CORE"
[[package]]
name = "own"
version = "OWN"
source = { editable = "." }
[[package]]
name = "solo"
version = "1"
[[package]]
name = "web"
version = "1"
[package.optional-dependencies]
fast = [{ name = "core" }]
`},
	{"poetry.lock", `[[package]]
name = "Core"
version = "CORE"
[[package]]
name = "solo"
version = "1"
[[package]]
name = "web"
version = "1"
[package.dependencies]
CoRe = { version = ">=1" }
[metadata]
content-hash = "OWN"
`},
	{"pdm.lock", `[[package]]
name = "core"
version = "CORE"
[[package]]
name = "solo"
version = "1"
[[package]]
name = "web"
version = "1"
dependencies = ["Core[x]>=1; python_version < '4'"]
`},
	{"requirements/dev.txt", `# made for OWN
core==CORE \
    --hash=sha256:OWN
    # via
    #   -r dev.in
    #   web
solo==1  # via -r dev.in
web[fast]==1
`},
}

func compare(t *testing.T, file, before, after string) *Diff {
	t.Helper()
	var locks []*Lock
	for _, content := range []string{before, after} {
		lock, err := Read(file, []byte(content))
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		locks = append(locks, lock)
	}
	return Compare(locks[0], locks[1])
}

func filled(content, core, own string) string {
	return strings.NewReplacer("CORE", core, "OWN", own).Replace(content)
}

func TestAnUpgradeReachesWhatNeedsIt(t *testing.T) {
	for i, s := range samples {
		d := compare(t, s.file, filled(s.content, "1.0.0", "1.0.0"), filled(s.content, "1.1.0", "1.0.0"))
		got := [3]string{d.Any(), d.Reach("src", "web"), d.Reach("src", "solo")}
		if got != [3]string{"core", "core", ""} || d.IsFlat() {
			t.Errorf("sample %d, %s: any, web and solo give %q; flat: %v", i, s.file, got, d.IsFlat())
		}
	}
}

func TestAReleaseOrAnotherEncodingChangesNothing(t *testing.T) {
	for i, s := range samples {
		resaved := "\ufeff" + strings.ReplaceAll(filled(s.content, "1.0.0", "2.0.0"), "\n", "\r\n")
		if changed := compare(t, s.file, filled(s.content, "1.0.0", "1.0.0"), resaved).Any(); changed != "" {
			t.Errorf("sample %d, %s: %s changed", i, s.file, changed)
		}
	}
}

func TestFlatFiles(t *testing.T) {
	for file, content := range map[string]string{
		"requirements.txt": "-i https://example.com/OWN\nCore == CORE\nsolo\n",
		"Pipfile.lock":     `{"_meta": {"hash": "OWN"}, "default": {"core": {"version": "==CORE"}, "solo": {"version": "==1"}}}`,
		"pylock.toml":      "lock-version = '1.0'\n[[packages]]\nname = 'core'\nversion = 'CORE'\n",
		"pyproject.toml":   "[project]\nversion = 'OWN'\ndependencies = ['core>=CORE', 'solo']\n",
		"package.json":     `{"version": "OWN", "devDependencies": {"core": "^CORE", "solo": "1"}}`,
	} {
		d := compare(t, file, filled(content, "1", "1"), filled(content, "2", "2"))
		if d.Any() != "core" || d.Reach(".", "solo") != "" || !d.IsFlat() {
			t.Errorf("%s: %q changed; flat: %v", file, d.Any(), d.IsFlat())
		}
	}
}

func TestAWorkspacePackageHasItsOwnVersions(t *testing.T) {
	lock := func(ofApp string) string {
		return `lockfileVersion: '9.0'
importers:
  app: {dependencies: {` + ofApp + `}}
  old: {dependencies: {core: {version: 1.0.0}}}
  new: {dependencies: {core: {version: 2.0.0}}}
  user: {dependencies: {app: {version: 'link:../app'}}}
snapshots: {core@1.0.0: {}, core@2.0.0: {}, core@1.0.0(patch_hash=abc): {}}
`
	}
	for _, after := range []string{"core: {version: 2.0.0}", "core: {version: 1.0.0(patch_hash=abc)}", ""} {
		d := compare(t, "pnpm-lock.yaml", lock("core: {version: 1.0.0}"), lock(after))
		got := [4]string{d.Any(), d.Reach("app/src", "core"), d.Reach("user", "app"), d.Reach("old", "core")}
		if got != [4]string{"core", "core", "core", ""} {
			t.Errorf("%q: got %q", after, got)
		}
	}
}

func TestWhatCannotBeReadIsAnError(t *testing.T) {
	for _, file := range []string{"package-lock.json", "pnpm-lock.yaml", "yarn.lock", "uv.lock", "poetry.lock", "pdm.lock", "Gemfile.lock"} {
		for _, content := range []string{"<<<<<<< HEAD\n", `{"other": 1}`, "other = 1\n"} {
			if _, err := Read(file, []byte(content)); err == nil {
				t.Errorf("%s: %q was read", file, content)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, s := range samples {
		f.Add(s.file, s.content)
	}
	f.Fuzz(func(t *testing.T, file, content string) {
		lock, err := Read(file, []byte(content))
		if err != nil {
			return
		}
		if d := Compare(lock, lock); d.Any() != "" || d.Reach("src", "web") != "" {
			t.Error("a lock differs from itself")
		}
	})
}
