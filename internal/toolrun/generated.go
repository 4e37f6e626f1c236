package toolrun

import (
	"bytes"
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/toolrun/mirror"
)

// generated is an ignored source file that may have been made from a schema that the change
// alters. It is then in effect part of the change, yet the base can only be run with it too.
type generated struct{ file, schema string }

// findGenerated goes by kinds of file and by times, as nothing records what a generator read.
// A failure to survey the disk shows when a job runs.
func (v *View) findGenerated(ctx context.Context) (found []generated) {
	schemas := slices.DeleteFunc(slices.Clone(v.Touched), func(file string) bool { return !v.MayGenerate(ctx, file) })
	if len(schemas) == 0 || v.Change.Base.Commit == "" {
		return nil
	}
	d, err := v.session.disk()
	if err != nil {
		return nil
	}
	sources := slices.DeleteFunc(slices.Clone(d.extras), func(e mirror.Extra) bool { return e.Kind != mirror.Copied || !isGeneratedSource(e.Path) })
	if len(sources) == 0 {
		return nil
	}
	schemas = slices.DeleteFunc(schemas, func(file string) bool { return v.isCompilerConfig(ctx, file) })
	// Without the base's time, every file counts as written since.
	committed, _ := v.session.repo.CommitTime(ctx, v.Change.Base.Commit)
	// A schema may have been edited before the base was committed, or formatted after the generator ran.
	since := make([]time.Time, len(schemas))
	for i, schema := range schemas {
		since[i] = committed.Add(time.Second)
		info, err := os.Stat(v.OnDisk(schema))
		if err == nil && info.ModTime().Before(since[i]) {
			since[i] = info.ModTime()
		}
	}
	for _, source := range sources {
		projectDir := path.Dir(v.Nearest(ctx, path.Dir(source.Path), projectMarks()...))
		for i, schema := range schemas {
			isNewer := !source.Written.Before(since[i])
			mayBeItsSchema := Under(projectDir, schema) || isSchema(schema)
			if isNewer && mayBeItsSchema {
				found = append(found, generated{source.Path, schema})
				break
			}
		}
	}
	return found
}

// regeneratedFor returns a generated file that may be the cause of a task's findings.
func (c *comparison) regeneratedFor(t *task) (generated, bool) {
	ecosystems := map[project.Ecosystem]bool{}
	for _, f := range t.Findings {
		ecosystems[ecosystemOf(f.File)] = true
	}
	for _, g := range c.view.generated() {
		if ecosystems[ecosystemOf(g.file)] && t.Compiles != nil && t.Compiles(g.file) {
			return g, true
		}
	}
	return generated{}, false
}

// isCompilerConfig recognises a file that a tsconfig extends, which may have any name.
func (v *View) isCompilerConfig(ctx context.Context, file string) bool {
	if path.Ext(file) != ".json" {
		return false
	}
	data, _ := v.Text(ctx, file)
	return bytes.Contains(data, []byte(`"compilerOptions"`))
}

// projectMarks are the names of the files that make a folder a project for one of our compilers.
var projectMarks = sync.OnceValue(func() []string {
	manifests := project.Manifests(project.GoModules, project.NPM, project.PyPI, project.Cargo)
	return slices.Concat(manifests, project.PythonCheckerConfigs(), []string{project.TSConfig})
})

func ecosystemOf(file string) project.Ecosystem { return project.CompiledAs(file).Ecosystem() }

// MayGenerate reports whether a file is one that code could be made from: a schema, or a project's
// data other than that of its tests.
func (v *View) MayGenerate(ctx context.Context, file string) bool {
	isSource := isSchema(file) || isData(file) && v.Nearest(ctx, path.Dir(file), projectMarks()...) != ""
	return isSource && !project.IsForeign(file) && !v.Config.Excludes(file)
}

// isSchema reports whether a file is of a kind that exists to have code made from it.
func isSchema(file string) bool {
	switch path.Ext(file) {
	case ".proto", ".graphql", ".graphqls", ".gql", ".prisma", ".sql", ".thrift", ".avsc", ".fbs", ".capnp", ".smithy", ".tsp",
		".cue", ".xsd", ".wsdl", ".idl", ".wit", ".templ", ".tmpl", ".y", ".peg", ".g4", ".schema":
		return true
	}
	return isData(file) && slices.ContainsFunc([]string{"schema", "openapi", "swagger", "api."}, func(word string) bool {
		return strings.Contains(strings.ToLower(file), word)
	})
}

// isData reports whether a file holds data other than the settings of a project or a tool.
func isData(file string) bool {
	hasDataEnding := slices.Contains([]string{".json", ".yaml", ".yml", ".toml", ".xml", ".csv", ".txt"}, path.Ext(file))
	if !hasDataEnding {
		return false
	}
	isHidden := strings.Contains("/"+file, "/.")
	isSettings := slices.Contains(projectMarks(), path.Base(file)) || project.IsTSConfig(file)
	isPackaging := project.PackagingOf(file) != "" || project.IsGeneratedLock(file)
	return !isHidden && !isSettings && !isPackaging
}

// typedLanguages are those in which generated code can cause a compiler's error.
var typedLanguages = []project.Language{project.Go, project.Rust, project.Python, project.TypeScript, project.Vue, project.Svelte}

// isGeneratedSource tells typed code from what a build or an install leaves behind.
func isGeneratedSource(file string) bool {
	if !slices.Contains(typedLanguages, project.CompiledAs(file)) || project.IsForeign(file) {
		return false
	}
	isOutput := func(dir string) bool { return dir == "dist" || dir == "build" || dir == "target" }
	return !slices.ContainsFunc(strings.Split(path.Dir(file), "/"), isOutput)
}
