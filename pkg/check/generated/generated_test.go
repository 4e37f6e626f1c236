package generated

import (
	"maps"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/check/checktest"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type files = checktest.Files

func entry(run, outputs string) string {
	return "generated:\n  - {name: upper, run: '" + run + "', inputs: [in], outputs: [" + outputs + "]}\n"
}

// project has an output in capitals for each input, and is up to date.
func project(more files) files {
	all := files{
		".gatepost.yml": entry("sh gen.sh", "out"), ".gitignore": "*.log\n", "in/a": "a\n", "out/a": "A\n",
		"gen.sh": "rm -rf out; mkdir out; echo made >out/gen.log; echo x >stray\nfor f in $(ls in); do tr a-z A-Z <in/$f >out/$f; done\n",
	}
	maps.Copy(all, more)
	return all
}

func TestStaleOutputsAreFindings(t *testing.T) {
	likeMake := files{"gen.sh": "[ out/a -nt in/a ] || tr a-z A-Z <in/a >out/a\n"}
	for name, c := range map[string]struct {
		checktest.Change
		want []string
	}{
		"both changed":     {checktest.Change{Base: project(nil), Head: files{"in/a": "b\n", "out/a": "B\n"}}, nil},
		"input changed":    {checktest.Change{Base: project(nil), Head: files{"in/a": "b\n"}}, []string{"out/a:0:upper"}},
		"output edited":    {checktest.Change{Base: project(nil), Head: files{"out/a": "B\n"}}, []string{"out/a:0:upper"}},
		"output deleted":   {checktest.Change{Base: project(nil), Deleted: []string{"out/a"}}, []string{"out/a:0:upper"}},
		"input renamed":    {checktest.Change{Base: project(nil), Head: files{"in/b": "a\n"}, Deleted: []string{"in/a"}}, []string{"out/a:0:upper", "out/b:0:upper"}},
		"untouched":        {checktest.Change{Base: project(files{"out/a": "old\n"}), Head: files{"other": "x\n"}}, nil},
		"goes by times":    {checktest.Change{Base: project(likeMake), Head: files{"out/a": "B\n"}}, []string{"out/a:0:upper"}},
		"excluded for all": {checktest.Change{Base: project(files{".gatepost.yml": "exclude: [out, in]\n" + entry("sh gen.sh", "out")}), Head: files{"in/a": "b\n"}}, []string{"out/a:0:upper"}},
		"line endings":     {checktest.Change{Base: project(files{".gitattributes": "* text\n", "gen.sh": `printf 'A\r\n' >out/a`}), Head: files{"in/a": "A\n"}}, nil},
	} {
		t.Run(name, func(t *testing.T) { checktest.Expect(t, checktest.Run(t, Check, c.Change), c.want...) })
	}
}

func TestAGeneratorThatProvesNothingIsNoPass(t *testing.T) {
	for config, want := range map[string]string{
		entry("echo oops >&2; exit 3", "out"): "upper: exited with code 3\noops",
		entry("no-such-program", "out"):       "not installed",
		entry("sh gen.sh", "outs"):            "no file matches its `outputs`",
	} {
		result := checktest.Run(t, Check, checktest.Change{Base: project(files{".gatepost.yml": config}), Head: files{"in/a": "b\n"}})
		if result.Verdict != verdict.Incomplete || !strings.Contains(result.Checks[0].Reason, want) {
			t.Errorf("%s: %s, %q; want %q", config, result.Verdict, result.Checks[0].Reason, want)
		}
	}
}
