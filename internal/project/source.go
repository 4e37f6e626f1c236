package project

import (
	"bytes"
	"path"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// IsVideo reports whether a file is an MPEG transport stream, which shares TypeScript's endings.
// Each of its packets starts with a G.
func IsVideo(file string, content []byte) bool {
	ending := strings.ToLower(path.Ext(file))
	return (ending == ".ts" || ending == ".mts") && bytes.HasPrefix(content, []byte("G")) && text.IsBinary(content)
}
