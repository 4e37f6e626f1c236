package modelcli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text"
)

// codexArgs turns off the loading of the checkout's AGENTS.md, which the change under review controls.
func codexArgs(c call) []string {
	args := c.withModel("codex", "exec", "--sandbox", "read-only", "--ephemeral", "--output-schema", c.schemaFile, "-o", c.outputFile,
		"-c", "project_doc_max_bytes=0")
	if c.wantsUsage {
		args = append(args, "--json")
	}
	return append(args, "-")
}

const (
	probeTimeout = 30 * time.Second
	// badUsage is how Codex exits on a command line that it does not know.
	badUsage = 2
)

// probeCodexSandbox runs an empty command in Codex's sandbox, which calls no model. Where the sandbox
// cannot start, the model would still answer, having read no file.
func probeCodexSandbox(ctx context.Context, dir string) error {
	if runtime.GOOS != "linux" {
		return nil
	}
	// Earlier versions want the platform named. One that knows neither form does not use bubblewrap.
	for _, args := range [][]string{{"codex", "sandbox", "--", "true"}, {"codex", "sandbox", "linux", "--", "true"}} {
		result, err := proc.Run(ctx, proc.Command{Args: args, Dir: dir, Timeout: probeTimeout})
		if errors.Is(err, proc.ErrNotFound) {
			return nil // the first attempt will say so
		}
		if err != nil || result.Code == 0 {
			return err
		}
		if result.Code != badUsage {
			return fmt.Errorf("codex's sandbox does not start, so it could read no file: %s; "+
				"on Ubuntu 24.04, first run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`",
				text.Clip(strings.TrimSpace(string(result.Stderr)), 300))
		}
	}
	return nil
}
