package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/shell"
	"github.com/gatepost/gatepost/internal/git"
)

// maxAliasDepth is how many aliases may call each other in a row.
const maxAliasDepth = 8

// expandAliases replaces each call of a git alias with the commands that it stands for.
func expandAliases(ctx context.Context, commands []shell.Command, depth int) ([]shell.Command, error) {
	var expanded []shell.Command
	for _, c := range commands {
		g := c.Git()
		alias, err := aliasOf(ctx, g)
		if err != nil {
			return nil, err
		}
		if alias == "" {
			expanded = append(expanded, c)
			continue
		}
		if depth == maxAliasDepth {
			return nil, fmt.Errorf("the git alias %q calls itself", g.Subcommand)
		}
		inner, err := g.Expand(alias)
		if err != nil {
			return nil, fmt.Errorf("read the git alias %q: %w", g.Subcommand, err)
		}
		inner, err = expandAliases(ctx, inner, depth+1)
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, inner...)
	}
	return expanded, nil
}

// aliasOf returns the value of the alias that g calls, or "" if it calls none.
func aliasOf(ctx context.Context, g *shell.Git) (string, error) {
	if g == nil || !g.MayBeAlias() {
		return "", nil
	}
	key := "alias." + strings.ToLower(g.Subcommand)
	if alias, ok := g.Settings[key]; ok {
		return alias, nil
	}
	if !shell.Known(g.Dir) {
		return "", nil
	}
	repo, err := git.Open(ctx, g.Dir)
	if errors.Is(err, git.ErrNoRepository) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer repo.Close()
	alias, _, err := repo.Setting(ctx, key)
	return alias, err
}
