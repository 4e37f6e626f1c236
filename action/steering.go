package action

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/pkg/change"
)

// A pull request controls these files, and through them how it is checked. All are in lower case.
var (
	steeringPaths = []string{".github/workflows/**", ".github/actions/**", ".gatepost/**", ".wtk-deep-review/learnings.md", "**/.cargo/config*"}
	steeringNames = strings.Fields(`.gatepost.yml .gatepost.yaml codeowners action.yml action.yaml agents.md claude.md
		package.json tsconfig*.json jsconfig*.json .eslintrc* .eslintignore eslint.config.* biome.json biome.jsonc
		.prettierrc* .prettierignore prettier.config.* .editorconfig .golangci.* go.work staticcheck.conf
		pyproject.toml setup.cfg tox.ini mypy.ini .mypy.ini pyrightconfig.json ruff.toml .ruff.toml .flake8 .pylintrc
		cargo.toml clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml rust-toolchain* .shellcheckrc`)
)

// steeringNotes names each workflow and tool config that the change adds, alters, moves or deletes.
func steeringNotes(c *change.Change, configPath string) []string {
	var notes []string
	for _, f := range c.Files {
		for _, file := range slices.Compact([]string{f.Old.Path, f.New.Path}) {
			if file != "" && (file == configPath || steers(file)) {
				notes = append(notes, fmt.Sprintf("This pull request changes `%s`, which can affect how it is checked.", file))
			}
		}
	}
	return notes
}

func steers(file string) bool {
	lower := strings.ToLower(file)
	return glob.Any(steeringPaths, lower) || glob.Any(steeringNames, path.Base(lower))
}
