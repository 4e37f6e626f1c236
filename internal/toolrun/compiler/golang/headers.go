package golang

import (
	"bytes"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/store/cache"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
)

// nativeEndings are those of the files that cgo or the assembler may compile or include.
var nativeEndings = []string{".c", ".cc", ".cpp", ".cxx", ".m", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".def", ".s", ".S"}

func isNative(file string) bool { return slices.Contains(nativeEndings, path.Ext(file)) }

var importsC = lazy.Regexp(`(?m)^\s*(?:import\s*\(?\s*)?"C"`)

// includesHeaders reports whether the code in the folders uses cgo or assembly with #include, or cannot be read.
func includesHeaders(ctx context.Context, v *toolrun.View, dirs []string) bool {
	files, _ := v.Files(ctx) // they have been listed before
	var sources []change.Entry
	for _, file := range files {
		mayInclude := isGo(file.Path) || path.Ext(file.Path) == ".s"
		if mayInclude && file.Mode.IsFile() && toolrun.UnderAny(dirs, file.Path) {
			sources = append(sources, file)
		}
	}
	err := v.Snapshot.Read(ctx, sources, func(i int, c change.Content) error {
		usesCgo := bytes.Contains(c.Data, []byte(`"C"`)) && importsC().Match(c.Data)
		if usesCgo || !isGo(sources[i].Path) && bytes.Contains(c.Data, []byte("#include")) {
			return errors.New("found one")
		}
		return nil
	})
	return err != nil
}

// headerFlags returns flags that make the go command compile a package afresh whenever a C file in another
// folder has changed. Its cache knows only of those in the package's own. The flags set the path for
// relative imports, which modules do not have, so their one effect is on the cache's key.
func (l *lister) headerFlags(ctx context.Context, packages []*listed) (flags []string, err error) {
	files, err := l.checkout.Files(ctx)
	for _, p := range packages {
		dir, inside := l.checkout.Locate(l.dir, p.Dir)
		if !inside || len(p.CgoFiles)+len(p.SFiles) == 0 {
			continue
		}
		var headers []string
		for _, file := range files {
			if isNative(file.Path) && path.Dir(file.Path) != dir || file.Mode == git.Submodule {
				headers = append(headers, file.Path, file.ID)
			}
		}
		pattern, err := filepath.Rel(l.checkout.Path(l.dir), l.checkout.Path(dir))
		if err != nil {
			return nil, err
		}
		// With no header left, the cache may still hold a build from when there was one.
		if len(headers) > 0 || slices.ContainsFunc(l.checkout.Touched, isNative) {
			flags = append(flags, "-gcflags=./"+filepath.ToSlash(pattern)+"=-e -D=headers/"+cache.Key(headers...)[:16])
		}
	}
	return flags, err
}
