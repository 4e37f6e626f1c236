//go:build !darwin

package git

// precomposed spells a name from the disk as git stores it.
func precomposed(name string) string { return name }
