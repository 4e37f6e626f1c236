package managers

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gatepost/gatepost/internal/proc"
)

// shell judges a script, which the user knows as name. errexit is whether it runs under `sh -e`.
func (s site) shell(name, script string, errexit bool) Status {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), name)
	if err != nil {
		return problem(name+" is no shell script that runs gatepost", runInstall)
	}
	if IsOurs([]byte(script)) {
		return s.ours(file)
	}
	shebang, _, _ := strings.Cut(script, "\n")
	errexit = errexit || strings.HasPrefix(shebang, "#!") && setsErrexit(strings.Fields(shebang))
	var found []Status
	for i, stmt := range file.Stmts {
		for _, words := range heeded(stmt, errexit, i == len(file.Stmts)-1) {
			if status, ok := s.invocation(words); ok {
				found = append(found, status)
			}
		}
		words := wordsOf(stmt)
		if len(words) > 0 && words[0] == "set" {
			errexit = setsErrexit(words) || errexit && !slices.Contains(words, "+e")
		}
		if len(words) > 0 && words[0] == "exit" || mayEndWell(stmt) {
			break
		}
	}
	if len(found) == 0 && strings.Contains(script, "gatepost") {
		return problem(name+" names gatepost, but may skip it, aim it elsewhere or ignore its exit code", runInstall)
	}
	return combine(found, name)
}

// ours judges a hook that Gatepost wrote: all that can be wrong is that the binary has gone.
func (s site) ours(file *syntax.File) Status {
	for _, stmt := range file.Stmts {
		call, ok := stmt.Cmd.(*syntax.CallExpr)
		if !ok || len(call.Assigns) != 1 || call.Assigns[0].Name.Value != "gatepost" {
			continue
		}
		if binary := literal(call.Assigns[0].Value); !s.finds(binary) && !s.finds("gatepost") {
			return problem(binary+" is gone and no gatepost is on PATH, so the hook fails", runInstall)
		}
		return Status{}
	}
	return problem(s.shown(s.path)+" was edited and no longer names the binary", runInstall)
}

// combine is the Status of several commands that each run Gatepost, or would but for a problem.
func combine(found []Status, where string) Status {
	if len(found) == 0 {
		return problem(where+" does not run gatepost", runInstall)
	}
	var only []string
	for _, status := range found {
		if status.Runs() && len(status.Only) == 0 {
			return status
		}
		only = append(only, status.Only...)
	}
	if len(only) == 0 {
		return found[0]
	}
	slices.Sort(only)
	return Status{Only: slices.Compact(only)}
}

// heeded returns the commands in a statement that must all succeed for the script to succeed.
func heeded(stmt *syntax.Stmt, errexit, last bool) [][]string {
	if stmt.Negated || stmt.Background {
		return nil
	}
	chain, ok := stmt.Cmd.(*syntax.BinaryCmd)
	if !ok {
		if words := wordsOf(stmt); len(words) > 0 && (errexit || last || words[0] == "exec") {
			return [][]string{words}
		}
		return nil
	}
	switch chain.Op {
	case syntax.Pipe:
		return heeded(chain.Y, errexit, last)
	case syntax.AndStmt:
		// -e overlooks a failure on the left, which also skips the right.
		if last {
			return append(heeded(chain.X, false, true), heeded(chain.Y, false, true)...)
		}
	case syntax.OrStmt:
		if words := wordsOf(chain.Y); len(words) > 0 && words[0] == "exit" && !slices.Contains(words, "0") {
			return heeded(chain.X, false, true)
		}
	}
	return nil
}

// mayEndWell reports whether a statement could end the script with success.
func mayEndWell(stmt *syntax.Stmt) (ends bool) {
	syntax.Walk(stmt, func(node syntax.Node) bool {
		if inner, ok := node.(*syntax.Stmt); ok {
			words := wordsOf(inner)
			ends = ends || len(words) > 1 && (words[0] == "exec" || words[0] == "exit" && words[1] == "0")
		}
		return true
	})
	return ends
}

func setsErrexit(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return word == "errexit" || strings.HasPrefix(word, "-") && strings.Contains(word, "e")
	})
}

// invocation judges one command. ok is false if it is not Gatepost checking this hook's change.
func (s site) invocation(words []string) (status Status, ok bool) {
	for len(words) > 1 && (words[0] == "exec" || words[0] == "command") {
		words = words[1:]
	}
	program, args := words[0], words[1:]
	name := strings.TrimSuffix(path.Base(program), ".exe")
	switch check, small := strings.CutPrefix(name, "gatepost-"); {
	case small && check != "agent" && check != "format":
		status.Only = []string{check}
	case name == "gatepost" && len(args) > 0 && args[0] == "move":
		status.Only = []string{"move"}
	case name == "gatepost" && len(args) > 0 && args[0] == "check":
		status.Only = checkNames(args[1:])
	default:
		return Status{}, false
	}
	if slices.Contains(status.Only, "none") || !s.judgesOwnChange(strings.Join(args, " ")) {
		return Status{}, false
	}
	if !s.finds(program) {
		return problem(program+" is not on PATH, so the hook fails", "put the folder that holds "+name+" on PATH"), true
	}
	return status, true
}

// judgesOwnChange reports whether arguments aim Gatepost at what this hook guards: commits for a
// push, and otherwise what is about to be committed.
func (s site) judgesOwnChange(args string) bool {
	commits := strings.Contains(args, "pre-push") || strings.Contains(args, "--base")
	return commits == (s.hook == "pre-push") && !strings.Contains(args, "--help") && !strings.Contains(args, "--version")
}

// checkNames picks the names out of the arguments of `gatepost check`.
func checkNames(args []string) (names []string) {
	withValue := []string{"--hook", "--format", "--config", "--fail-on", "--base", "--head", "--findings", "--baseline"}
	for i, arg := range args {
		if arg != "" && !strings.HasPrefix(arg, "-") && (i == 0 || !slices.Contains(withValue, args[i-1])) {
			names = append(names, arg)
		}
	}
	return names
}

// finds reports whether a hook, which starts at the root, could run a program.
func (s site) finds(program string) bool {
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(s.root, program)
	}
	_, err := proc.LookPath(program)
	return err == nil
}

// ProgramOf returns the program of a command line that is one simple command, and otherwise "".
func ProgramOf(line string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		return ""
	}
	return append(wordsOf(file.Stmts[0]), "")[0]
}

// wordsOf returns the words of a simple command, with "" for each that only the shell can tell.
func wordsOf(stmt *syntax.Stmt) []string {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = literal(word)
	}
	return words
}

// literal is a word without its quotes, or "" if it holds an expansion.
func literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	var b strings.Builder
	for _, part := range word.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.WriteString(strings.NewReplacer(`\'`, `'`, `\ `, ` `).Replace(p.Value))
		case *syntax.SglQuoted:
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			inner := (&syntax.Word{Parts: p.Parts}).Lit()
			if inner == "" && len(p.Parts) > 0 {
				return ""
			}
			b.WriteString(inner)
		default:
			return ""
		}
	}
	return b.String()
}
