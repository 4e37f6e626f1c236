package shell

import (
	"maps"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// names is a set of words, written with a space on each side of each, which costs no start-up time.
type names string

func (n names) has(word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(string(n), " "+word+" ")
}

const (
	shells names = " sh bash dash zsh ksh "
	// launchers run the command that follows their own options.
	launchers names = " env command builtin exec nohup time nice ionice stdbuf setsid timeout flock sudo doas xargs caffeinate" +
		" uv poetry pipenv pdm hatch conda pixi npx npm pnpm yarn bundle mise direnv nix "
	// readers change no file, whatever their arguments.
	readers names = " : true false test [ echo printf pwd ls cat head tail wc grep rg cut tr diff cmp date sleep which type" +
		" basename dirname set exit return wait read "
)

// OnlyReads reports whether a program other than git is sure to change no file.
func (c Command) OnlyReads() bool { return readers.has(c.Name()) }

func (t *tracer) assign(name, value string, export bool) {
	_, inherited := os.LookupEnv(name)
	t.vars[name] = variable{value, export || inherited || t.vars[name].exported}
}

func (t *tracer) export(env map[string]string) {
	for name, value := range env {
		t.assign(name, value, true)
	}
}

func (t *tracer) declare(cmd *syntax.DeclClause) {
	export := cmd.Variant.Value == "export"
	for _, a := range cmd.Args {
		switch {
		case a.Name == nil:
			word := t.text(a.Value)
			export = export || strings.HasPrefix(word, "-") && strings.Contains(word, "x")
			if name, value, ok := strings.Cut(word, "="); ok {
				t.assign(name, value, export)
			}
		case a.Naked:
			t.assign(a.Name.Value, t.lookup(a.Name.Value), export)
		default:
			t.assign(a.Name.Value, t.value(a), export)
		}
	}
}

func (t *tracer) value(a *syntax.Assign) string {
	if a.Array != nil || a.Index != nil || a.Append {
		t.within(a)
		return Unknown
	}
	return t.text(a.Value)
}

func (t *tracer) call(cmd *syntax.CallExpr, input string) {
	args, env := t.fields(cmd.Args), map[string]string{}
	for _, a := range cmd.Assigns {
		if env[a.Name.Value] = t.value(a); len(args) == 0 {
			t.assign(a.Name.Value, env[a.Name.Value], false)
		}
	}
	if len(args) == 0 {
		return
	}
	switch body := t.functions[args[0]]; {
	case body != nil:
		t.export(env)
		outer := t.arguments
		t.arguments = args[1:len(args):len(args)]
		t.nested(func() { t.stmt(body) })
		t.arguments = outer
	case args[0] == "eval":
		t.export(env)
		t.script(strings.ReplaceAll(strings.Join(args[1:], " "), Unknown, unknownText))
	case args[0] == "cd", args[0] == "pushd", args[0] == "popd":
		t.changeDir(args)
	case args[0] == "unset":
		for _, name := range args[1:] {
			t.vars[name] = variable{}
		}
	default:
		t.run(args, env, t.dir, input)
	}
}

// unknownText stands for an Unknown part of a script that is about to be parsed again.
const unknownText = "$(:)"

func (t *tracer) changeDir(args []string) {
	operands := slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return len(arg) > 1 && arg[0] == '-' })
	to := Unknown
	switch last := len(t.dirStack) - 1; {
	case args[0] == "popd" && last >= 0:
		to, t.dirStack = t.dirStack[last], t.dirStack[:last]
	case args[0] == "cd" && len(operands) == 0:
		to = t.lookup("HOME")
	case len(operands) == 1 && operands[0] != "-":
		to = operands[0]
	case len(operands) == 1 && t.previousDir != "":
		to = t.previousDir
	}
	if args[0] == "pushd" {
		t.dirStack = append(t.dirStack, t.dir)
	}
	t.previousDir, t.dir = t.dir, Join(t.dir, to)
}

// run records a program, after looking through the launchers and shells that it starts with.
func (t *tracer) run(args []string, env map[string]string, dir, input string) {
	name := programName(args[0])
	if launchers.has(name) {
		if inner, in := launched(args, env, dir); inner != nil {
			t.nested(func() { t.run(inner, env, in, input) })
			return
		}
	}
	switch {
	case name == "find":
		t.findActions(args, env, dir)
	case name == "echo":
		t.printed = strings.Join(args[1:], " ")
	case name == "cat" && len(args) == 1:
		t.printed = input
	}
	if script, ok := shellScript(args, input); ok && shells.has(name) {
		t.subshell(func() {
			t.dir, t.arguments, t.piped = dir, nil, ""
			t.export(env)
			t.script(strings.ReplaceAll(script, Unknown, unknownText))
		})
		return
	}
	all := map[string]string{}
	for name, v := range t.vars {
		if v.exported {
			all[name] = v.value
		}
	}
	maps.Copy(all, env)
	t.commands = append(t.commands, Command{Args: args, Dir: dir, Env: all, branch: t.branch})
}

// findActions traces the commands that find runs on what it finds.
func (t *tracer) findActions(args []string, env map[string]string, dir string) {
	for i, arg := range args {
		if arg != "-exec" && arg != "-execdir" {
			continue
		}
		end := slices.IndexFunc(args[i:], func(word string) bool { return word == ";" || word == "+" })
		if end < 2 {
			return // find refuses it
		}
		action, in := slices.Clone(args[i+1:i+end]), dir
		for j, word := range action {
			action[j] = strings.ReplaceAll(word, "{}", Unknown)
		}
		if arg == "-execdir" {
			in = Unknown
		}
		t.maybe(func() { t.run(action, env, in, "") })
	}
}

// launched returns the command that a launcher runs and its folder, and adds to env. Each launcher
// has options of its own, so the command is taken to start at the first program of interest.
func launched(args []string, env map[string]string, dir string) (inner []string, in string) {
	launcher := programName(args[0])
	for i := 1; i < len(args); i++ {
		arg, name := args[i], programName(args[i])
		variable, value, assigns := strings.Cut(arg, "=")
		switch {
		case launcher == "command" && (arg == "-v" || arg == "-V"):
			return []string{"type"}, dir
		case launcher == "env" && (arg == "-C" || arg == "--chdir") && i+1 < len(args):
			i++
			dir = Join(dir, args[i])
		case launcher == "env" && variable == "--chdir":
			dir = Join(dir, value)
		case launcher == "env" && (arg == "-i" || arg == "-" || arg == "--ignore-environment"):
			env["HOME"] = ""
		case arg == "-u" || arg == "--user":
			i++
		case assigns:
			env[variable] = value
		case name == "git" || shells.has(name) || launchers.has(name) || name == "echo" || name == "grep":
			if launcher == "xargs" {
				return append(slices.Clone(args[i:]), Unknown), dir
			}
			return args[i:], dir
		}
	}
	return nil, dir
}

// shellScript returns the text that a shell with these arguments would run, if it is at hand.
func shellScript(args []string, input string) (script string, ok bool) {
	inline := false
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+"):
			inline = inline || strings.Contains(arg, "c")
			if strings.HasSuffix(arg, "o") {
				i++
			}
		default:
			return arg, inline
		}
	}
	return input, input != ""
}
