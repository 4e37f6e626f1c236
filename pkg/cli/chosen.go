package cli

import (
	"reflect"
	"strings"

	"github.com/alecthomas/kong"
)

// onlyChosen returns the options that keep every command but the one that args start with out of the
// parser, since building them all would take a sixth of a hook's time. If args start otherwise it
// returns none: help, completion and "did you mean" need the whole grammar.
func onlyChosen(args []string) []kong.Option {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return nil
	}
	grammar := reflect.TypeFor[commands]()
	fieldName := strings.ReplaceAll(args[0], "-", "")
	var others []string
	found := false
	for field := range grammar.Fields() {
		_, isCommand := field.Tag.Lookup("cmd")
		_, hasOtherName := field.Tag.Lookup("name")
		switch {
		case !isCommand:
		case strings.EqualFold(field.Name, fieldName) && !hasOtherName:
			found = true
		default:
			others = append(others, field.Name)
		}
	}
	if !found {
		return nil
	}
	return []kong.Option{kong.IgnoreFields(`^` + grammar.Name() + `\.(?:` + strings.Join(others, "|") + `)$`)}
}
