package lane

import (
	"regexp"
	"strings"

	"github.com/gatepost/gatepost/internal/project/manifest"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// pin matches a version in a line. Its two groups, which may be missing, are the text on either side that is no part of it.
type pin = func() *regexp.Regexp

var (
	// dotted matches such as 1.2, ^1.2.3-beta.1, 3.1.dev and Go's v0.0.0-20240101-abcdef.
	dotted = lazy.Regexp(`[\^~]?\d+\.\d+[\w.+*-]*`)
	// major matches a lone number where it is a requirement, as in "1", "^18" and sphinx<9.
	major       = lazy.Regexp(`(["']|[<>]=?|[=~]=|~> )[\^~]?\d+(?:\.[x*])?(["',; ]|$)`)
	actionRef   = lazy.Regexp(`^([\s-]*uses:\s*[^@\s]+@)\S+(?:\s+#.*)?$`)
	toolVersion = lazy.Regexp(`^(\s*[\w-]+-version:\s*)["']?v?\d[\w.+-]*["']?`)
	hookRev     = lazy.Regexp(`^([\s-]*rev:\s*)\S+(?:\s+#.*)?$`)
	imageTag    = lazy.Regexp(`^((?:[\s-]*image:|(?i:FROM)(?: --\S+)*)\s+\S+?)[:@][^\s/]+(\s|$)`)
)

// pinned lists the files other than manifests that hold the versions of dependencies.
var pinned = []struct {
	files string
	pins  []pin
}{
	{".github/workflows/*.{yml,yaml}", []pin{actionRef, toolVersion, imageTag}},
	{"**/action.{yml,yaml}", []pin{actionRef, toolVersion}},
	{"**/.pre-commit-config.{yml,yaml}", []pin{hookRev, dotted}},
	{"**/{Dockerfile,Dockerfile.*,*.Dockerfile,Containerfile}", []pin{imageTag}},
	{"**/{compose,docker-compose,.gitlab-ci}*.{yml,yaml}", []pin{imageTag}},
	{"**/{.tool-versions,*.versions.toml,Directory.Packages.props}", []pin{dotted, major}},
}

// pinsIn returns the forms in which a file holds versions, if it does.
func pinsIn(file string) []pin {
	if manifest.Is(file) {
		return []pin{dotted, major}
	}
	for _, kind := range pinned {
		if glob.Match(kind.files, file) {
			return kind.pins
		}
	}
	return nil
}

// withoutVersions makes lines the same before and after a version bump. Go's indirect
// requirements go, as they do the work of a lock file.
func withoutVersions(lines []string, pins []pin) (bare []string) {
	for _, line := range lines {
		if strings.HasSuffix(line, "// indirect") {
			continue
		}
		for _, p := range pins {
			line = p().ReplaceAllString(line, "${1}0${2}")
		}
		bare = append(bare, line)
	}
	return bare
}
