package golang

import (
	"context"
	"go/build/constraint"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
)

// fixedTags are those that the platform or the toolchain decides, and those that by custom are never set.
const fixedTags = " aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris unix wasip1 windows zos" +
	" 386 amd64 amd64p32 arm arm64 arm64be armbe loong64 mips mips64 mips64le mips64p32 mips64p32le mipsle ppc ppc64 ppc64le riscv riscv64" +
	" s390 s390x sparc sparc64 wasm cgo gc gccgo tinygo race msan asan boringcrypto appengine gofuzz ignore tools "

// maxTagSets bounds the builds of one job. Files that ask for more are named as not built.
const maxTagSets = 4

// tagSetsOf lists the sets of the project's own build tags that the head's changed files ask for, each with
// commas. The base is built with the same ones.
func tagSetsOf(ctx context.Context, v *toolrun.View, touched []string) []string {
	var sources []change.Entry
	for _, file := range touched {
		entry, _ := v.Change.Head.Lookup(ctx, file)
		if isGo(file) && entry.Mode.IsFile() && v.Touches(file) && !v.Config.Excludes(file) {
			sources = append(sources, entry)
		}
	}
	sets := make([]string, len(sources))
	// A file that cannot be read is named as not built.
	_ = v.Change.Head.Read(ctx, sources, func(i int, c change.Content) error {
		sets[i] = tagsOf(text.Decode(c.Data))
		return nil
	})
	slices.Sort(sets)
	sets = slices.DeleteFunc(slices.Compact(sets), func(tags string) bool { return tags == "" })
	return sets[:min(len(sets), maxTagSets)]
}

// tagsOf returns the tags to set for a file to be built, with commas between.
func tagsOf(code []byte) string {
	for line := range strings.Lines(string(code)) {
		if strings.HasPrefix(line, "package ") {
			break
		}
		line = strings.TrimSpace(line)
		if !constraint.IsGoBuild(line) {
			continue
		}
		expr, _ := constraint.Parse(line) // the go command reports a bad one
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(wantedTags(expr, true)))), ",")
	}
	return ""
}

// wantedTags lists the tags whose setting helps an expression to have a value.
func wantedTags(expr constraint.Expr, value bool) []string {
	switch expr := expr.(type) {
	case *constraint.NotExpr:
		return wantedTags(expr.X, !value)
	case *constraint.AndExpr:
		return append(wantedTags(expr.X, value), wantedTags(expr.Y, value)...)
	case *constraint.OrExpr:
		// Alternatives often exclude each other, and one is enough.
		if first := wantedTags(expr.X, value); value && len(first) > 0 {
			return first
		}
		return append(wantedTags(expr.X, value), wantedTags(expr.Y, value)...)
	case *constraint.TagExpr:
		// Tags with a dot name a version of Go, an experiment or a level of the processor.
		if value && !strings.Contains(fixedTags, " "+expr.Tag+" ") && !strings.Contains(expr.Tag, ".") {
			return []string{expr.Tag}
		}
	}
	return nil
}

// isNeverBuilt reports whether a tag has brought in a file that it was meant to keep out for good: a script
// that lies in a library's folder, or a list of tools.
func (p *listed) isNeverBuilt() bool {
	return slices.ContainsFunc(append(slices.Clone(p.DepsErrors), p.Error), func(e *listError) bool {
		return e != nil && (strings.HasPrefix(e.Err, "found packages ") || strings.Contains(e.Err, "is a program, not an importable package"))
	})
}
