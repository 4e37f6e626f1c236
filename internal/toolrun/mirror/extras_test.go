package mirror

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// copyAtMost lowers the size above which an ignored file or folder is linked.
func copyAtMost(t *testing.T, bytes int64) {
	usual := eachAllowance
	eachAllowance.bytes = bytes
	t.Cleanup(func() { eachAllowance = usual })
}

func TestWhatGoEmbedsIsCopiedHoweverLarge(t *testing.T) {
	copyAtMost(t, 1)
	f := newFixture(t)
	const code = "package web\n\n//go:embed all:dist \"a model.bin\"\n//go:embed node_modules/lib/*.js\nvar files embed.FS\n"
	f.sync(f.Commit(map[string]string{
		".gitignore": "dist\n*.bin\nnode_modules\n", "web/web.go": code,
		"web/dist/js/app.js": "app", "web/a model.bin": "model", "web/other.bin": "other",
		"web/node_modules/lib/lib.js": "lib", "web/node_modules/lib/README": "read",
	}))
	want := map[string]string{
		".gitignore": "dist\n*.bin\nnode_modules\n", "web/web.go": code,
		"web/dist/js/app.js": "app", "web/a model.bin": "model", "web/other.bin": "-> REAL/web/other.bin",
		"web/node_modules/lib/lib.js": "lib", "web/node_modules/lib/README": "-> REAL/web/node_modules/lib/README",
	}
	if diff := cmp.Diff(want, f.contents()); diff != "" {
		t.Error(diff)
	}
}

func FuzzEmbedPatterns(f *testing.F) {
	f.Add("//go:embed a \"b c\" `d`\r\n")
	f.Fuzz(func(t *testing.T, code string) {
		for _, pattern := range embedPatterns(code) {
			if !strings.Contains(code, pattern) {
				t.Errorf("%q is not in the code", pattern)
			}
		}
	})
}

func TestWithoutTheRightToMakeSymlinks(t *testing.T) {
	copyAtMost(t, 1)
	symlink = func(string, string) error { return fs.ErrPermission }
	t.Cleanup(func() { symlink = os.Symlink })
	f := newFixture(t)
	f.link("tracked-link", "pkg")
	f.link("node_modules/own", "../pkg")
	head := f.Commit(map[string]string{
		".gitignore": "node_modules\n*.bin\n", "pkg/index.js": "staged",
		"node_modules/dep/index.js": "dep", "node_modules/.bin/dep.cmd": "launcher", "model.bin": "model",
	})
	f.Write(map[string]string{"pkg/index.js": "unstaged"})
	f.sync(head)
	f.wantFile("node_modules/own/index.js", "staged")
	f.wantFile("node_modules/dep/index.js", "dep")
	f.wantFile("node_modules/.bin/dep.cmd", "launcher")
	f.wantFile("tracked-link", "pkg")
	if f.Disturbed(t.Context()) {
		t.Error("the stand-ins for links count as writes")
	}
	must(t, os.Remove(filepath.Join(f.Dir, "model.bin")))
	f.Write(map[string]string{"model.bin": "a new model"})
	f.sync(head)
	f.wantFile("model.bin", "a new model")
}

func TestPnPLocationsLeadToTheRealPackages(t *testing.T) {
	l := &layout{disk: "/home/me/shop", mirrored: "/cache/tree/shop", root: newFolder()}
	l.root.add(".yarn/cache", standInFor("/home/me/shop/.yarn/cache"))
	for location, want := range map[string]string{
		"./":                      "./",
		"./packages/ui/":          "./packages/ui/",
		"../.yarn/berry/a.zip/a/": "../../../home/me/.yarn/berry/a.zip/a/",
		"./.yarn/cache/a.zip/a/":  "../../../home/me/shop/.yarn/cache/a.zip/a/",
		"./.yarn/__virtual__/a-1/2/.yarn/berry/a.zip/a/": "./.yarn/__virtual__/a-1/4/home/me/.yarn/berry/a.zip/a/",
		"./.yarn/__virtual__/ui-1/1/packages/ui/":        "./.yarn/__virtual__/ui-1/1/packages/ui/",
	} {
		got := l.relocatePnP(".", `{"packageLocation": "`+location+`",\`)
		if got != `{"packageLocation": "`+want+`",\` {
			t.Errorf("%s: got %s, want %s", location, got, want)
		}
	}
}
