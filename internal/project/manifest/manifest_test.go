package manifest

import (
	"strings"
	"testing"
)

// samples each declare the packages a and b.
var samples = map[string]string{
	"go.mod":              "module m\nrequire (\n a v1.0.0\n b v1.0.0\n c v1.0.0 // indirect\n)\n",
	"web/package.json":    `{"name": "c", "scripts": {"d": "e"}, "dependencies": {"a": "1"}, "devDependencies": {"b": "2"}}`,
	"composer.json":       `{"require": {"a": "1"}, "require-dev": {"b": "2"}}`,
	"Cargo.toml":          "[package]\nname = 'c'\n[dependencies.a]\nversion = '1'\n[target.'cfg(unix)'.dependencies]\nb = '1'\n",
	"pubspec.yaml":        "name: c\ndependencies:\n  a: 1\n  b:\n    sdk: d\n",
	"pyproject.toml":      "[project]\ndependencies = ['A[x]>=1']\n[tool.poetry.group.dev.dependencies]\nb = '1'\n",
	"setup.py":            "setup(name='c', install_requires=['a[x]>=1',\n \"b\"])\n",
	"setup.cfg":           "[options]\ninstall_requires =\n    a>=1\n    b\nzip_safe = no\n",
	"requirements/dev.in": "a==1\n# c\nb\n",
	"Gemfile":             "gem 'a', '1'\n# gem 'c'\n  gem \"b\"\n",
	"mix.exs":             "[{:a, \"~> 1\"}, {:b, github: \"c\"}]",
	"pom.xml":             "<artifactId>a</artifactId><artifactId>b</artifactId>",
	"app.csproj":          `<PackageReference Include="a" Version="1"/><PackageReference Include="b"/>`,
}

func TestDependencies(t *testing.T) {
	for file, content := range samples {
		fromWindows := "\xef\xbb\xbf" + strings.ReplaceAll(content, "\n", "\r\n")
		for _, saved := range []string{content, fromWindows} {
			names, err := Dependencies(file, []byte(saved))
			if err != nil || strings.Join(names, " ") != "a b" {
				t.Errorf("%s: %q, %v", file, names, err)
			}
		}
	}
}

func FuzzDependencies(f *testing.F) {
	for file, content := range samples {
		f.Add(file, content)
	}
	f.Fuzz(func(t *testing.T, file, content string) {
		names, _ := Dependencies(file, []byte(content))
		if !Is(file) && len(names) > 0 {
			t.Errorf("%s is no manifest, and names %q", file, names)
		}
	})
}
