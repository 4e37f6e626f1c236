package command

import (
	"context"
	"path"
	"slices"

	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/python"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/typescript"
	"github.com/gatepost/gatepost/pkg/finding"
)

// repins reports whether a changed file pins packages that the findings may depend on. A new
// go.sum has no bearing on findings in JavaScript.
func repins(ctx context.Context, v *toolrun.View, file string, found []finding.Finding) bool {
	var language string
	switch name := path.Base(file); {
	case name == "go.sum" || name == "go.work.sum":
		language = "go"
	case name == "Cargo.lock":
		language = "rust"
	case python.IsLock(file):
		language = "python"
	case typescript.Repins(ctx, v, file):
		language = "script"
	case !slices.Contains([]string{"Gemfile.lock", "composer.lock", "mix.lock", "pubspec.lock", "gradle.lockfile", "packages.lock.json"}, name):
		return false
	}
	return slices.ContainsFunc(found, func(f finding.Finding) bool {
		own := toolrun.Language(f.File)
		return own == "" || own == language
	})
}

// isManifest reports whether a change to a file can reach every package of a Go module or a Cargo workspace.
func isManifest(file string) bool {
	return slices.Contains([]string{"go.mod", "go.sum", "go.work", "Cargo.toml", "Cargo.lock"}, path.Base(file))
}
