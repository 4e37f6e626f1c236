package importgraph

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/importgraph/imports"
)

// A cache outlives a build. If this fails because the layout changed, raise packVersion and renew the fixture.
func TestPackMatchesItsFixture(t *testing.T) {
	files := map[string]imports.File{
		keyOf(strings.Repeat("ab", 20), imports.TSX): {Imports: []imports.Import{
			{Spec: "./a", Line: 300, Column: 2, Kind: imports.Lazy, Require: true},
			{Spec: "./b", Line: 301, Column: 1, Kind: imports.Unused, AMD: true},
		}, Accuracy: imports.Superset, References: []imports.Import{
			{Spec: "./d", Line: 1, Column: 5, Kind: imports.Reference},
		}, Exports: []imports.Export{{Name: "T", Type: true}, {Name: "K", Class: true}, {Name: "b", Spec: "./c", Original: "a"}}},
		keyOf(strings.Repeat("01", 32), imports.Python): {
			Imports: []imports.Import{{Spec: "..", Name: "é", Line: 1, Column: 1}}, Problem: "line 2: unexpected indent",
		},
	}
	records := map[string]string{}
	for key, file := range files {
		records[key] = encodeRecord(file)
	}
	fixture, err := os.ReadFile("testdata/v" + packVersion + ".pack")
	if err != nil || string(fixture) != string(makePack(records)) {
		t.Fatalf("the pack differs from the fixture (%v)", err)
	}
	for key, want := range files {
		if record, ok := pack(fixture).find(key); !ok || !reflect.DeepEqual(decodeRecord(record, true), want) {
			t.Errorf("key %x: got %q, want %v", key, record, want)
		}
	}
	if _, ok := pack(fixture).find(keyOf(strings.Repeat("ab", 20), imports.TypeScript)); ok {
		t.Error("found a blob under another language")
	}
}
