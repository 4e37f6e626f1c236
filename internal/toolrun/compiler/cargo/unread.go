package cargo

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
)

// unread lists the Rust files of the workspace in dir that rustc did not read for any artifact.
func unread(ctx context.Context, checkout *toolrun.Checkout, dir string, events []event) ([]string, error) {
	read := map[string]bool{}
	// crates are the folders of the manifests that were built.
	crates := map[string]bool{}
	for _, e := range events {
		main, inside := checkout.Locate(dir, e.Target.Source)
		if !inside || len(e.Filenames) == 0 {
			continue
		}
		crates[path.Dir(checkout.Nearest(ctx, path.Dir(main), project.CargoToml))] = true
		for _, source := range sourcesOf(e.Filenames[0]) {
			file, _ := checkout.Locate(dir, source)
			read[file] = true
		}
	}
	// A cargo that keeps its records elsewhere tells nothing.
	if len(read) == 0 {
		return nil, nil
	}
	files, err := checkout.Files(ctx)
	var skipped []string
	for _, file := range files {
		if !isSource(file.Path) || read[file.Path] || project.IsForeign(file.Path) {
			continue
		}
		if crates[path.Dir(checkout.Nearest(ctx, path.Dir(file.Path), project.CargoToml))] {
			skipped = append(skipped, file.Path)
		}
	}
	return skipped, err
}

// sourcesOf reads the dep-info file that rustc writes beside an artifact: a Makefile with an empty rule for
// each source. A build script has a folder to itself, and another name than its dep-info.
func sourcesOf(artifact string) (sources []string) {
	dir, name := filepath.Split(artifact)
	stem := strings.TrimSuffix(strings.TrimPrefix(name, "lib"), filepath.Ext(name))
	if script, ok := strings.CutPrefix(stem, "build-script-"); ok {
		folder := filepath.Base(dir)
		stem = "build_script_" + script + "-" + folder[strings.LastIndexByte(folder, '-')+1:]
	}
	data, _ := os.ReadFile(filepath.Join(dir, stem+".d"))
	for _, line := range text.Lines(data) {
		if source, ok := strings.CutSuffix(line, ":"); ok {
			sources = append(sources, strings.ReplaceAll(source, `\ `, " "))
		}
	}
	return sources
}
