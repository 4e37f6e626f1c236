package imports

import (
	"errors"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"strconv"
	"strings"
)

// scanGo reads a Go file. One that is never built imports nothing.
func scanGo(text string) File {
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, "", text, parser.ParseComments|parser.SkipObjectResolution)
	condition := buildCondition(tree)
	if condition != nil && needsIgnore(condition) {
		return File{}
	}
	var file File
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		file.Problem = problemAt(list[0].Pos.Line, list[0].Msg)
	}
	kind := Load
	if tree.Name.Name == "main" && condition != nil {
		// Likely a generator kept in a library's folder. Nothing can import it, so it closes no cycle.
		kind = Lazy
	}
	list := &file.Imports
	if strings.HasSuffix(tree.Name.Name, "_test") {
		kind = Reference
		list = &file.References
	}
	for _, spec := range tree.Imports {
		if target, err := strconv.Unquote(spec.Path.Value); err == nil {
			at := positions.PositionFor(spec.Pos(), false)
			*list = append(*list, Import{Spec: target, Line: at.Line, Column: at.Column, Kind: kind})
		}
	}
	return file
}

func buildCondition(tree *ast.File) constraint.Expr {
	for _, group := range tree.Comments {
		for _, comment := range group.List {
			if tree.Package.IsValid() && comment.Pos() > tree.Package {
				return nil
			}
			if condition, err := constraint.Parse(comment.Text); err == nil {
				return condition
			}
		}
	}
	return nil
}

// needsIgnore reports whether a build condition holds only with the tag "ignore", which no build sets.
func needsIgnore(condition constraint.Expr) bool {
	switch c := condition.(type) {
	case *constraint.TagExpr:
		return c.Tag == "ignore"
	case *constraint.AndExpr:
		return needsIgnore(c.X) || needsIgnore(c.Y)
	case *constraint.OrExpr:
		return needsIgnore(c.X) && needsIgnore(c.Y)
	}
	return false
}
