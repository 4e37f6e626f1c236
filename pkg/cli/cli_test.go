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
