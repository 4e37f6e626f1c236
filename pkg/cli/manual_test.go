package cli

import (
	"cmp"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"mvdan.cc/sh/v3/syntax"

	"github.com/gatepost/gatepost/internal/testenv"
)

// Every gatepost command line in the manual's shell blocks must be one that the grammar knows.
func TestManualCommandsExist(t *testing.T) {
	prompted, tried := regexp.MustCompile(`(?m)^\$ (.*)$`), 0
	for _, page := range testenv.Pages(t) {
		content := testenv.Page(t, page)
		scripts := testenv.CodeBlocks(content, "sh")
		for _, line := range prompted.FindAllStringSubmatch(strings.ReplaceAll(content, "\\\n", ""), -1) {
			scripts = append(scripts, line[1])
		}
		for _, script := range scripts {
			file, err := syntax.NewParser().Parse(strings.NewReader(script), page)
			if err != nil {
				t.Errorf("%v\n%s", err, script)
				continue
			}
			for node := range syntax.Preorder(file) {
				if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "gatepost" {
					tried++
					if err := trace(call.Args[1:]); err != nil {
						t.Errorf("%s: %v\n%s", page, err, script)
					}
				}
			}
		}
	}
	if tried == 0 {
		t.Error("the manual shows no command")
	}
}

func trace(words []*syntax.Word) error {
	args := make([]string, len(words))
	for i, word := range words {
		args[i] = cmp.Or(word.Lit(), "quoted")
	}
	grammar := &commands{}
	traced, err := kong.Trace(kong.Must(grammar, grammar.ParserOptions()...), args)
	if err != nil {
		return err
	}
	return traced.Error
}
