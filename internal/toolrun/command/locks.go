package command

import (
	"context"
	"slices"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/typescript"
	"github.com/gatepost/gatepost/pkg/finding"
)

// repins reports whether a changed file pins packages that the findings may depend on. A new
// go.sum has no bearing on findings in JavaScript.
func repins(ctx context.Context, v *toolrun.View, file string, found []finding.Finding) bool {
	pinned := project.LockOf(file)
	if pinned == "" && typescript.Repins(ctx, v, file) {
		pinned = project.NPM
	}
	return pinned != "" && slices.ContainsFunc(found, func(f finding.Finding) bool {
		own := project.CompiledAs(f.File).Ecosystem()
		return own == "" || own == pinned
	})
}

// reachesEveryPackage reports whether a change to a file can reach all of a Go module or a Cargo workspace.
func reachesEveryPackage(file string) bool {
	ecosystem := project.PackagingOf(file)
	return ecosystem == project.GoModules || ecosystem == project.Cargo
}
