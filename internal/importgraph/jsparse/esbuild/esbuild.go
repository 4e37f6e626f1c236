// Package esbuild parses scripts with esbuild, as one build that is stopped before it links anything.
package esbuild

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/gatepost/gatepost/internal/importgraph/jsparse"
)

const (
	namespace = "source"
	// endMarker is imported by a line added to every script. Only a script that parses gets it resolved.
	endMarker = "gatepost:end"
	// stopMarker fails to resolve, which ends a build once all is parsed and before the costly linking.
	stopMarker = "gatepost:stop"
)

var loaders = [...]api.Loader{jsparse.JSX: api.LoaderJSX, jsparse.TS: api.LoaderTS, jsparse.TSX: api.LoaderTSX}

// Parse is a jsparse.Parser. It runs one esbuild build over all the jobs. Nothing is read from or written to the disk.
func Parse(jobs []*jsparse.Job, legacyDecorators bool) {
	if len(jobs) == 0 {
		return
	}
	var entry strings.Builder
	for i := range jobs {
		fmt.Fprintf(&entry, "import '%d';", i)
	}
	fmt.Fprintf(&entry, "import %q", stopMarker)
	result := api.Build(api.BuildOptions{
		Stdin:    &api.StdinOptions{Contents: entry.String()},
		Bundle:   true,
		Platform: api.PlatformNeutral,
		// CommonJS has no top-level await, so esbuild points out each one.
		Format:      api.FormatCommonJS,
		JSX:         api.JSXPreserve,
		LogLevel:    api.LogLevelSilent,
		TsconfigRaw: fmt.Sprintf(`{"compilerOptions":{"experimentalDecorators":%t}}`, legacyDecorators),
		Plugins:     []api.Plugin{{Name: "imports", Setup: func(build api.PluginBuild) { serveJobs(build, jobs) }}},
	})
	for _, message := range result.Errors {
		if message.Location == nil {
			continue
		}
		if name, ok := strings.CutPrefix(message.Location.File, namespace+":"); ok {
			job := jobNamed(jobs, name)
			job.Errors = append(job.Errors, jsparse.Error{
				Line: message.Location.Line, Column: message.Location.Column, Text: message.Text,
				TopLevelAwait: strings.HasPrefix(message.Text, "Top-level await"),
			})
		}
	}
}

// serveJobs hands esbuild the scripts and notes their imports. One goroutine resolves all of a script's
// imports, so a job needs no lock.
func serveJobs(build api.PluginBuild, jobs []*jsparse.Job) {
	build.OnLoad(api.OnLoadOptions{Filter: "^", Namespace: namespace}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		job := jobNamed(jobs, args.Path)
		text := job.Text + "\nimport '" + endMarker + "'"
		return api.OnLoadResult{Contents: &text, Loader: loaders[job.Syntax]}, nil
	})
	build.OnResolve(api.OnResolveOptions{Filter: "^"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		switch {
		case args.Namespace == namespace:
			note(jobNamed(jobs, args.Importer), args)
			return api.OnResolveResult{External: true}, nil
		case args.Path == stopMarker:
			return api.OnResolveResult{Errors: []api.Message{{Text: stopMarker}}}, nil
		}
		return api.OnResolveResult{Path: args.Path, Namespace: namespace}, nil
	})
}

func jobNamed(jobs []*jsparse.Job, name string) *jsparse.Job {
	i, _ := strconv.Atoi(name) // Parse made the name from the index
	return jobs[i]
}

func note(j *jsparse.Job, args api.OnResolveArgs) {
	switch {
	case args.Path == endMarker:
		j.Parsed = true
	case args.Kind == api.ResolveJSImportStatement:
		j.Kept = append(j.Kept, jsparse.Import{Spec: args.Path, Form: jsparse.Statement})
	case args.Kind == api.ResolveJSRequireCall:
		j.Kept = append(j.Kept, jsparse.Import{Spec: args.Path, Form: jsparse.Equals})
	case args.Kind == api.ResolveJSDynamicImport:
		j.Kept = append(j.Kept, jsparse.Import{Spec: args.Path, Form: jsparse.Dynamic})
	}
}
