package typescript

import (
	"bytes"
	"context"
	_ "embed" // for the script
	"encoding/json"
	"path"
	"reflect"
	"time"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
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

// keepingDeclarations lists the edited files whose declarations and imports are the same on both sides. It asks
// the project's own TypeScript, and lists none if that cannot tell: more is then checked.
func (w *workspace) keepingDeclarations(files []string) (kept []string) {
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
