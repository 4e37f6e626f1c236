// Package shell works out which commands a shell script would run, without running any.
//
// Trace walks the script's syntax tree and keeps what a shell would keep: the current folder,
// variables and functions. It looks through launchers such as env and sudo, and into `sh -c` and
// eval. Each program and each output redirection becomes a Command. A part of a word that only
// running the script would give is marked Unknown, and tracing goes on past it.
package shell

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands in a word for a part that only running the script would give. No real argument holds a NUL.
const Unknown = "\x00"

// Known reports whether none of the words has an Unknown part.
func Known(words ...string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, Unknown) })
}

// The bounds on a script. Nesting counts brackets, which the parser follows by recursion.
const (
	maxSize    = 4 << 20
	maxSteps   = 20_000
	maxDepth   = 20
	maxNesting = 50_000
)

var errTooComplex = errors.New("it is too long or nests too deeply to follow")

// Command is a program that a script runs, or a redirection that it makes.
type Command struct {
	// Args is empty for a redirection.
	Args []string
	// Output is the file that a redirection writes.
	Output string
	// Dir is absolute.
	Dir string
	// Env holds the variables that the script hands to the program.
	Env map[string]string
	// branch names the conditional branches that lead here, outermost first.
	branch string
}

// Name is the program without its folder.
func (c Command) Name() string {
	if len(c.Args) == 0 {
		return ""
	}
	return programName(c.Args[0])
}

// Starts reports whether any word of the command names a program, as in `npx NAME` or `go run ./cmd/NAME`.
func (c Command) Starts(program string) bool {
	return slices.ContainsFunc(c.Args, func(arg string) bool {
		name, _, _ := strings.Cut(programName(arg), "@")
		return name == program
	})
}

func programName(word string) string {
	base := word[strings.LastIndexAny(word, `/\`)+1:]
	return strings.TrimSuffix(strings.ToLower(base), ".exe")
}

// AlwaysRunsBefore reports whether c is sure to have run by the time that a later command runs.
func (c Command) AlwaysRunsBefore(later Command) bool {
	return strings.HasPrefix(later.branch, c.branch)
}

// Trace lists, in order, the commands that a script may run when it is started in dir with env added.
func Trace(script, dir string, env map[string]string) ([]Command, error) {
	t := &tracer{state: state{dir: dir, vars: map[string]variable{}}, functions: map[string]*syntax.Stmt{}}
	t.export(env)
	t.script(script)
	return t.commands, t.err
}

// state is what a subshell cannot change for its parent.
type state struct {
	dir, previousDir string
	dirStack         []string
	vars             map[string]variable
	// arguments are those of the function being traced, and nil outside any.
	arguments []string
	// piped is the text that a pipe feeds in, as far as it is known.
	piped string
}

type tracer struct {
	state
	functions    map[string]*syntax.Stmt
	branch       string
	steps, depth int
	commands     []Command
	err          error
	// printed is the text of the latest echo, or of a here-document given to cat.
	printed string
}

func (t *tracer) script(source string) {
	brackets := strings.Count(source, "(") + strings.Count(source, "{")
	if len(source) > maxSize || brackets > maxNesting {
		t.err = errTooComplex
		return
	}
	file, err := parse(source)
	if err != nil {
		t.err = err
		return
	}
	t.nested(func() { t.stmts(file.Stmts) })
}

// parse reads a script as bash or else as zsh, in which agents on macOS run their commands.
func parse(source string) (*syntax.File, error) {
	file, bashErr := syntax.NewParser().Parse(strings.NewReader(source), "")
	if bashErr == nil {
		return file, nil
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(source), "")
	if err != nil {
		return nil, bashErr
	}
	return file, nil
}

// nested traces one level deeper. The limit stops scripts and functions that call themselves.
func (t *tracer) nested(trace func()) {
	if t.depth >= maxDepth {
		t.err = errTooComplex
		return
	}
	t.depth++
	trace()
	t.depth--
}

func (t *tracer) subshell(trace func()) {
	outer := t.state
	t.vars = maps.Clone(t.vars)
	t.dirStack = slices.Clone(t.dirStack)
	trace()
	t.state = outer
}

// conditionally traces code that may or may not run. If that changes the folder, the folder is
// unknown afterwards. A variable that it sets counts as set, so that a switch that turns hooks off
// is never missed.
func (t *tracer) conditionally(trace func()) {
	outerBranch := t.branch
	outerDir := t.dir
	t.branch += strconv.Itoa(t.steps) + "/"
	trace()
	t.branch = outerBranch
	if t.dir != outerDir {
		t.dir = Unknown
	}
}

func (t *tracer) stmts(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		t.stmt(stmt)
	}
}

func (t *tracer) stmt(stmt *syntax.Stmt) {
	t.steps++
	if t.steps > maxSteps {
		t.err = errTooComplex
	}
	if stmt == nil || errors.Is(t.err, errTooComplex) {
		return
	}
	input := cmp.Or(t.redirect(stmt.Redirs), t.piped)
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		t.call(cmd, input)
	case *syntax.DeclClause:
		t.declare(cmd)
	case *syntax.BinaryCmd:
		t.binary(cmd)
	case *syntax.Block:
		t.stmts(cmd.Stmts)
	case *syntax.Subshell:
		t.subshell(func() { t.stmts(cmd.Stmts) })
	case *syntax.TimeClause:
		t.stmt(cmd.Stmt)
	case *syntax.IfClause:
		t.condition(cmd)
	case *syntax.ForClause:
		t.loop(cmd)
	case *syntax.WhileClause:
		t.stmts(cmd.Cond)
		t.conditionally(func() { t.stmts(cmd.Do) })
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			t.functions[cmd.Name.Value] = cmd.Body
		}
	default:
		t.traceInside(cmd)
	}
}

// traceInside traces the statements inside any other construct, such as a case or an arithmetic expression.
func (t *tracer) traceInside(node syntax.Node) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch inner := inner.(type) {
		case *syntax.CmdSubst:
			t.subshell(func() { t.stmts(inner.Stmts) })
		case *syntax.ProcSubst:
			t.subshell(func() { t.stmts(inner.Stmts) })
		case *syntax.CaseItem:
			t.conditionally(func() { t.stmts(inner.Stmts) })
		case *syntax.Stmt:
			t.stmt(inner)
		default:
			return true
		}
		return false
	})
}

func (t *tracer) binary(cmd *syntax.BinaryCmd) {
	switch cmd.Op {
	case syntax.AndStmt:
		t.stmt(cmd.X)
		t.stmt(cmd.Y)
	case syntax.OrStmt:
		t.stmt(cmd.X)
		t.conditionally(func() { t.stmt(cmd.Y) })
	default:
		t.printed = ""
		t.subshell(func() { t.stmt(cmd.X) })
		t.subshell(func() {
			t.piped = t.printed
			t.stmt(cmd.Y)
		})
	}
}

func (t *tracer) condition(cmd *syntax.IfClause) {
	t.stmts(cmd.Cond)
	t.conditionally(func() { t.stmts(cmd.Then) })
	if cmd.Else != nil {
		t.conditionally(func() { t.condition(cmd.Else) })
	}
}

func (t *tracer) loop(cmd *syntax.ForClause) {
	const maxUnrolled = 20
	over, ok := cmd.Loop.(*syntax.WordIter)
	if !ok {
		t.conditionally(func() { t.stmts(cmd.Do) })
		return
	}
	items := t.fields(over.Items)
	if len(items) == 0 || len(items) > maxUnrolled {
		items = []string{Unknown}
	}
	for _, item := range items {
		t.assign(over.Name.Value, item, false)
		t.stmts(cmd.Do)
	}
}

// redirect records the files that a statement writes, and returns the text fed to its input.
func (t *tracer) redirect(redirections []*syntax.Redirect) (input string) {
	for _, r := range redirections {
		target := t.expandUnsplit(r.Word)
		writes := strings.Contains(r.Op.String(), ">") && r.Op != syntax.DplOut
		switch {
		case r.Hdoc != nil:
			input = t.expandQuoted(r.Hdoc)
		case r.Op == syntax.WordHdoc:
			input = target
		case writes && !strings.HasPrefix(target, "/dev/"):
			t.commands = append(t.commands, Command{Output: Join(t.dir, target), Dir: t.dir, branch: t.branch})
		}
	}
	return input
}

// Join resolves a path from a folder.
func Join(dir, path string) string {
	switch {
	case !Known(path):
		return path
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	case !Known(dir):
		return dir + "/" + path
	}
	return filepath.Join(dir, path)
}
