package weakening

import (
	"regexp"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// dialect is how a language's tests are written. Patterns meet code without comments and strings.
type dialect struct {
	in project.Ecosystem
	// opens matches a test's first line, which holds one of openWords. Its group is the name, unless
	// that is the call's first argument.
	openWords []string
	opens     func() *regexp.Regexp
	// end returns the end of the test whose opening match ends at an offset.
	end func(code []byte, from int) int
	// asserts matches the start of an assertion, on a line that holds one of assertWords.
	assertWords []string
	asserts     func() *regexp.Regexp
	// declares matches a line of source that gives a name to something which a test could use.
	declares func() *regexp.Regexp
}

var dialects = []dialect{
	{
		in:        project.NPM,
		openWords: []string{"it(", "it.", "test(", "test.", "specify("},
		opens: lazy.Regexp(`(?:^|[^\w.$]|\b(?:Deno|t)\.)[xf]?(?:it|test|specify)` +
			`(?:\.(?:only|skip|todo|fixme|fails|failing|concurrent|sequential|serial|each|for|skipIf|runIf))* *[(\x60]`),
		end:         callEnd,
		assertWords: []string{"expect", "assert", "should", "t."},
		asserts:     lazy.Regexp(`\b(?:expect|assert)\w*(?:\.\w+)* *[(<]|\.should\b|\bt\.(?:is|not|true|false|ok|equal|deepEqual|throws|throwsAsync|regex|snapshot)\(`),
		declares: lazy.Regexp(`\b(?:function\*?|class|interface|enum) +([\w$]+)|^(?:export +)?(?:declare +)?(?:const|let|var|type) +([\w$]+)` +
			`|^\s+(?:(?:public|private|protected|static|async|get|readonly) +)*([\w$]+)(?:\(.*\{$|\?:)`),
	},
	{
		in:          project.PyPI,
		openWords:   []string{"def test"},
		opens:       lazy.Regexp(`^\s*(?:async +)?def (test\w*)`),
		end:         indentedEnd,
		assertWords: []string{"assert", "pytest.", "self.fail", "match="},
		asserts:     lazy.Regexp(`\b_?assert\w*|\bpytest\.(?:raises|warns|fail)\b|\bself\.fail\(|\bmatch=`),
		declares:    lazy.Regexp(`\b(?:def|class) +(\w+)|^(\w+) *[:=]|\bself\.(\w+)(?::| =)|^\s+"([A-Z_]+)":`),
	},
	{
		in:          project.GoModules,
		openWords:   []string{"func "},
		opens:       lazy.Regexp(`^func (?:\([^)]*\) )?((?:Test|Fuzz|Example)(?:[^a-z(]\w*)?)\(`),
		end:         blockEnd,
		assertWords: []string{".Error", ".Fatal", ".Fail", "assert", "require", "Expect", "(t, ", ".Assert", ".Check", "name:"},
		asserts: lazy.Regexp(`\b(?:t|tb|tt|b|f)\.(?:Errorf?|Fatalf?|Fail|FailNow)\(|\b(?:assert|require)\w*(?:\.\w+)?\(|\bExpect\(` +
			`|\b(?:check|expect|want|verify)\w*\(t, |\.(?:Assert|Check)\(` +
			// A named row of a table counts as one.
			`|\bname: +"`),
		declares: lazy.Regexp(`^func (?:\([^)]*\) )?(\w+)|^(?:type|var|const) (\w+)|^\t([A-Z]\w*) +[\w*\[=]`),
	},
	{
		in:          project.Cargo,
		openWords:   []string{"#["},
		opens:       lazy.Regexp(`#\[(?:\w+::)*(?:test|rstest|test_case|wasm_bindgen_test|quickcheck)\b`),
		end:         blockEnd,
		assertWords: []string{"assert"},
		asserts:     lazy.Regexp(`\b\w*assert\w*!?\(`),
		declares:    lazy.Regexp(`\b(?:fn|struct|enum|trait|type|const|static|mod|macro_rules!) +(\w+)`),
	},
}

var (
	// tautology is an assertion that cannot fail, without its spaces.
	tautology = lazy.Regexp(`^(?:expect\((?:true|1)\)\.(?:toBe|toEqual|toBeTruthy)\((?:true|1)?\)|assert(?:\.ok|True|!|\.True)?\(?(?:t,)?(?:[Tt]rue|1|1==1)\)?|assert_eq!\(1,1\))$`)
	// orTrue matches an assertion whose condition ends in an alternative that always holds.
	orTrue = lazy.Regexp(`^assert .* or True(?:$|,)|^assert[\w.!]*\(.*(?: or True|\|\| true)\)$`)
	// returnsAtOnce matches a body whose first statement leaves it.
	returnsAtOnce = lazy.Regexp(`^[^\n]*[{:] *\n[\s"']*return;? *\n\s*[^\s}]`)
	runsCases     = lazy.Regexp(`\bparametrize\b|\.each\b|\bfor\b|#\[(?:test_)?case`)
	quotedPhrase  = lazy.Regexp(`["']((?:\w+ ){2,}\w+)["']`)
	rustFunction  = lazy.Regexp(`\bfn +(\w+)`)
)
