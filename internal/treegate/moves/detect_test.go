package moves_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/treegate/moves"
	"github.com/gatepost/gatepost/pkg/change"
)

func detect(t *testing.T, r *testenv.Repo) []moves.Found {
	t.Helper()
	c, err := change.Open(t.Context(), change.Spec{Dir: r.Dir})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	found, err := moves.Detect(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestDetect(t *testing.T) {
	for _, c := range []struct{ name, setup, step, want string }{
		{"pure", "put v/a/x v/a/d/y", "mv v/a v/b", "v/a>v/b"},
		{"every file rewritten", "put a/x a/d/y", "rm -r a; put b/x b/d/y", "a>b modified:d/y modified:x"},
		{"the only file rewritten", "put v/a/x", "rm -r v; put w/a/x", "v/a>w/a modified:x"},
		{"most files lost", "put a/1 a/2 a/d/3 a/d/4 a/d/5", "mv a b; rm -r b/d", "a>b missing:d/3 missing:d/4 missing:d/5"},
		{"most files gained", "put a/1 a/2", "mv a b; put b/3 b/4 b/5", "a>b extra:3 extra:4 extra:5"},
		{"lost above the only subfolder", "put a/LICENSE a/d/1 a/d/2", "mv a b; rm b/LICENSE", "a>b missing:LICENSE"},
		{"gained above the only subfolder", "put a/d/1 a/d/2", "mv a b; put b/x", "a>b extra:x"},
		{"neighbours deleted and added", "put v/a/1 v/a/2 v/old/3 v/stays/4", "mkdir w; mv v/a w; rm -r v/old; put w/new/5", "v/a>w/a"},
		{"two moves of equal files", "put a/1 a/2 a/x; cp -R a b; mv b/x b/y", "mv a d; mv b c", "a>d, b>c"},
		{"two moves of equal names", "put a/1 a/2 b/1 b/2", "mv a d; mv b c; echo >c/1", "a>d, b>c modified:1"},
		{"equal files swapped in git's pairing", "mkdir a; echo >a/1; echo >a/2; echo >a/3", "mv a b; echo x >b/1", "a>b modified:1"},
		{"split in two", "put a/1 a/2 a/3 a/d/4 a/d/5", "mv a/d c; mv a b", "a>b, a/d>c"},
		{"one file goes elsewhere", "put a/1 a/2 a/3 a/4 keep/5", "mv a/4 keep/four; mv a b", "a>b"},
		{"one of two equal files goes elsewhere", "put a/1 a/2 a/3 a/4 keep/5; cp a/4 a/5", "mv a/4 keep/four; rm a/5; mv a b", "a>b missing:5"},
		{"an empty file lost and another added", "put a/1 a/2 a/3 keep/5; touch a/4", "mv a b; rm b/4; touch keep/new", "a>b missing:4"},
		{"renamed on the way", "put a/1 a/2 a/3", "mv a b; mv b/3 b/4", "a>b missing:3 extra:4"},
		{"one file stays", "put a/1 a/2 a/3", "mkdir b; mv a/1 a/2 b; echo >b/1", "a>b modified:1"},
		{"a shim stays", "put a/1 a/2 a/3", "mv a b; mkdir a; echo shim >a/3", "a>b"},
		{"folder that had files", "put a/1 a/2 a/3 b/3 b/own", "mv a/1 a/2 b; rm -r a", "a>b modified:3"},
		{"into its own subfolder", "put a/1 a/2 a/in/own", "mv a/1 a/2 a/in; echo >a/in/1", "a>a/in modified:1"},
		{"everything down", "put 1 d/2", "mkdir app; mv 1 d app; echo >app/1", ".>app modified:1"},
		{"up to the root", "put a/1 a/d/2", "mv a/* .; put unrelated/3", "a>."},
		{"case half done", "put Src/a Src/b", "git update-index --add --cacheinfo 100644 $(git rev-parse :Src/b) src/b; git rm -q --cached Src/b; exit", "Src>src case-clash:b"},
		{"one file out of many", "put a/1 a/2 a/3 b/4", "mv a/1 b; echo >>b/1", ""},
		{"a file renamed in place", "put a/1", "mv a/1 a/2", ""},
		{"a copy", "put a/1 a/2", "cp -R a b; echo >b/1", ""},
		{"a licence kept from a deleted folder", "put a/LICENSE a/1 a/2", "mkdir b; mv a/LICENSE b; rm -r a", ""},
		{"one library for another", "put a/README a/index a/1 a/2 a/3", "rm -r a; put b/README b/index b/4 b/5 b/6", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := testenv.NewRepo(t)
			shell(t, r, c.setup+"\ngit add -A; git commit -qm base\n"+c.step+"\ngit add -A")
			var got []string
			for _, m := range detect(t, r) {
				line := m.Old + ">" + m.New
				for _, f := range m.Faults {
					line += fmt.Sprintf(" %s:%s", f.Kind, f.Inside)
				}
				got = append(got, line)
			}
			if strings.Join(got, ", ") != c.want {
				t.Errorf("%q, want %q", got, c.want)
			}
		})
	}
}
