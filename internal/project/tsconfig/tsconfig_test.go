package tsconfig

import (
	"path"
	"slices"
	"strings"
	"testing"
)

// load reads a config among the files, and returns the problems that the loader was told of.
func load(files map[string]string, file string) (config *Config, problems []string) {
	loader := &Loader{
		Has: func(file string) bool {
			_, ok := files[file]
			return ok
		},
		Text:      func(file string) string { return files[file] },
		InPackage: func(_, name string) []string { return []string{path.Join("node_modules", name)} },
		Problem:   func(file string, err error) { problems = append(problems, file+": "+err.Error()) },
	}
	config = loader.Load(file)
	return config, problems
}

func TestLaterSettingsWin(t *testing.T) {
	config, problems := load(map[string]string{
		"node_modules/strict/tsconfig.json": `{"compilerOptions": {"allowJs": true, "rootDir": "src", "types": ["node"]}}`,
		"base.json":                         `{"compilerOptions": {"rootDir": "all", "outDir": "${configDir}/out"}} // shared`,
		"app/tsconfig.json":                 `{"extends": ["strict", "..\\base"], "compilerOptions": {"allowJs": false, "types": [],},}`,
	}, "app/tsconfig.json")
	if len(problems) > 0 || config.Broken {
		t.Fatalf("problems: %q, broken: %v", problems, config.Broken)
	}
	if *config.AllowJS || config.RootDir != "all" || config.Expand(config.OutDir) != "app/out" || len(config.Types) > 0 {
		t.Errorf("got %+v", config)
	}
	if want := []string{"app/tsconfig.json", "node_modules/strict/tsconfig.json", "base.json"}; !slices.Equal(config.Sources, want) {
		t.Errorf("the sources are %q, want %q", config.Sources, want)
	}
}

func TestFaultyConfigs(t *testing.T) {
	config, problems := load(map[string]string{
		"tsconfig.json": `{"extends": ["./loop.json", "./bad.json"], "references": [{"path": "gone"}]}`,
		"loop.json":     `{"extends": "./tsconfig.json"}`,
		"bad.json":      "{\n\"files\" []}",
	}, "tsconfig.json")
	if !config.Broken || !slices.Contains(config.Sources, "gone/tsconfig.json") {
		t.Errorf("a missing reference left no trace in %+v", config)
	}
	if len(problems) != 1 || !strings.HasPrefix(problems[0], "bad.json: line 2: ") {
		t.Errorf("the problems are %q", problems)
	}
}

func TestIncludes(t *testing.T) {
	files := []string{"app/a.ts", "app/src/b.ts", "app/src/b.spec.ts", "apple/c.ts"}
	for written, want := range map[string]string{
		`{}`:            "app/a.ts app/src/b.ts app/src/b.spec.ts",
		`{"files": []}`: "",
		`{"include": ["src"], "exclude": ["**/*.spec.ts"]}`: "app/src/b.ts",
		`{"files": ["a.ts"], "exclude": ["a.ts"]}`:          "app/a.ts",
		`{"include": ["../apple/*"]}`:                       "apple/c.ts",
	} {
		config, _ := load(map[string]string{"app/tsconfig.json": written}, "app/tsconfig.json")
		included := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !config.Includes(file) })
		if got := strings.Join(included, " "); got != want {
			t.Errorf("%s includes %q, want %q", written, got, want)
		}
	}
}

func TestPlaces(t *testing.T) {
	files := map[string]string{
		"base/paths.json": `{"compilerOptions": {"paths": {"@/*": ["src/*"], "@/ui/*": ["ui/*", "old/*"], "@/ui/x": ["x"]}}}`,
		"a/tsconfig.json": `{"extends": "../base/paths.json"}`,
		"b/tsconfig.json": `{"extends": "../base/paths.json", "compilerOptions": {"baseUrl": "."}}`,
	}
	for _, c := range []struct{ config, spec, want string }{
		{"a", "@/cart", "base/src/cart"},
		{"a", "@/ui/button", "base/ui/button base/old/button"},
		{"a", "@/ui/x", "base/x"},
		{"a", "react", ""},
		{"b", "@/cart", "b/src/cart b/@/cart"},
	} {
		config, _ := load(files, c.config+"/tsconfig.json")
		places, _ := config.Places(c.spec)
		if got := strings.Join(places, " "); got != c.want {
			t.Errorf("%s in %s may be at %q, want %q", c.spec, c.config, got, c.want)
		}
	}
}
