// Package jsparse is what the scanner of imports asks of a JavaScript parser: whether a script parses, and
// which of its imports survive compiling.
//
// The parser itself is in package esbuild. It is large and takes time to start, so only the programs that
// need to know when an import takes effect link it.
package jsparse

// Syntax is the dialect that a script is parsed as.
type Syntax uint8

// The dialects. Plain JavaScript is parsed as JSX.
const (
	JSX Syntax = iota
	TS
	TSX
)

// Form is the syntax in which a module is named.
type Form uint8

// The forms.
const (
	Statement Form = iota // import … from "m", import "m", export … from "m"
	Equals                // import m = require("m")
	Require               // require("m"), which a Parser reports as Equals
	Dynamic               // import("m"), in an expression or in a type
)

// Parser fills in the result of each job. With legacyDecorators it reads TypeScript's older decorators in
// place of the standard ones.
type Parser func(jobs []*Job, legacyDecorators bool)

// Job is one script on its way through a Parser.
type Job struct {
	Text   string
	Syntax Syntax

	Parsed bool
	// Kept holds the imports that the compiler would emit.
	Kept []Import
	// Errors are not all fatal: a parser reads on after a name declared twice, for one.
	Errors []Error
}

// Import is a module that a script names.
type Import struct {
	Spec string
	Form Form
}

// Error is a complaint about a script. Line counts from 1, and Column in bytes from 0.
type Error struct {
	Line, Column int
	Text         string
	// TopLevelAwait is set if it only points out an await that stands outside every function.
	TopLevelAwait bool
}
