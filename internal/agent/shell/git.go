package shell

import (
	"maps"
	"strings"

	"github.com/gatepost/gatepost/internal/proc"
)

// Git is a call of git. Its Dir has -C applied, and its Args are those after the subcommand.
type Git struct {
	Command
	Subcommand string
	// Settings holds what -c and --config-env set, by lower-case key.
	Settings map[string]string
	// Relocated is whether it names its own git folder, working tree or index.
	Relocated bool
}

const (
	// gitReaders change neither the index nor the files on disk.
	gitReaders wordSet = " status diff log show branch tag remote config fetch push rev-parse rev-list ls-files ls-tree ls-remote" +
		" cat-file blame grep describe shortlog reflog merge-base show-ref for-each-ref check-ignore name-rev version help "
	// gitGuarded make or publish commits.
	gitGuarded wordSet = " commit commit-tree merge pull rebase cherry-pick revert am push send-pack "
	// gitOthers are the other common built-ins. No alias can take a built-in's name.
	gitOthers wordSet = " add stage rm mv reset restore checkout switch stash clean apply clone init" +
		" worktree submodule bisect gc fsck archive format-patch update-index sparse-checkout symbolic-ref notes "
	// gitValueOptions are git's own options that take the next argument as their value.
	gitValueOptions wordSet = " -C -c --config-env --git-dir --work-tree --namespace "
)

// OnlyReads reports whether the call is sure to leave the index and the files on disk alone.
func (g *Git) OnlyReads() bool { return g.Subcommand == "" || gitReaders.has(g.Subcommand) }

// MayCommitOrPush reports whether the subcommand does either, or may be an alias of one that does.
func (g *Git) MayCommitOrPush() bool { return gitGuarded.has(g.Subcommand) || g.MayBeAlias() }

// MayBeAlias reports whether the subcommand is none that is known to be built in.
func (g *Git) MayBeAlias() bool {
	return !g.OnlyReads() && !gitGuarded.has(g.Subcommand) && !gitOthers.has(g.Subcommand) && Known(g.Subcommand)
}

// Git reads the command as a call of git, or returns nil.
func (c Command) Git() *Git {
	name := c.Name()
	if name != "git" && Known(name) {
		return nil
	}
	g := &Git{Command: c, Settings: map[string]string{}}
	for _, variable := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"} {
		if c.Env[variable] != "" {
			g.Relocated = true
		}
	}
	rest := g.readGlobalOptions(c.Args[1:])
	g.Args = nil
	if len(rest) > 0 {
		g.Subcommand = rest[0]
		g.Args = rest[1:]
	}
	// A program that a variable names is taken for git only if it is told to commit or push.
	if name != "git" && g.Subcommand != "commit" && g.Subcommand != "push" {
		return nil
	}
	return g
}

// readGlobalOptions applies the options before the subcommand, and returns the arguments after them.
func (g *Git) readGlobalOptions(args []string) []string {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		option, value, attached := strings.Cut(args[0], "=")
		args = args[1:]
		if !attached && len(args) > 0 && gitValueOptions.has(option) {
			value = args[0]
			args = args[1:]
		}
		switch option {
		case "-C":
			g.Dir = Join(g.Dir, value)
		case "-c", "--config-env":
			key, setting, _ := strings.Cut(value, "=")
			g.Settings[strings.ToLower(key)] = setting
		case "--git-dir", "--work-tree":
			g.Relocated = true
		case "-h", "--help", "-v", "--version":
			return nil
		}
	}
	return args
}

// Expand returns the commands that the call stands for, given the value of its alias.
func (g *Git) Expand(alias string) ([]Command, error) {
	script, isShell := strings.CutPrefix(alias, "!")
	dir := g.Dir
	if isShell {
		dir = repositoryRoot(g.Dir)
	} else {
		script = "git " + alias
	}
	for _, arg := range g.Args {
		script += " " + strings.ReplaceAll(proc.Quote(arg), Unknown, `'"`+unknownText+`"'`)
	}
	// Git passes its -c settings to an alias in this variable.
	env := maps.Clone(g.Env)
	for key, value := range g.Settings {
		if !strings.HasPrefix(key, "alias.") {
			env["GIT_CONFIG_PARAMETERS"] += proc.Quote(key + "=" + value)
		}
	}
	commands, err := Trace(script, dir, env)
	for i := range commands {
		commands[i].branch = g.branch + commands[i].branch
	}
	return commands, err
}
