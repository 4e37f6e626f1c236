package prove

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/pkg/change"
)

// tests is the part of a change that is not the fix.
type tests struct {
	// files are those with new or altered tests, and added the ones of them that the base lacks.
	files, added []string
	// overlay brings the base's test files up to the head.
	overlay []change.Entry
	// spliced holds, for Rust files, the base's code with the head's test modules.
	spliced map[string]string
}

func testsOf(ctx context.Context, c *change.Change, files []change.File) (tests, error) {
	t := tests{spliced: map[string]string{}}
	for _, f := range files {
		isGone := f.Old.Path != "" && f.Old.Path != f.New.Path
		if isGone && project.IsTestMaterial(f.Old.Path) {
			t.overlay = append(t.overlay, change.Entry{Path: f.Old.Path})
		}
		switch {
		case project.IsTestMaterial(f.New.Path):
			t.files = append(t.files, f.New.Path)
			t.overlay = append(t.overlay, f.New)
			if f.Old.Path != f.New.Path {
				t.added = append(t.added, f.New.Path)
			}
		case project.CompiledAs(f.New.Path) == project.Rust:
			if err := t.splice(ctx, c, f); err != nil {
				return t, err
			}
		}
	}
	return t, nil
}

// rustTestModule matches a file's module of tests, or the line that declares it, as rustfmt lays them out.
var rustTestModule = lazy.Regexp(`(?m)^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub\S* )?mod \w+\s*(?:;|\{(?s:.*?)^\})`)

// splice takes in the tests of a Rust file, which may hold the fix as well.
func (t *tests) splice(ctx context.Context, c *change.Change, f change.File) error {
	before, err := c.Base.ReadFile(ctx, f.Old.Path)
	if err != nil && f.Old.Path != "" && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	after, err := c.Head.ReadFile(ctx, f.New.Path)
	if err != nil {
		return err
	}
	old := string(text.Decode(before))
	modules := testModules(string(text.Decode(after)))
	if modules == "" || modules == testModules(old) {
		return nil
	}
	t.files = append(t.files, f.New.Path)
	if f.Old.Path != "" {
		t.spliced[f.Old.Path] = rustTestModule().ReplaceAllString(old, "") + "\n" + modules + "\n"
	}
	return nil
}

func testModules(code string) string {
	return strings.Join(rustTestModule().FindAllString(code, -1), "\n")
}
