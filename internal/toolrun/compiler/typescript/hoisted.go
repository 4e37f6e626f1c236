package typescript

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/finding"
)

// declareHoisted mends a complaint that only the mirror causes, and reports whether there was one.
//
// To write a type from a package that a project does not import itself, tsc needs a way from the
// project to that package. In the working tree it lies in node_modules; from the mirror it lies
// behind a link, and tsc looks only at the links that package.json names. So the mirror's
// package.json is made to name them all, until the next sync.
func declareHoisted(ctx context.Context, checkout *toolrun.Checkout, found []finding.Finding) (declared bool) {
	done := map[string]bool{}
	for _, f := range found {
		if checkout.InPlace() || f.Rule != "TS2742" && f.Rule != "TS2883" {
			continue
		}
		file := checkout.Nearest(ctx, path.Dir(f.File), project.PackageJSON)
		if file == "" || done[file] {
			continue
		}
		done[file] = true
		if declareAll(checkout, file) {
			declared = true
		}
	}
	return declared
}

func declareAll(checkout *toolrun.Checkout, file string) bool {
	data, _ := os.ReadFile(checkout.Path(file))
	var fields map[string]json.RawMessage
	if json.Unmarshal(text.Decode(data), &fields) != nil || fields == nil {
		return false
	}
	var own map[string]string
	_ = json.Unmarshal(fields["dependencies"], &own)
	all := map[string]string{}
	for _, dir := range toolrun.Upward(path.Dir(file)) {
		for _, name := range packagesIn(checkout.Path(path.Join(dir, "node_modules"))) {
			// tsc would remember not finding a workspace package that it has yet to build.
			if workspaceFolder(checkout, path.Join(dir, "node_modules", name)) == "" {
				all[name] = "*"
			}
		}
	}
	maps.Copy(all, own)
	if len(all) == len(own) {
		return false
	}
	// The order of the other fields does not matter, and within each the bytes stay as they are.
	fields["dependencies"], _ = json.Marshal(all)
	data, err := json.Marshal(fields)
	return err == nil && store.WriteScratch(checkout.Path(file), data) == nil
}

func packagesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "@"):
			for _, inScope := range packagesIn(filepath.Join(dir, name)) {
				names = append(names, name+"/"+inScope)
			}
		case !strings.HasPrefix(name, "."):
			names = append(names, name)
		}
	}
	return names
}

// workspaceFolder returns the folder of the repository that an entry of node_modules links to, or "".
func workspaceFolder(checkout *toolrun.Checkout, entry string) string {
	target, err := filepath.EvalSymlinks(checkout.Path(entry))
	dir, inside := checkout.Locate(".", target)
	if err == nil && inside && !project.IsInstalled(dir) {
		return dir
	}
	return ""
}
