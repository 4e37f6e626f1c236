package action

import (
	"context"
	"fmt"
	"os"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

// loadConfig reads the config from the commit rules. If that has none it takes the head's, with a
// note, and if the input config names a file that neither holds, the one on disk.
func (s *step) loadConfig(ctx context.Context, c *change.Change, rules string) (cfg *config.Config, notes []string, err error) {
	var onDisk, inRepository string
	if s.in.config != "" {
		onDisk = pathFrom(s.dir(), s.in.config)
		if inRepository, err = git.RepositoryPath(c.Root, onDisk); err != nil {
			cfg, err = configOnDisk(onDisk)
			return cfg, nil, err
		}
	}
	if rules != "" {
		snapshot, err := c.At(ctx, rules)
		if err != nil {
			return nil, nil, err
		}
		if cfg, err = config.FromSnapshot(ctx, snapshot, inRepository); err != nil {
			return nil, nil, fmt.Errorf("the base branch's config: %w", err)
		}
		if cfg.Path != "" {
			return cfg, nil, nil
		}
	}
	cfg, err = config.FromSnapshot(ctx, c.Head, inRepository)
	switch {
	case err != nil:
		return nil, nil, err
	case cfg.Path != "":
		notes = []string{fmt.Sprintf("The base branch has no config, so the head's `%s` was used.", cfg.Path)}
	case onDisk != "":
		cfg, err = configOnDisk(onDisk)
	}
	return cfg, notes, err
}

// configOnDisk reads a config that no commit holds, such as one that an earlier step wrote.
func configOnDisk(path string) (*config.Config, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("input config: %w", err)
	}
	return config.Parse(path, data)
}
