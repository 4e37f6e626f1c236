//go:build !windows

package mirror

import "os"

// junction links to a folder by its absolute path. Only Windows has a special kind of link for that.
func junction(target, name string) error { return os.Symlink(target, name) }
