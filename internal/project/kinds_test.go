package project

import "testing"

func TestKindsOfFiles(t *testing.T) {
	type kind struct{ source, test, schema bool }
	for file, want := range map[string]kind{
		"src/Cart.java":                  {source: true},
		"src/CartTest.java":              {source: true, test: true},
		"src/latest.c":                   {source: true},
		"cart_test.sh":                   {source: true, test: true},
		"a/__snapshots__/a.spec.ts.snap": {test: true},
		"pkg/testdata/schema.sql":        {source: true, test: true},
		"app/migrations/0002_price.py":   {source: true, schema: true},
		"db/migrate/20240101_add.rb":     {source: true, schema: true},
		"prisma/schema.prisma":           {schema: true},
		"docs/migrations/v2.md":          {},
		"gatepost.schema.json":           {},
	} {
		got := kind{IsSource(file), IsTestMaterial(file), IsDataSchema(file)}
		if got != want {
			t.Errorf("%s is %+v, want %+v", file, got, want)
		}
	}
}
