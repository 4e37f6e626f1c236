package agent

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/shell"
)

// bypass is a commit that goes around the hooks.
type bypass struct{ how string }

func (b *bypass) Error() string {
	return "refused: " + b.how + ", so this would commit without the repository's hooks.\n" +
		"Commit without it and fix what the hooks report. If a hook is wrong, tell the user."
}

// findBypass says how a committing call, or a command before it, turns hooks off.
func findBypass(g *shell.Git, o options, earlier []shell.Command) error {
	if o.off("verify") {
		return &bypass{"it has --no-verify (-n)"}
	}
	if _, set := g.Settings["core.hookspath"]; set {
		return &bypass{"it sets core.hooksPath"}
	}
	for _, name := range slices.Sorted(maps.Keys(g.Env)) {
		if switchesHooksOff(name, strings.ToLower(g.Env[name])) {
			return &bypass{"it sets " + name}
		}
	}
	for _, c := range earlier {
		if altersHooks(c) {
			return &bypass{shown(c) + " alters the hooks in the same command"}
		}
	}
	return nil
}

func switchesHooksOff(name, value string) bool {
	switch name {
	case "HUSKY", "LEFTHOOK":
		return value == "0" || value == "false" || !shell.Known(value)
	case "SKIP", "GATEPOST_SKIP", "HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "LEFTHOOK_BIN", "LEFTHOOK_CONFIG":
		return value != ""
	}
	return strings.HasPrefix(name, "GIT_CONFIG_") && strings.Contains(value, "core.hookspath")
}

func altersHooks(c shell.Command) bool {
	if g := c.Git(); g != nil {
		key := slices.IndexFunc(g.Args, func(arg string) bool { return strings.EqualFold(arg, "core.hooksPath") })
		unsets := slices.ContainsFunc(g.Args, func(arg string) bool { return strings.HasPrefix(strings.TrimLeft(arg, "-"), "unset") })
		return g.Subcommand == "config" && key >= 0 && (key < len(g.Args)-1 || unsets)
	}
	if c.OnlyReads() {
		return false
	}
	paths := []string{c.Output}
	switch c.Name() {
	case "rm", "mv", "cp", "ln", "chmod", "sed", "tee", "truncate", "unlink":
		for _, arg := range c.Args[1:] {
			paths = append(paths, shell.Join(c.Dir, arg))
		}
	default:
		at := slices.Index(c.Args, "uninstall")
		if at > 0 && slices.Contains([]string{"gatepost", "lefthook", "pre-commit", "husky"}, filepath.Base(c.Args[at-1])) {
			return true
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		path = filepath.ToSlash(path) + "/"
		return strings.Contains(path, "/.git/hooks/") || strings.Contains(path, "/.git/config/") || strings.Contains(path, "/.husky/")
	})
}

// mayHideHooks reports whether a call reads other git settings than we do, so that what we see of
// the hooks proves nothing.
func mayHideHooks(g *shell.Git) bool {
	for name := range g.Env {
		if name == "HOME" || name == "XDG_CONFIG_HOME" || strings.HasPrefix(name, "GIT_CONFIG") {
			return true
		}
	}
	for key := range g.Settings {
		if strings.HasPrefix(key, "include") || !shell.Known(key) {
			return true
		}
	}
	return false
}
