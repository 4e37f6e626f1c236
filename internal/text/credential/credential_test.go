package credential

import (
	"math/rand/v2"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
)

// generate makes a random string that matches, so that this file holds no token.
func generate(random *rand.Rand, re *syntax.Regexp) string {
	var b strings.Builder
	switch re.Op {
	case syntax.OpLiteral:
		b.WriteString(string(re.Rune))
	case syntax.OpCharClass:
		var all []rune
		for bounds := range slices.Chunk(re.Rune, 2) {
			for r := bounds[0]; r <= bounds[1]; r++ {
				all = append(all, r)
			}
		}
		b.WriteRune(all[random.IntN(len(all))])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			b.WriteString(generate(random, sub))
		}
	case syntax.OpAlternate:
		b.WriteString(generate(random, re.Sub[random.IntN(len(re.Sub))]))
	case syntax.OpRepeat:
		for range re.Min {
			b.WriteString(generate(random, re.Sub[0]))
		}
	default: // what is optional is left out
	}
	return b.String()
}

func bodyOf(t *testing.T, random *rand.Rand, body string) string {
	t.Helper()
	re, err := syntax.Parse(strings.NewReplacer(alphabets...).Replace(body), syntax.Perl)
	if err != nil {
		t.Fatal(err)
	}
	return generate(random, re)
}

func texts(line string, inTest bool) []string {
	var found []string
	for _, s := range Find([]byte(line), inTest) {
		found = append(found, s.Kind+" "+line[s.Start:s.End])
	}
	return found
}

func TestEveryShapeIsFoundWhereverItStands(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	providers := map[string]bool{}
	for _, s := range shapes {
		providers[s.provider] = true
		for prefix := range strings.FieldsSeq(s.prefixes) {
			for _, around := range []string{"@", `key = "@";`, "export KEY=@ # why", `"a\n@\n"`, "https://a.b/?t=@&c", "?q=k%3D@"} {
				token := prefix + bodyOf(t, random, s.body)
				got := texts(strings.Replace(around, "@", token, 1), true)
				if !slices.Equal(got, []string{s.provider + " " + s.kind + " " + token}) {
					t.Errorf("%s in %s: found %q", token, around, got)
				}
			}
		}
	}
	if len(providers) < 40 {
		t.Errorf("only %d providers", len(providers))
	}
}

func TestWhatOnlyLooksLikeATokenPasses(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, line := range []string{
		"ghp_" + strings.Repeat("x", 36), "ghp_" + strings.Repeat("0", 36), "ghp_abcdefghijklmnopqrstuvwxyz0123456789",
		"ghp_16C7e42F292c6912E7710c838347Ae178B4a", "AKIAIOSFODNN7EXAMPLE", "glpat-YOUR_ACCESS_TOKEN_GOES_HERE",
		"glpat-some-long-name-of-a-class", "ghp_${TOKEN}", "hooks.slack.com/services/T00000000/B00000000/" + strings.Repeat("X", 24),
		"ghp_" + bodyOf(t, random, "<alnum>{35}"), "npm_" + bodyOf(t, random, "<alnum>{37}"), "task-" + bodyOf(t, random, "<alnum>{48}"),
		bodyOf(t, random, "<base64>{100}/AKIA<upper>{16}/"),
	} {
		if got := texts(line, false); got != nil {
			t.Errorf("found %q", got)
		}
	}
}

func TestPasswordsInURLs(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	generated := bodyOf(t, random, "(?:[A-Z][a-z][0-9]){5}")
	// The answers are for ordinary files and for tests.
	for authority, want := range map[string][2]int{
		"app:" + generated + "@db.acme.io:5432/app": {1, 1}, ":" + generated + "@localhost": {1, 1},
		"app:" + generated + "@db.example.com": {1, 1}, "x:ghp_" + bodyOf(t, random, "<alnum>{36}") + "@github.com": {1, 1},
		"app:summer24@db.acme.io": {1, 0}, "app:summer24@db:5432": {}, "app:summer24@127.0.0.1": {},
		"app:password@acme.io": {}, "app:P%40ssw0rd1@acme.io": {}, "app:my-secret@acme.io": {}, "deploy:deploy@acme.io": {},
		"app:${PASSWORD}@acme.io": {}, "app:$pw@acme.io": {}, "%s:%s@acme.io": {}, "app:<password>@acme.io": {}, "app:*****@acme.io": {},
		"app:DB_PASS@acme.io": {}, "acme.io:8080?to=someone@acme.io": {}, "acme.io:8080/@scope": {}, "git@acme.io:a/b": {},
	} {
		line := "url = 'postgres://" + authority + "'"
		if got := [2]int{len(texts(line, false)), len(texts(line, true))}; got != want {
			t.Errorf("%s: found %v, want %v", authority, got, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("a://b:c@d ghp_ ://:@ sk-")
	f.Fuzz(func(t *testing.T, line string) {
		for _, s := range Find([]byte(line), false) {
			if s.Start < 0 || s.End <= s.Start || s.End > len(line) {
				t.Errorf("%+v in a line of %d bytes", s, len(line))
			}
		}
	})
}
