package setup

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// hookConfigs match the files that say what a commit hook runs.
var hookConfigs = []string{
	".pre-commit-config.y*ml", "{,.,.config/}lefthook.*", "**/.husky/pre-commit", "**/.lintstagedrc*", "**/lint-staged.config.*",
}

var (
	// fixing matches a command, or the id of a pre-commit hook, that rewrites files.
	fixing = lazy.Regexp(`(?i)--(fix|write|apply)\b|\bstage_fixed\W+true|\b(gofmt|goimports|gofumpt|prettier|shfmt)\b.* -w\b|` +
		`\b(ruff[ -]format|black|isort|(cargo|go) fmt|pretty-quick|trailing-whitespace|end-of-file-fixer)\b|\bid\W+(prettier|go-fmt)\b`)
	// onlyChecking matches the flags that keep such a command from writing.
	onlyChecking = lazy.Regexp(`--(check|diff|dry-run)\b|--fix-dry-run|--fix=false`)
)

// fixingHook returns the file that has the repository's present commit hook fix files, or "".
func (p *layout) fixingHook(root string) string {
	for _, file := range p.files {
		isManifest := path.Base(file) == project.PackageJSON
		isHookConfig := slices.ContainsFunc(hookConfigs, func(pattern string) bool { return glob.Match(pattern, file) })
		if !isManifest && !isHookConfig {
			continue
		}
		data, _ := os.ReadFile(filepath.Join(root, file))
		data = text.Decode(data)
		if isManifest {
			data = hookSettings(data)
		}
		if slices.ContainsFunc(text.Lines(data), rewritesFiles) {
			return file
		}
	}
	return ""
}

// hookSettings returns the parts of a package.json that a commit hook runs, which its scripts are not.
func hookSettings(manifest []byte) []byte {
	var keys map[string]json.RawMessage
	_ = json.Unmarshal(manifest, &keys)
	return slices.Concat(keys["lint-staged"], []byte("\n"), keys["simple-git-hooks"])
}

func rewritesFiles(line string) bool {
	line = strings.TrimSpace(line)
	isProse := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") || strings.Contains(line, "repo:")
	return !isProse && fixing().MatchString(line) && !onlyChecking().MatchString(line)
}
