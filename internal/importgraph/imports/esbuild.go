package imports

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

const (
	namespace = "source"
	// endMarker is imported by a line added to every script. Only a script that parses gets it resolved.
	endMarker = "gatepost:end"
	// stopMarker fails to resolve, which ends a build once all is parsed and before the costly linking.
	stopMarker = "gatepost:stop"
)

// parseJob is one script on its way through esbuild.
type parseJob struct {
	text   string
	loader api.Loader

	parsed bool
	// kept holds the imports that esbuild would emit.
	kept []keptImport
	// errors are not all fatal: esbuild reads on after a name declared twice, for one.
	errors []api.Message
}

type keptImport struct {
	spec string
	form form
}

// parseAll runs one esbuild build over all the jobs. Nothing is read from or written to the disk.
func parseAll(jobs []*parseJob, legacyDecorators bool) {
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
			job.errors = append(job.errors, message)
		}
	}
}

// serveJobs hands esbuild the scripts and notes their imports. One goroutine resolves all of a script's
// imports, so a job needs no lock.
func serveJobs(build api.PluginBuild, jobs []*parseJob) {
	build.OnLoad(api.OnLoadOptions{Filter: "^", Namespace: namespace}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		job := jobNamed(jobs, args.Path)
		text := job.text + "\nimport '" + endMarker + "'"
		return api.OnLoadResult{Contents: &text, Loader: job.loader}, nil
	})
	build.OnResolve(api.OnResolveOptions{Filter: "^"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		switch {
		case args.Namespace == namespace:
			jobNamed(jobs, args.Importer).note(args)
			return api.OnResolveResult{External: true}, nil
		case args.Path == stopMarker:
			return api.OnResolveResult{Errors: []api.Message{{Text: stopMarker}}}, nil
		}
		return api.OnResolveResult{Path: args.Path, Namespace: namespace}, nil
	})
}

func jobNamed(jobs []*parseJob, name string) *parseJob {
	i, _ := strconv.Atoi(name) // parseAll made the name from the index
	return jobs[i]
}

func (j *parseJob) note(args api.OnResolveArgs) {
	switch {
	case args.Path == endMarker:
		j.parsed = true
	case args.Kind == api.ResolveJSImportStatement:
		j.kept = append(j.kept, keptImport{args.Path, statementForm})
	case args.Kind == api.ResolveJSRequireCall:
		j.kept = append(j.kept, keptImport{args.Path, equalsForm})
	case args.Kind == api.ResolveJSDynamicImport:
		j.kept = append(j.kept, keptImport{args.Path, dynamicForm})
	}
}

// topLevelAwaits holds the offset of each await that stands outside every function.
func (j *parseJob) topLevelAwaits() map[int]bool {
	offsets := map[int]bool{}
	starts := lineStarts(j.text)
	for _, message := range j.errors {
		if strings.HasPrefix(message.Text, "Top-level await") && message.Location.Line <= len(starts) {
			offsets[starts[message.Location.Line-1]+message.Location.Column] = true
		}
	}
	return offsets
}

// lineStarts lists where lines start as JavaScript counts them.
func lineStarts(text string) []int {
	starts := []int{0}
	for i, r := range text {
		switch {
		case r == '\n', r == '\r' && !strings.HasPrefix(text[i:], "\r\n"):
			starts = append(starts, i+1)
		case r == '\u2028', r == '\u2029':
			starts = append(starts, i+len("\u2028"))
		}
	}
	return starts
}

// problem describes the error at which the parser gave up.
func (j *parseJob) problem() string {
	if len(j.errors) == 0 {
		return "the parser gave up"
	}
	last := j.errors[len(j.errors)-1]
	if last.Location.Line > len(lineStarts(j.text)) {
		return problemAt(strings.Count(strings.TrimRight(j.text, " \t\r\n"), "\n")+1, "Unexpected end of file")
	}
	return problemAt(last.Location.Line, last.Text)
}
