//go:build unix

package proc_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTimeoutEndsGrandchildren(t *testing.T) {
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer read.Close()
	_, err = proc.Run(t.Context(), proc.Command{
		Args: proc.Shell("(sleep 60; echo survived) & wait"), Stdout: write, Timeout: 200 * time.Millisecond,
	})
	write.Close()
	// The pipe ends only when everyone who inherited it is gone.
	if out, _ := io.ReadAll(read); !errors.Is(err, proc.ErrTimeout) || len(out) > 0 {
		t.Errorf("output %q, error %v", out, err)
	}
}

func TestChildrenGetNoRepositoryAndNoToken(t *testing.T) {
	for _, name := range []string{"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "INPUT_TOKEN", "SAME_TOKEN_RENAMED", "GITHUB_OUTPUT"} {
		t.Setenv(name, "must-not-leak")
	}
	t.Setenv("ORDINARY", "kept")
	result, err := proc.Run(t.Context(), proc.Command{Args: []string{"env"}})
	if env := string(result.Stdout); err != nil || strings.Contains(env, "must-not-leak") || !strings.Contains(env, "ORDINARY=kept") {
		t.Errorf("%v\n%s", err, env)
	}
}

func TestQuoteAndExitCode(t *testing.T) {
	const word = `it's "$HOME"; \ *`
	result, err := proc.Run(t.Context(), proc.Command{Args: proc.Shell("printf %s " + proc.Quote(word) + "; exit 3")})
	if err != nil || string(result.Stdout) != word || result.Code != 3 {
		t.Errorf("%+v, %v", result, err)
	}
	if _, err := proc.Run(t.Context(), proc.Command{Args: []string{"no-such-program"}}); !errors.Is(err, proc.ErrNotFound) {
		t.Errorf("missing program: %v", err)
	}
}

func TestOutputPastTheLimitEndsTheCommand(t *testing.T) {
	const limit = 1 << 20
	result, err := proc.Run(t.Context(), proc.Command{Args: proc.Shell("head -c 1048576 /dev/zero"), MaxOutput: limit})
	if err != nil || len(result.Stdout) != limit {
		t.Errorf("at the limit: %d bytes, %v", len(result.Stdout), err)
	}
	const overBoth = "head -c 1048576 /dev/zero; echo >&2; sleep 600"
	_, err = proc.Run(t.Context(), proc.Command{Args: proc.Shell(overBoth), MaxOutput: limit})
	if !errors.Is(err, proc.ErrTooMuchOutput) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestNothingForcesColour(t *testing.T) {
	t.Setenv("FORCE_COLOR", "0")
	t.Setenv("CLICOLOR_FORCE", "1")
	env := strings.Join(proc.PlainToolEnv(), "\n")
	if strings.Contains(env, "FORCE") || !strings.Contains(env, "NO_COLOR=1") {
		t.Error(env)
	}
}

func TestATetheredCommandLeavesNoBackgroundJob(t *testing.T) {
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer read.Close()
	_, err = proc.Run(t.Context(), proc.Command{Args: proc.Shell("(sleep 5; echo survived) 2>/dev/null &"), Stdout: write, Stderr: write, Tethered: true})
	write.Close()
	out, _ := io.ReadAll(read)
	if err != nil || len(out) > 0 {
		t.Errorf("output %q, error %v", out, err)
	}
}
