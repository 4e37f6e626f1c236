package golang

import (
	"bytes"
	"context"
	"fmt"
	"go/scanner"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/finding"
)

// redirected starts the body of a finding that was moved to the Go file that holds it.
const redirected = "a //line directive puts it at "

// parse reads the diagnostics in an error. One that a //line directive sends to a file in which it would be
// lost stays in the Go file.
func (b *build) parse(p *listed, e *listError, output string) (found []finding.Finding) {
	var origins map[place]place
	for _, d := range scanDiagnostics(b.checkout, output) {
		f := toolrun.Place(b.checkout, b.dir, d.name, d.Finding)
		if isAstray(b.ctx, b.checkout, f) {
			if origins == nil {
				origins = b.origins(b.culprit(p, e))
			}
			if origin, ok := origins[place{baseName(d.name), d.Line}]; ok {
				f = d.Finding
				f.Body = strings.TrimSpace(fmt.Sprintf("%s%s:%d\n%s", redirected, b.checkout.Scrub(d.name), d.Line, d.Body))
				f.File = origin.file
				f.Line = origin.line
				f.Column = 0
			}
		}
		found = append(found, f)
	}
	return found
}

// isAstray reports whether a finding is in a file that is not there, or in which it would not count.
func isAstray(ctx context.Context, checkout *toolrun.Checkout, f finding.Finding) bool {
	return !checkout.Has(ctx, f.File) || checkout.Config.Excludes(f.File)
}

type place struct {
	file string
	line int
}

// baseName is all of a directive's file name that the go command surely prints as it is. It prints ?? for none.
func baseName(name string) string { return path.Base(strings.TrimPrefix(filepath.ToSlash(name), "??")) }

// origins maps the places that a package's //line directives give to code to where that code really is.
func (b *build) origins(p *listed) map[place]place {
	origins := map[place]place{}
	dir, inside := b.checkout.Locate(b.dir, p.Dir)
	if !inside {
		return origins
	}
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		code, _ := os.ReadFile(filepath.Join(p.Dir, name))
		if bytes.Contains(code, []byte("//line ")) || bytes.Contains(code, []byte("/*line ")) {
			b.addOrigins(origins, path.Join(dir, name), code)
		}
	}
	return origins
}

// addOrigins lets a later claim to a place stand only if the earlier one is in an excluded file.
func (b *build) addOrigins(origins map[place]place, name string, code []byte) {
	file := token.NewFileSet().AddFile(path.Base(name), -1, len(code))
	var s scanner.Scanner
	s.Init(file, code, nil, 0)
	for {
		pos, kind, _ := s.Scan()
		if kind == token.EOF {
			return
		}
		given := file.PositionFor(pos, true)
		key := place{baseName(given.Filename), given.Line}
		earlier, isClaimed := origins[key]
		if !isClaimed || b.checkout.Config.Excludes(earlier.file) {
			origins[key] = place{name, file.PositionFor(pos, false).Line}
		}
	}
}
