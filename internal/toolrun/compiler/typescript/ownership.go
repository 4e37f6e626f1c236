package typescript

import (
	"context"
	_ "embed" // for the script
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/toolrun"
)

// isOwned reports whether some project surely includes a script. The compiler's wildcards pass over hidden
// files and folders, and it reads a Vue or a JavaScript file only in some cases.
func (w *workspace) isOwned(file string) bool {
	return project.CompiledAs(file) == project.TypeScript && !project.IsInstalled(file) && !strings.Contains("/"+file, "/.") &&
		len(w.owners(file)) > 0
}

// borrows reports whether a script is other projects' to judge. Under the settings of one that only imports
// it, it may lack the globals and libraries that it was written for.
func (w *workspace) borrows(p *tsProject, file string) bool {
	owners := w.owners(file)
	if !isScript(file) || len(owners) == 0 || slices.Contains(owners, p) {
		return false
	}
	// A catch-all has the wrong settings for all that lies in the projects below it.
	return w.isOwned(file) || p.isCatchAll()
}

// projectOf names the one among a job's projects that a file is most surely part of.
func (w *workspace) projectOf(file string, projects []*tsProject) string {
	owners := w.owners(file)
	for _, isPart := range []func(*tsProject) bool{
		func(p *tsProject) bool { return slices.Contains(owners, p) || p.file == file },
		func(p *tsProject) bool { return len(p.sources) > 0 && toolrun.Under(p.Dir, file) },
	} {
		if at := slices.IndexFunc(projects, isPart); at >= 0 {
			return projects[at].file
		}
	}
	return projects[len(projects)-1].file
}

//go:embed selective.js
var selectiveScript string

// sparingBorrowed returns a compiler that does not check the files that a project borrows, if those outnumber
// its own. Otherwise tsc's incremental build saves more.
func (w *workspace) sparingBorrowed(ctx context.Context, c compiler, p *tsProject, state string) (compiler, error) {
	if c.library == "" || len(w.projects) == 1 {
		return c, nil
	}
	w.graphUse.Lock()
	defer w.graphUse.Unlock()
	graph, err := w.graph()
	if err != nil {
		return c, err
	}
	reached, err := graph.Dependencies(ctx, pathsOf(p.sources))
	borrowed := slices.DeleteFunc(reached.Files, func(file string) bool { return !w.borrows(p, file) })
	if err != nil || len(borrowed) <= len(p.sources) {
		return c, err
	}
	return c.selecting("except", borrowed, state)
}

// selecting returns a compiler that looks for type errors "only" in the files, or in all "except" them.
func (c compiler) selecting(mode string, files []string, state string) (compiler, error) {
	list := filepath.Join(state, "selected")
	c.args = []string{"node", "-e", selectiveScript, "--", c.library, mode, list}
	return c, os.WriteFile(list, []byte(strings.Join(files, "\x00")), 0o600)
}

// needsOwnChecker reports whether a file is a component that tsc cannot read.
func needsOwnChecker(file string) bool {
	language := project.CompiledAs(file)
	return language == project.Svelte || language == project.Astro
}

// noteUnread names the changed files that none of the checked projects reads.
func (w *workspace) noteUnread(checked []*tsProject) {
	if !w.IsHead() {
		return
	}
	var components, unowned []string
	for _, file := range w.Touched {
		switch {
		case needsOwnChecker(file):
			components = append(components, file)
		case isTyped(file) && len(w.owners(file)) == 0:
			unowned = append(unowned, file)
		}
	}
	w.NoteUnread(w.ctx, components, "svelte-check and astro check run only if `typecheck:` in the config names them")
	if len(unowned) == 0 {
		return
	}
	imported := w.importedBy(checked)
	unowned = slices.DeleteFunc(unowned, func(file string) bool { return imported[file] })
	w.NoteUnread(w.ctx, unowned, "no tsconfig.json includes them")
}

// importedBy returns the files that the projects' sources lead to, as far as their imports can be read.
func (w *workspace) importedBy(projects []*tsProject) map[string]bool {
	graph, err := w.graph()
	if err != nil {
		return nil
	}
	var sources []string
	for _, p := range withReferences(projects) {
		sources = append(sources, pathsOf(p.sources)...)
	}
	reached, _ := graph.Dependencies(w.ctx, sources)
	imported := map[string]bool{}
	for _, file := range reached.Files {
		imported[file] = true
	}
	return imported
}
