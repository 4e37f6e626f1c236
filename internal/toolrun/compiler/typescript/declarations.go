package typescript

import (
	"bytes"
	"context"
	_ "embed" // for the script
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"time"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
)

//go:embed declarations.js
var declarationsScript string

// A change with more edits than this hardly leaves all their declarations alone.
const maxEdits = 100

const declarationsTimeout = time.Minute

// mayKeepDeclarations reports whether a touched file is an edited source whose owners judge all of it.
func (w *workspace) mayKeepDeclarations(file string) bool {
	before, _ := w.Change.Base.Lookup(w.ctx, file)
	after, _ := w.Change.Head.Lookup(w.ctx, file)
	isEdited := w.Touches(file) && before.Path != "" && after.Path != "" && before.Mode.IsFile() && after.Mode.IsFile()
	return isEdited && w.isOwned(file) && !project.IsDeclaration(file)
}

// edit is what the script is told of a file.
type edit struct {
	Name   string `json:"name"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// sameness is what an edit leaves of a file as it was.
type sameness struct{ Declarations, Imports bool }

// keepingDeclarations lists those of the files whose declarations and imports are the same on both sides.
func (w *workspace) keepingDeclarations(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return w.sameness()[file] != sameness{true, true} })
}

// checkEdited checks only the edited files, if their declarations are as they were, and takes the errors of
// all others from the base's result. It reports false if that will not do.
func (w *workspace) checkEdited(ctx context.Context, checkout *toolrun.Checkout, c compiler, p *tsProject, state string) (toolrun.Report, bool) {
	// A lone project is left to tsc's incremental build.
	if c.library == "" || len(w.projects) == 1 {
		return toolrun.Report{}, false
	}
	base, edited, ok := checkout.EditsSinceBase(ctx)
	altersDeclarations := func(file string) bool { return !w.sameness()[file].Declarations }
	if !ok || len(base.Gaps) > 0 || slices.ContainsFunc(base.Findings, isOfSettings) || slices.ContainsFunc(edited, altersDeclarations) {
		return toolrun.Report{}, false
	}
	selective, err := c.selecting("only", edited, state)
	if err != nil {
		return toolrun.Report{}, false
	}
	report, err := w.checkWith(ctx, checkout, selective, p, state)
	// Another set of files may bring other globals.
	if err != nil || !slices.Equal(report.Read, base.Read) {
		return toolrun.Report{}, false
	}
	for _, f := range base.Findings {
		if !slices.Contains(edited, f.File) {
			report.Findings = append(report.Findings, f)
		}
	}
	return report, true
}

// compareEdits asks the project's own TypeScript about the edited files. If that cannot tell, nothing counts
// as the same, and more is checked.
func (w *workspace) compareEdits() (kept map[string]sameness) {
	files := slices.DeleteFunc(slices.Clone(w.Touched), func(file string) bool { return !w.mayKeepDeclarations(file) })
	if len(files) == 0 || len(files) > maxEdits {
		return nil
	}
	library := w.compilerFor(w.owners(files[0])[0]).library
	if library == "" {
		return nil
	}
	var edits []edit
	for _, file := range files {
		before, okBefore := w.textAt(w.Change.Base, file)
		after, okAfter := w.textAt(w.Change.Head, file)
		if okBefore && okAfter {
			edits = append(edits, edit{file, before, after})
		}
	}
	input, _ := json.Marshal(edits)
	ctx, cancel := context.WithTimeout(w.ctx, declarationsTimeout)
	defer cancel()
	result, err := proc.Run(ctx, proc.Command{
		Args: []string{"node", "-e", declarationsScript, "--", library}, Env: proc.PlainToolEnv(), Stdin: bytes.NewReader(input),
	})
	if err != nil || json.Unmarshal(result.Stdout, &kept) != nil {
		return nil
	}
	return kept
}

func (w *workspace) textAt(snapshot *change.Snapshot, file string) (string, bool) {
	data, err := snapshot.ReadFile(w.ctx, file)
	return string(text.Decode(data)), err == nil
}

// changesOnlyVersion reports whether a touched file is a package.json that differs in nothing but the
// package's own version, as after a release.
func (w *workspace) changesOnlyVersion(file string) bool {
	if path.Base(file) != project.PackageJSON {
		return false
	}
	var sides []map[string]json.RawMessage
	for _, snapshot := range []*change.Snapshot{w.Change.Base, w.Change.Head} {
		content, _ := w.textAt(snapshot, file)
		var fields map[string]json.RawMessage
		if err := json.Unmarshal([]byte(content), &fields); err != nil || fields["version"] == nil {
			return false
		}
		sides = append(sides, fields)
	}
	isRelease := !bytes.Equal(sides[0]["version"], sides[1]["version"])
	sides[0]["version"] = sides[1]["version"]
	return isRelease && reflect.DeepEqual(sides[0], sides[1])
}
