package config

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/pkg/change"
)

// Load reads the config that governs a local run: the head's, or the one on disk while it is
// untracked. Without either it returns the defaults.
// If the change edits the config, Base holds the one from before.
func Load(ctx context.Context, c *change.Change) (*Config, error) {
	cfg, err := loadHead(ctx, c)
	if err != nil {
		return cfg, err
	}
	cfg.ReadBase(ctx, c)
	return cfg, nil
}

// ReadBase sets Base, if the change edits or removes the file that c came from or the usual one.
func (c *Config) ReadBase(ctx context.Context, edit *change.Change) {
	for _, f := range edit.Files {
		isOwn := f.Old.Path != "" && f.Old.Path == c.Path
		isUsual := IsFileName(f.Old.Path) && (c.Path == "" || IsFileName(c.Path))
		if isOwn || isUsual {
			// A base whose config cannot be read governs nothing, or its repair could never be committed.
			c.Base, _ = FromSnapshot(ctx, edit.Base, f.Old.Path)
		}
	}
}

// IsFileName reports whether a path from the root is one under which the config is looked for.
func IsFileName(path string) bool {
	return strings.EqualFold(path, FileName) || strings.EqualFold(path, ".gatepost.yaml")
}

func loadHead(ctx context.Context, c *change.Change) (*Config, error) {
	cfg, err := FromSnapshot(ctx, c.Head, "")
	if err != nil || cfg.Path != "" || c.Root == "" {
		return cfg, err
	}
	return OnDisk(c.Root)
}

// OnDisk reads the config in a working tree, or returns the defaults if it has none.
func OnDisk(root string) (*Config, error) {
	entries, err := os.ReadDir(root)
	if err != nil {
		return nil, fmt.Errorf("look for %s: %w", FileName, err)
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	name, err := pick(names)
	if err != nil {
		return nil, err
	}
	if name == "" {
		return Default(), nil
	}
	data, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		return nil, fmt.Errorf("read the config: %w", err)
	}
	return Parse(name, data)
}

// FromSnapshot reads the config at path, or at its usual place if path is empty. If it is not
// there, the result is the defaults, with an empty Path.
func FromSnapshot(ctx context.Context, s *change.Snapshot, path string) (*Config, error) {
	if path == "" {
		entries, err := s.FilesIn(ctx, ".")
		if err != nil {
			return nil, err
		}
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Path
		}
		path, err = pick(names)
		if err != nil {
			return nil, err
		}
	}
	entry, err := s.Lookup(ctx, path)
	if err != nil {
		return nil, err
	}
	if entry.Path == "" {
		return Default(), nil
	}
	if entry.Mode == git.Symlink {
		return nil, fmt.Errorf("%s is a symlink: make it a file, or name its target as the config", path)
	}
	data, err := s.ReadFile(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("read the config: %w", err)
	}
	return Parse(path, data)
}

// pick finds the config among the names at the root. Passing over .gatepost.yaml or another
// letter case would switch the user's rules off in silence, so those count too.
func pick(names []string) (string, error) {
	names = slices.DeleteFunc(names, func(name string) bool { return !IsFileName(name) })
	if len(names) > 1 {
		return "", errors.New("there is more than one config (" + strings.Join(names, ", ") + "): keep only " + FileName)
	}
	return strings.Join(names, ""), nil
}
