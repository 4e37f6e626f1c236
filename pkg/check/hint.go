package check

import (
	"fmt"

	"github.com/gatepost/gatepost/pkg/change"
)

// FixHint is the hint for a finding that `gatepost fix` mends. Its command fixes what this pass
// judges, and works in any folder.
func (p *Pass) FixHint() string {
	c := p.Change
	switch {
	case c.Comparison == change.Staged:
		return "run `gatepost fix`"
	case c.Comparison == change.Worktree:
		return "run `gatepost fix --worktree`"
	case c.Base.Commit == "":
		return "run `gatepost fix --all`"
	}
	return fmt.Sprintf("run `gatepost fix --base %.12s`", c.Base.Commit)
}
