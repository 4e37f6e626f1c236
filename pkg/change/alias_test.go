package change_test

import "github.com/gatepost/gatepost/pkg/change"

// These stop compiling if an internal type loses what its alias promises. apidiff cannot see that.
var (
	_ = change.File{Old: change.Entry{}, New: change.Entry{Path: "a", Mode: 0o100644, ID: "1"}}
	_ = change.Content{Data: []byte{}, Size: int64(0)}

	_ func() bool = change.Entry{}.Mode.IsFile
	_ func() bool = change.Content{}.Truncated
)
