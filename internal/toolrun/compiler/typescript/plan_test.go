package typescript

import (
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/compilertest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestPlanFollowsImports(t *testing.T) {
	compilertest.WantJobs(t, Plan, map[string]string{
		"lib/tsconfig.json":  "{}",
		"lib/index.ts":       "",
		"lib/globals.d.ts":   "",
		"lazy/tsconfig.json": "{}",
		"lazy/a.ts":          "export const lib = import(/* note */ '../lib')",
		"path/tsconfig.json": "{}",
		"path/a.ts":          `/// <reference preserve="true" path="../lazy/a.ts" />`,
		"solo/tsconfig.json": "{}",
		"solo/a.ts":          "import 'react'; import data from '../data.json'",
		"data.json":          "{}",
		"README.md":          "",
	}, map[string]string{
		"lib/index.ts":      "tsc in lazy, tsc in lib, tsc in path",
		"-lib/index.ts":     "tsc in lazy, tsc in lib, tsc in path",
		"lib/tsconfig.json": "tsc in lazy, tsc in lib, tsc in path",
		"lazy/a.ts":         "tsc in lazy, tsc in path",
		"solo/a.ts":         "tsc in solo",
		"data.json":         "tsc in solo",
		"README.md":         "",
	})
}

func TestPlanFollowsSettings(t *testing.T) {
	compilertest.WantJobs(t, Plan, map[string]string{
		"base.json":           `{"compilerOptions": {"paths": {"~/*": ["shared/*"]}}}`,
		"shared/a.ts":         "",
		"typings/a.d.ts":      "",
		"alias/tsconfig.json": `{"extends": "../base.json"}`,
		"alias/a.ts":          "import type { A } from '~/a'",
		"env/tsconfig.json":   `{"compilerOptions": {"typeRoots": ["../typings"]}}`,
		"env/a.ts":            "",
		"env/yarn.lock":       "",
		"core/tsconfig.json":  "{}",
		"core/a.ts":           "",
		"app/tsconfig.json":   `{"references": [{"path": "../core"}]}`,
		"app/a.ts":            "",
	}, map[string]string{
		"base.json":      "tsc in alias",
		"shared/a.ts":    "tsc in alias",
		"typings/a.d.ts": "tsc in env",
		"env/yarn.lock":  "tsc in env",
		"core/a.ts":      "tsc --build",
	})
}

func TestPlanWidensForWhatItCannotFollow(t *testing.T) {
	compilertest.WantJobs(t, Plan, map[string]string{
		"lib/tsconfig.json": "{}",
		"lib/a.ts":          "",
		"app/tsconfig.json": "{}",
		"app/a.ts":          "import './generated/client'",
	}, map[string]string{
		"lib/a.ts":              "tsc in app, tsc in lib",
		"data.json":             "tsc in app",
		".vscode/settings.json": "",
		"docs/yarn.lock":        "",
	})
}
