package command

import (
	"context"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/toolrun"
)

// filesWord in a command line stands for the changed files.
const filesWord = "{files}"

// asArguments has the shell take the names from its arguments, so that none of them is ever read as code.
var asArguments = strings.NewReplacer(`"`+filesWord+`"`, `"$@"`, `'`+filesWord+`'`, `"$@"`, filesWord, `"$@"`)

func (e *entry) takesFiles() bool { return strings.Contains(e.Run, filesWord) }

// files returns the names that {files} stands for in a view: the changed files among the entry's paths that
// this side has.
func (e *entry) files(ctx context.Context, v *toolrun.View) []string {
	var files []string
	for _, f := range v.Change.Files {
		switch {
		case v.IsHead() && e.isGiven(v, f.New.Path):
			files = append(files, f.New.Path)
		case !v.IsHead() && e.isGiven(v, f.Old.Path):
			files = append(files, f.Old.Path)
		}
	}
	slices.Sort(files)
	names := v.Existing(ctx, files)
	for i, file := range names {
		names[i] = proc.FileArgument(e.Dir, file)
	}
	return names
}

func (e *entry) isGiven(v *toolrun.View, file string) bool {
	matches := len(e.Paths) == 0 || glob.Any(e.Paths, file)
	return file != "" && matches && toolrun.Under(e.Dir, file) && !v.Config.Excludes(file)
}

// withFiles makes a job run the command on some files, in as many parts as the system's limit calls for.
func (e *entry) withFiles(job toolrun.Job, names []string) toolrun.Job {
	job.Part = strings.Join(names, "\x00")
	job.Run = func(ctx context.Context, checkout *toolrun.Checkout) (toolrun.Report, error) {
		var reports []toolrun.Report
		for _, batch := range proc.Batches(names) {
			report, err := e.runWith(ctx, checkout, batch)
			reports = append(reports, report)
			if err != nil {
				return toolrun.Merged(reports...), err
			}
		}
		return toolrun.Merged(reports...), nil
	}
	return job
}
