package bans

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/config"
)

// The prefilter must never change what a plain match on every line finds.
func FuzzPrefilter(f *testing.F) {
	f.Add(`console\.log\(`, `sole`, "a\r\nconsole.log(x)\r\nCONSOLE.LOG(\nsole")
	f.Add(`(?i)kiss|é`, `\s+$`, "\u212aI\u017fS\nÉ\nx \r\n\r\n")
	f.Add(`(ab|c*)d?`, `^$`, "\n\nab")
	f.Add(`he(rs)+|she`, `a{2,}b|\x{fffd}`, "ushers\naab\n\xff")
	f.Add(`a very long literal that is cut short`, `a\nb`, "a very long literal that is cut\na very long literal that is cut short\na\nb")
	f.Fuzz(func(t *testing.T, first, second, content string) {
		cfg := &config.Config{Bans: []config.Ban{{ID: "1", Pattern: first}, {ID: "2", Pattern: second}}}
		rules, err := compile(cfg)
		if err != nil || first == "" || second == "" {
			return
		}
		var got, want []string
		for _, found := range (scanner{rules: rules, prefilter: newPrefilter(rules)}).scanFile("a", []byte(content)).findings {
			got = append(got, fmt.Sprint(found.Rule, ":", found.Line))
		}
		for _, ban := range cfg.Bans {
			re := regexp.MustCompile(ban.Pattern)
			for i, line := range text.Lines([]byte(content)) {
				if re.MatchString(line) {
					want = append(want, fmt.Sprint(ban.ID, ":", i+1))
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("found %v, want %v", got, want)
		}
	})
}

func TestRequiredLiterals(t *testing.T) {
	for pattern, want := range map[string][]string{
		`\bconsole\.(log|warn)\(`: {"console."},
		`(alpha|omega)\d`:         {"alpha", "omega"},
		`x(optional)?`:            {"x"},
		`foo|\d+`:                 nil,
	} {
		if got := requiredLiterals(pattern); !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", pattern, got, want)
		}
	}
}
