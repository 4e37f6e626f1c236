package cli

import (
	"testing"

	"github.com/alecthomas/kong"
)

// kong would list a command without a group ahead of the everyday ones.
func TestEveryCommandIsInAGroupAndTheEverydayOnesComeFirst(t *testing.T) {
	grammar := &commands{}
	all := kong.Must(grammar, grammar.ParserOptions()...).Model.Children
	for _, command := range all {
		if command.Group == nil || command.Group.Title == command.Group.Key {
			t.Fatalf("%s is in no group that has a title", command.Name)
		}
	}
	if first := all[0]; first.Name != "check" || first.Group.Key != "everyday" {
		t.Errorf("the help starts with %s, under %s", first.Name, first.Group.Title)
	}
}

func TestOnlyTheChosenCommandIsBuilt(t *testing.T) {
	built := func(args ...string) []*kong.Node {
		grammar := &commands{args: args}
		return kong.Must(grammar, grammar.ParserOptions()...).Model.Children
	}
	all := built()
	for _, command := range all {
		if command.Hidden {
			continue
		}
		alone := built(command.Name, "--help")
		if len(alone) != 1 || alone[0].Summary() != command.Summary() || len(alone[0].Flags) != len(command.Flags) {
			t.Errorf("%s: built %d commands, or not all of this one", command.Name, len(alone))
		}
	}
	for _, first := range []string{"--help", "--check", "chek", "complete", "__complete", ""} {
		if got := len(built(first)); got != len(all) {
			t.Errorf("%q: built %d commands of %d", first, got, len(all))
		}
	}
}
