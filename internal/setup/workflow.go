package setup

import (
	_ "embed"
	"path"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

const workflowPath = ".github/workflows/gatepost.yml"

// recommendedWorkflow is the one that the docs show, which a test holds it to.
//
//go:embed workflow.yml
var recommendedWorkflow string

// repository is Gatepost's own on GitHub.
const repository = "gatepost/gatepost"

// actionAt joins the repository and this binary's release, or main if it is no release.
func actionAt(separator string) string {
	version := terminal.Version()
	isRelease := version != "" && semver.Canonical(version) == version && !module.IsPseudoVersion(version)
	if isRelease {
		return repository + separator + version
	}
	return repository + separator + "main"
}

// workflow is the recommended one with the steps that this project's compilers need.
func (p *layout) workflow() string {
	const indent = "      "
	const action = repository + "@main"
	var setup strings.Builder
	for _, line := range p.setupSteps() {
		setup.WriteString(indent + line + "\n")
	}
	// They go before the first use of the Action, in the job that runs the checks.
	step := indent + "- uses: " + action
	workflow := strings.Replace(recommendedWorkflow, step, setup.String()+step, 1)
	return strings.ReplaceAll(workflow, "uses: "+action, "uses: "+actionAt("@"))
}

func (p *layout) setupSteps() (lines []string) {
	if file := p.find(project.GoMod); file != "" {
		lines = append(lines, "- uses: actions/setup-go@v7", "  with:", "    go-version-file: "+yamlWord(file))
	}
	if p.find(project.TSConfig) != "" || p.needsNPM() {
		lock := p.find(project.Locks(project.NPM)...)
		install := map[string]string{
			"pnpm-lock.yaml":      "corepack enable && pnpm install --frozen-lockfile",
			"yarn.lock":           "corepack enable && yarn install",
			"bun.lock":            "npx --yes bun install --frozen-lockfile",
			"bun.lockb":           "npx --yes bun install --frozen-lockfile",
			"package-lock.json":   "npm ci",
			"npm-shrinkwrap.json": "npm ci",
		}[path.Base(lock)]
		if lock == "" {
			lock = p.find(project.PackageJSON)
			install = "npm install"
		}
		if lock != "" {
			lines = append(lines, "- run: "+install)
		}
		if dir := path.Dir(lock); dir != "." {
			lines = append(lines, "  working-directory: "+yamlWord(dir))
		}
	}
	if p.find(project.PythonCheckerConfigs()...) != "" {
		lines = append(lines, "# If the project configures mypy or pyright, install it and the dependencies here.")
	}
	return append(lines, p.linterSteps()...)
}

// yamlWord quotes a name unless it is plain. A workflow would evaluate ${{ in any string, so a
// name that holds it is broken up: the step then fails, and runs nothing.
func yamlWord(name string) string {
	if name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz/._") == "" {
		return name
	}
	return quoteJSON(strings.ReplaceAll(name, "${{", "$ {{"))
}
