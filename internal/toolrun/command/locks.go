package command

import (
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

var (
	// inertText is quoted text that starts no program, and a redirection such as 2>&1.
	inertText = lazy.Regexp(`'[^']*'|"(?:[^"$\\\x60]|\\.|\$[\w@*{])*"|\d*>&\d+|\\\n`)
	// launchers only start the program that is named after them.
	launchers = []string{
		"!", "bunx", "env", "exec", "npm", "npx", "pdm", "pipenv", "pnpm", "poetry", "python", "python3", "run", "uv", "uvx", "xargs", "yarn",
	}
	// listings are the git commands that only print what the repository holds.
	listings = []string{"diff", "grep", "ls-files"}
)

// programs lists what the command line starts, as far as its words tell. Whatever is misread here is taken for
// an unknown program, which may read any package.
func (e *entry) programs() (names []string) {
	line := inertText().ReplaceAllStringFunc(e.Run, func(inert string) string {
		isPlainWord := !strings.ContainsAny(inert, " \t\n;&|()`")
		if isPlainWord {
			return strings.Trim(inert, `'"`)
		}
		return " "
	})
	for _, call := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("\n;&|()`", r) }) {
		words := slices.DeleteFunc(strings.Fields(call), func(word string) bool {
			return word[0] == '-' || strings.Contains(word, "=") || slices.Contains(launchers, word)
		})
		isListing := len(words) > 1 && words[0] == "git" && slices.Contains(listings, words[1])
		if len(words) > 0 && !isListing {
			names = append(names, path.Base(words[0]))
		}
	}
	return names
}

// reachesEveryPackage reports whether a change to a file can reach all of a Go module or a Cargo workspace.
func reachesEveryPackage(file string) bool {
	ecosystem := project.PackagingOf(file)
	return ecosystem == project.GoModules || ecosystem == project.Cargo
}
