package catalog

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/pkg/change"
)

// MayBeConfiguredIn is a quick guess, which spares the listing of the snapshot that a Finder takes. It
// reports whether one of the folders has a file that looks like a config of the linter.
func (l *Linter) MayBeConfiguredIn(ctx context.Context, snapshot *change.Snapshot, dirs []string) bool {
	return slices.ContainsFunc(slices.Concat(l.Configs, l.SharedConfigs), func(source Source) bool {
		section := source.Section()
		key := section[strings.LastIndexByte(section, '.')+1:]
		return slices.ContainsFunc(dirs, func(dir string) bool {
			content, err := snapshot.ReadFile(ctx, path.Join(dir, source.File()))
			return err == nil && bytes.Contains(content, []byte(key))
		})
	})
}
