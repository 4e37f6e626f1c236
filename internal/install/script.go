package install

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/internal/proc"
)

// hook is a git hook and the arguments that it gives gatepost, as shell words.
type hook struct{ name, args string }

// hooks are the ones to install. Git runs pre-commit for no clean merge.
var hooks = []hook{
	{"pre-commit", "check --hook pre-commit"},
	{"pre-merge-commit", "check --hook pre-merge-commit"},
	{"pre-push", "check --hook pre-push"},
}

const (
	// marker tells our scripts from others. Installed hooks hold it, so it never changes.
	marker = "# gatepost:hook"
	// keptSuffix is added to the name of the hook that was there before ours.
	keptSuffix = ".before-gatepost"
)

func isOurs(script []byte) bool { return bytes.Contains(script, []byte("\n"+marker+" ")) }

// The earlier hook runs first, so that we judge whatever it restages. Many shell hooks choose
// their work by their own name, so those are run under the name that they had.
const template = `#!/bin/sh
` + marker + ` v1. Written by "gatepost install"; "gatepost uninstall" removes it.
kept="$0` + keptSuffix + `"
if [ -x "$kept" ]; then
	IFS= read -r first <"$kept"
	case $first in
	'#!'*[/\ ]sh | '#!'*[/\ ]bash) ${first#??} -c '. "$0` + keptSuffix + `"' "$0" "$@" ;;
	*) "$kept" "$@" ;;
	esac || exit
fi
gatepost=@BINARY@
[ -x "$gatepost" ] || gatepost=$(command -v gatepost) || {
	echo "gatepost: nothing was checked: "@BINARY@" is gone, and no gatepost is on PATH." >&2
	echo "Install it again and run 'gatepost install', or delete $0." >&2
	exit 2
}
exec "$gatepost" @ARGS@
`

func (h hook) script(binary string) []byte {
	return []byte(strings.NewReplacer("@BINARY@", proc.Quote(filepath.ToSlash(binary)), "@ARGS@", h.args).Replace(template))
}
