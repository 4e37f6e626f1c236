package git

import "golang.org/x/text/unicode/norm"

// precomposed spells a name from the disk as git on macOS stores it.
func precomposed(name string) string { return norm.NFC.String(name) }
