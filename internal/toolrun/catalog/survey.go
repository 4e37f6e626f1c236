package catalog

import (
	"context"
	"slices"
)

// Survey lists the uses of all linters for all the files of the snapshot, as Find does for some.
func (f *Finder) Survey(ctx context.Context) ([]Use, error) { return f.Find(ctx, f.Below(".")) }

// Missing picks, of each linter, one use that must be installed and is not.
func Missing(uses []Use) []Use {
	missing := slices.DeleteFunc(slices.Clone(uses), func(u Use) bool { return u.Program != "" || u.Optional })
	return slices.CompactFunc(missing, func(a, b Use) bool { return a.Name == b.Name })
}
