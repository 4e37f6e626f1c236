package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// wordSet is a set of words, each between spaces. Unlike a map, it costs nothing at start-up.
type wordSet string

func (s wordSet) has(word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(string(s), " "+word+" ")
}

const (
	shells wordSet = " sh bash dash zsh ksh "
	// launchers run the command that follows their own options.
	launchers wordSet = " env command builtin exec nohup time nice ionice stdbuf setsid timeout flock sudo doas xargs caffeinate" +
		" uv poetry pipenv pdm hatch conda pixi npx npm pnpm yarn bundle mise direnv nix "
	// readers change no file, whatever their arguments.
	readers wordSet = " : true false test [ echo printf pwd ls cat head tail wc grep rg cut tr diff cmp date sleep which type" +
		" basename dirname set exit return wait read "
)

// OnlyReads reports whether a program other than git is sure to change no file.
func (c Command) OnlyReads() bool { return readers.has(c.Name()) }

// call traces a simple command: assignments, a function, a built-in or a program.
func (t *tracer) call(cmd *syntax.CallExpr, input string) {
	args := t.fields(cmd.Args)
	env := map[string]string{}
	for _, a := range cmd.Assigns {
		value := t.assignedValue(a)
		env[a.Name.Value] = value
		if len(args) == 0 {
			t.assign(a.Name.Value, value, false)
		}
	}
	if len(args) == 0 {
		return
	}
	body := t.functions[args[0]]
	if body != nil {
		t.export(env)
		t.callFunction(body, args[1:])
		return
	}
	switch args[0] {
	case "eval":
		t.export(env)
		t.innerScript(strings.Join(args[1:], " "))
	case "cd", "pushd", "popd":
		t.changeDir(args[0], args[1:])
	case "unset":
		for _, name := range args[1:] {
			t.vars[name] = variable{}
		}
	default:
		t.run(args, env, t.dir, input)
	}
}

func (t *tracer) callFunction(body *syntax.Stmt, arguments []string) {
	outer := t.arguments
	t.arguments = slices.Clip(arguments)
	t.nested(func() { t.stmt(body) })
	t.arguments = outer
}

// innerScript traces a script that is the value of a word, and so may have Unknown parts.
func (t *tracer) innerScript(script string) {
	t.script(strings.ReplaceAll(script, Unknown, unknownText))
}

// unknownText stands for an Unknown part of a script that is about to be parsed again.
const unknownText = "$(:)"

// changeDir traces cd, pushd or popd.
func (t *tracer) changeDir(builtin string, args []string) {
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return len(arg) > 1 && arg[0] == '-' })
	top := len(t.dirStack) - 1
	to := Unknown
	switch {
	case builtin == "popd" && top >= 0:
		to = t.dirStack[top]
		t.dirStack = t.dirStack[:top]
	case builtin == "cd" && len(operands) == 0:
		to = t.lookup("HOME")
	case len(operands) == 1 && operands[0] != "-":
		to = operands[0]
	case len(operands) == 1 && t.previousDir != "":
		to = t.previousDir
	}
	if builtin == "pushd" {
		t.dirStack = append(t.dirStack, t.dir)
	}
	t.previousDir = t.dir
	t.dir = Join(t.dir, to)
}

// run records a program, after looking through the launchers and shells that it starts with.
func (t *tracer) run(args []string, env map[string]string, dir, input string) {
	name := programName(args[0])
	switch {
	case launchers.has(name):
		inner, innerDir := unwrapLauncher(args, env, dir)
		if inner != nil {
			t.nested(func() { t.run(inner, env, innerDir, input) })
			return
		}
	case shells.has(name):
		if script, ok := shellScript(args, input); ok {
			t.runShell(script, env, dir)
			return
		}
	case name == "pwsh" || name == "powershell":
		if script, ok := powerShellScript(args); ok {
			t.runPowerShell(script, env, dir)
			return
		}
	case name == "cmd" && len(args) > 2 && strings.EqualFold(args[1], "/c"):
		t.runShell(strings.Join(args[2:], " "), env, dir)
		return
	case name == "find":
		t.findActions(args, env, dir)
	case name == "echo":
		t.printed = strings.Join(args[1:], " ")
	case name == "cat" && len(args) == 1:
		t.printed = input
	}
	t.commands = append(t.commands, Command{Args: args, Dir: dir, Env: t.environment(env), branch: t.branch})
}

// runShell traces the script of a new shell process.
func (t *tracer) runShell(script string, env map[string]string, dir string) {
	t.subshell(func() {
		t.dir = dir
		t.arguments = nil
		t.piped = ""
		t.export(env)
		t.innerScript(script)
	})
}

// findActions traces the commands that find runs on what it finds.
func (t *tracer) findActions(args []string, env map[string]string, dir string) {
	for i, arg := range args {
		if arg != "-exec" && arg != "-execdir" {
			continue
		}
		rest := args[i+1:]
		end := slices.IndexFunc(rest, func(word string) bool { return word == ";" || word == "+" })
		if end < 1 {
			return // find refuses an action that is empty or has no end.
		}
		action := make([]string, end)
		for j, word := range rest[:end] {
			action[j] = strings.ReplaceAll(word, "{}", Unknown)
		}
		actionDir := dir
		if arg == "-execdir" {
			actionDir = Unknown
		}
		t.conditionally(func() { t.run(action, env, actionDir, "") })
	}
}

// unwrapLauncher returns the command that a launcher runs, or nil, and the folder that it runs in.
// It adds the launcher's assignments to env. Each launcher has options of its own, so the command
// is taken to start at the first word that names a program which tracing cares about.
func unwrapLauncher(args []string, env map[string]string, dir string) (inner []string, innerDir string) {
	launcher := programName(args[0])
	for i := 1; i < len(args); i++ {
		arg := args[i]
		key, value, isAssignment := strings.Cut(arg, "=")
		switch {
		case launcher == "command" && (arg == "-v" || arg == "-V"):
			return []string{"type"}, dir
		case launcher == "env" && (arg == "-C" || arg == "--chdir") && i+1 < len(args):
			i++
			dir = Join(dir, args[i])
		case launcher == "env" && key == "--chdir":
			dir = Join(dir, value)
		case launcher == "env" && (arg == "-i" || arg == "-" || arg == "--ignore-environment"):
			env["HOME"] = ""
		case arg == "-u" || arg == "--user":
			i++
		case isAssignment:
			env[key] = value
		case isTraced(programName(arg)):
			if launcher == "xargs" {
				return append(slices.Clone(args[i:]), Unknown), dir
			}
			return args[i:], dir
		}
	}
	return nil, dir
}

// isTraced reports whether a program can be a launcher's command. Echo and grep are listed so that
// the "git" of `xargs grep git` is read as an argument.
func isTraced(program string) bool {
	return program == "git" || program == "echo" || program == "grep" || program == "pwsh" || shells.has(program) || launchers.has(program)
}

// shellScript returns the script that a shell with these arguments would run. ok is false unless
// that is the argument of -c or known input.
func shellScript(args []string, input string) (script string, ok bool) {
	inline := false
	for i := 1; i < len(args); i++ {
		arg := args[i]
		if strings.HasPrefix(arg, "--") {
			continue
		}
		isOption := strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+")
		if !isOption {
			return arg, inline
		}
		if strings.Contains(arg, "c") {
			inline = true
		}
		if strings.HasSuffix(arg, "o") {
			i++ // The next word is the value of -o, such as pipefail.
		}
	}
	return input, input != ""
}
