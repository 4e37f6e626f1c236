package toolrun

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/finding"
)

// npmLock has version 2 of one package, and version 1 of the others.
func npmLock(upgraded string) string {
	var entries []string
	for _, name := range []string{"web", "core", "unused", "typescript", "@types/node", "shared", "matchers", "globals"} {
		version := map[bool]int{false: 1, true: 2}[name == upgraded]
		needs := map[string]string{"web": `"core": "*"`}[name]
		entries = append(entries, fmt.Sprintf(`"node_modules/%s": {"version": "%d", "dependencies": {%s}}`, name, version, needs))
	}
	return `{"packages": {` + strings.Join(entries, ",") + "}}"
}

func pipLock(upgraded string) string {
	lock := "pyyaml==1\n  # via -r in\nweb==1\ncore==1\n  # via web\nunused==1\ntypes-web==1\nplugin==1\nimaging==1\n"
	return strings.Replace(lock, upgraded+"==1", upgraded+"==2", 1)
}

func TestAnUpgradeRevivesOnlyTheFindingsThatItReaches(t *testing.T) {
	t.Setenv("GATEPOST_CACHE", t.TempDir())
	suspects := map[string]string{
		"direct.ts": "import {a} from 'web/sub'", "indirect.ts": "import {a} from './direct'", "lost.ts": "import {a} from './gone'",
		"plain.ts": "import {a} from 'node:fs'",
		"a.py":     "import web.sub", "b.py": "import os, yaml", "c.py": "import PIL", "d.py": "import mystery",
	}
	r := testenv.NewRepo(t)
	files := map[string]string{
		".gitignore": "node_modules\n.venv\n", "package-lock.json": npmLock(""), "requirements.txt": pipLock("none"),
		"tsconfig.json": `{"extends": "shared/base"}`, "setup.ts": "import 'matchers'\nimport {g} from 'globals'",
		"mypy.ini": "[mypy]\nplugins = plugin.main\n",
	}
	maps.Copy(files, suspects)
	r.Commit(files)
	r.Write(map[string]string{
		"node_modules/globals/index.d.ts":                            "declare global { var g: 1 }",
		".venv/pyvenv.cfg":                                           "",
		".venv/lib/python3/site-packages/imaging-2.dist-info/RECORD": "PIL/__init__.py,,\n",
	})
	run := func(context.Context, *Checkout) (report Report, _ error) {
		for file := range suspects {
			report.Findings = append(report.Findings, finding.Finding{File: file, Title: file})
		}
		return report, nil
	}
	const allScripts, allPython = "direct.ts indirect.ts lost.ts plain.ts", "a.py b.py c.py d.py"
	for _, c := range []struct{ name, program, lock, content, want string }{
		{"unused", "tsc", "package-lock.json", npmLock("unused"), "lost.ts"},
		{"transitive", "tsc", "package-lock.json", npmLock("core"), "direct.ts indirect.ts lost.ts"},
		{"compiler", "tsc", "package-lock.json", npmLock("typescript"), allScripts},
		{"ambient types", "tsc", "package-lock.json", npmLock("@types/node"), allScripts},
		{"shared config", "tsc", "package-lock.json", npmLock("shared"), allScripts},
		{"imported for its effect", "tsc", "package-lock.json", npmLock("matchers"), allScripts},
		{"declares globals", "tsc", "package-lock.json", npmLock("globals"), allScripts},
		{"unreadable", "tsc", "package-lock.json", "{", allScripts},
		{"only reformatted", "tsc", "package-lock.json", npmLock("") + "\n", ""},
		{"another folder's", "tsc", "example/package-lock.json", npmLock("core"), ""},
		{"no packages", "grep", "package-lock.json", "{", ""},
		{"another ecosystem", "mypy", "package-lock.json", "{", ""},
		{"unknown program", "lint", "package-lock.json", npmLock("core"), "direct.ts indirect.ts lost.ts"},
		{"Python, transitive", "mypy", "requirements.txt", pipLock("core"), "a.py d.py"},
		{"Python, by a like name", "mypy", "requirements.txt", pipLock("pyyaml"), "b.py d.py"},
		{"Python, as installed", "mypy", "requirements.txt", pipLock("imaging"), "c.py d.py"},
		{"Python, stubs", "mypy", "requirements.txt", pipLock("types-web"), allPython},
		{"Python, plugin", "mypy", "requirements.txt", pipLock("plugin"), allPython},
	} {
		t.Run(c.name, func(t *testing.T) {
			r.Stage(map[string]string{c.lock: c.content})
			defer r.Git("reset", "--quiet", "--hard")
			result := runJobs(t, passFor(t, r), Job{Name: "tool", Dirs: []string{"."}, Packages: PackagesOf(c.program), Run: run})
			wantFindings(t, result, append([]string(nil), strings.Fields(c.want)...)...)
			for _, f := range result.Findings {
				if !strings.Contains(f.Body, c.lock) {
					t.Errorf("%s does not say why it counts: %q", f.File, f.Body)
				}
			}
		})
	}
}
