package shell

import (
	"maps"
	"os"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxValueSize keeps a script that doubles a value again and again from filling the memory.
const maxValueSize = 1 << 16

type variable struct {
	value    string
	exported bool
}

// lookup returns the value of a variable. One that is not set here is Unknown, not empty, since
// the agent's shell may have it.
func (t *tracer) lookup(name string) string {
	if name == "PWD" {
		return t.dir
	}
	position, err := strconv.Atoi(name)
	if err == nil && position > 0 && position <= len(t.arguments) {
		return t.arguments[position-1]
	}
	v, isSet := t.vars[name]
	if !isSet {
		v.value, isSet = os.LookupEnv(name)
	}
	if !isSet || len(v.value) > maxValueSize {
		return Unknown
	}
	return v.value
}

func (t *tracer) assign(name, value string, export bool) {
	_, inherited := os.LookupEnv(name)
	t.vars[name] = variable{value: value, exported: export || inherited || t.vars[name].exported}
}

func (t *tracer) export(env map[string]string) {
	for name, value := range env {
		t.assign(name, value, true)
	}
}

// environment returns the exported variables, overlaid with a command's own assignments.
func (t *tracer) environment(own map[string]string) map[string]string {
	env := map[string]string{}
	for name, v := range t.vars {
		if v.exported {
			env[name] = v.value
		}
	}
	maps.Copy(env, own)
	return env
}

// declare traces export, declare, local and the like.
func (t *tracer) declare(cmd *syntax.DeclClause) {
	export := cmd.Variant.Value == "export"
	for _, a := range cmd.Args {
		switch {
		case a.Name == nil: // an option, or an assignment in quotes
			word := t.expandUnsplit(a.Value)
			if strings.HasPrefix(word, "-") && strings.Contains(word, "x") {
				export = true
			}
			if name, value, ok := strings.Cut(word, "="); ok {
				t.assign(name, value, export)
			}
		case a.Naked:
			t.assign(a.Name.Value, t.lookup(a.Name.Value), export)
		default:
			t.assign(a.Name.Value, t.assignedValue(a), export)
		}
	}
}

// assignedValue is the right side of an assignment. Arrays and += are not followed.
func (t *tracer) assignedValue(a *syntax.Assign) string {
	if a.Array != nil || a.Index != nil || a.Append {
		t.traceInside(a)
		return Unknown
	}
	return t.expandUnsplit(a.Value)
}
