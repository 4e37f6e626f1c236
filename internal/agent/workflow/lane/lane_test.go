package lane

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestAssess(t *testing.T) {
	type files = map[string]string
	lines := func(n int) string { return strings.Repeat("x\n", n) }
	manifest := func(version, more string) string {
		var b strings.Builder
		for i := range 12 {
			fmt.Fprintf(&b, "\"p%d\": %q,\n", i, version)
		}
		return `{"dependencies": {` + "\n" + b.String() + more + `"z": "1"}}`
	}
	r := testenv.NewRepo(t)
	r.Commit(files{".gatepost.yml": "sensitive: [auth]\n", "a.go": "", "auth/a.go": "", "package.json": manifest("1.0.0", "")})
	for _, tc := range []struct {
		edit    files
		reason  string
		fitsFix bool
	}{
		{files{"a.go": lines(19), "yarn.lock": lines(99), "logo.png": "\x00" + lines(99)}, "", true},
		{files{"a.go": lines(20)}, "20 changed lines: trivial is under 20", true},
		{files{"CHANGELOG.md": lines(30)}, "30 changed lines: trivial is under 20", true},
		{files{"package.json": manifest("^2.1.0-rc.1", ""), "CHANGELOG.md": lines(30)}, "", true},
		{files{"package.json": manifest("1.0.0", `"left-pad": "1",`)}, "new dependency: left-pad in package.json", false},
		{files{"requirements.txt": "six==1.0\n"}, "new dependency: six in requirements.txt", false},
		{files{"B.java": "x\n"}, "new source file: B.java", true},
		{files{"auth/a.go": "x\n", ".gatepost.yml": "sensitive: []\n"}, "sensitive path: auth/a.go", true},
		{files{"db/schema.prisma": "x\n"}, "schema change: db/schema.prisma", false},
		{files{"model.json": "x\n", ".gatepost.yml": "workflow: {schema: model.json}\n"}, "schema change: model.json", false},
	} {
		r.Stage(tc.edit)
		c, err := change.Open(t.Context(), change.Spec{Dir: r.Dir})
		if err != nil {
			t.Fatal(err)
		}
		cfg, err := config.Load(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		a, err := Assess(t.Context(), c, c.Files, cfg)
		c.Close()
		got := strings.Join(a.Misfits(Trivial), "; ")
		fitsFix := len(a.Misfits(StabilityFix)) == 0
		if err != nil || got != tc.reason || fitsFix != tc.fitsFix {
			t.Errorf("%q, fits a fix: %t, %v; want %q, %t", got, fitsFix, err, tc.reason, tc.fitsFix)
		}
		r.Git("reset", "--hard")
	}
}
