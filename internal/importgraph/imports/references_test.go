package imports

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/importgraph/jsparse"
	"github.com/gatepost/gatepost/internal/importgraph/jsparse/esbuild"
)

const everyForm = `/// <reference path="globals.d.ts" />
// it's a comment
import type { A } from
  '../a';
import "side-effect"; export * from "@scope/b/sub";
const c = await import( "./c.js" ), d = require('d'), text = "not one";
declare module "augmented" {}
`

func TestEveryNamedModuleIsFound(t *testing.T) {
	want := []string{"../a", "side-effect", "@scope/b/sub", "./c.js", "d", "./globals.d.ts", "augmented"}
	for name, parse := range map[string]jsparse.Parser{"with a parser": esbuild.Parse, "without": nil} {
		file := Scan([]Source{{TypeScript, everyForm}}, parse)[0]
		var got []string
		for _, imp := range slices.Concat(file.Imports, file.References) {
			got = append(got, imp.Spec)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func FuzzReferences(f *testing.F) {
	f.Add(everyForm)
	f.Add("/** @jsxImportSource a*/ <reference")
	f.Fuzz(func(t *testing.T, text string) {
		references := findReferences(text, nil)
		for _, reference := range references {
			if reference.Spec == "" || reference.Line < 1 || reference.Column < 1 {
				t.Fatalf("%+v in %q", reference, text)
			}
		}
		if again := findReferences(text, references); len(again) > 0 {
			t.Fatalf("%+v is listed although it is imported", again)
		}
	})
}
