package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gatepost/gatepost/internal/githook/managers"
)

// huskyShebang starts the scripts that we create. Before version 9, git runs them itself.
const huskyShebang = "#!/usr/bin/env sh\n"

// huskyDir is the folder of the user's scripts, given the folder in which git looks for hooks.
func (in *Installer) huskyDir(hooksDir string) string {
	switch {
	case filepath.Base(hooksDir) == "_":
		return filepath.Dir(hooksDir)
	case filepath.Base(hooksDir) == ".husky":
		return hooksDir
	}
	return in.path(".husky")
}

func (in *Installer) installHusky(ctx context.Context, hooksDir string) error {
	dir := in.huskyDir(hooksDir)
	for _, h := range in.hooks() {
		if err := in.add(filepath.Join(dir, h.name), 0o755, h.addToScript); err != nil {
			return err
		}
	}
	if hooksDir == dir {
		return nil
	}
	var args []string
	if dir != in.path(".husky") {
		args = []string{in.shown(dir)}
	}
	return in.activate(ctx, managers.Husky, hooksDir, args...)
}

func (in *Installer) removeHusky(hooksDir string) (err error) {
	dir := in.huskyDir(hooksDir)
	for _, h := range allHooks {
		err = errors.Join(err, in.takeOut(filepath.Join(dir, h.name), func(old string) (string, error) {
			now, err := withoutBlocks(old)
			if now == huskyShebang {
				now = ""
			}
			return now, err
		}))
	}
	// This fails, as it should, unless the folder is now empty.
	_ = in.apply(func() error { return removeEmptyDir(dir) })
	return err
}

func removeEmptyDir(dir string) error {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return err
	}
	return os.Remove(dir)
}

// addToScript puts Gatepost last, to judge what the user's commands restage. If one of those may
// end the script well, leave the root or use up the pushed refs, it goes first.
func (h hook) addToScript(script string) (string, error) {
	command := "gatepost " + h.args
	if strings.Contains(script, blockBegin) {
		return script, nil
	}
	if script == "" {
		script = huskyShebang
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return "", fmt.Errorf("it is no shell script (%w): have it run `%s`", err, command)
	}
	lines := command + " || exit\n"
	if h.name == prePush {
		lines = "gatepost_refs=$(cat)\n" + `echo "$gatepost_refs" | ` + lines +
			"[ -z \"$gatepost_refs\" ] || exec <<REFS\n$gatepost_refs\nREFS\n"
	}
	at := len(script)
	for _, stmt := range file.Stmts {
		if name, _ := commandOf(stmt.Cmd); name == "." || name == "source" || name == "export" || name == "set" {
			continue
		}
		if h.name == prePush || divertsAny(file) {
			at = strings.LastIndexByte(script[:stmt.Pos().Offset()], '\n') + 1
		} else {
			// Even under -e, `a && b` fails a script only by being its last command.
			lines = "[ $? -eq 0 ] || exit 1\n" + lines
		}
		break
	}
	return script[:at] + blockBegin + lines + blockEnd + script[at:], nil
}

// divertsAny reports whether a script may exit with success early, or change its folder.
func divertsAny(file *syntax.File) (diverts bool) {
	syntax.Walk(file, func(node syntax.Node) bool {
		name, first := commandOf(node)
		diverts = diverts || name == "cd" || name == "exec" || name == "exit" && strings.Trim(first, "0") == ""
		return true
	})
	return diverts
}

// commandOf returns the name and first argument of a simple command, where they are plain words.
func commandOf(node syntax.Node) (name, first string) {
	switch n := node.(type) {
	case *syntax.DeclClause:
		return n.Variant.Value, ""
	case *syntax.CallExpr:
		if len(n.Args) > 1 {
			first = n.Args[1].Lit()
		}
		if len(n.Args) > 0 {
			name = n.Args[0].Lit()
		}
	}
	return name, first
}
