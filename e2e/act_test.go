package e2e

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/internal/testenv"
)

const actWorkflow = `on: pull_request
jobs:
  check:
    runs-on: ubuntu-latest
    env: {GOOS: plan9, GOFLAGS: -mod=vendor}
    steps:
      - run: cp -R "$CHECKOUT/." . # act's own checkout leaves .git behind
      - run: echo "$PATH $GOOS $GOFLAGS $GOTOOLCHAIN" >"$RUNNER_TEMP/before"
      - id: gatepost
        uses: gatepost/gatepost@main
        with: {key: act, fail-on: minor, checks: bans}
      - if: always()
        env:
          OUTPUTS: ${{ steps.gatepost.outputs.verdict }} ${{ steps.gatepost.outputs.open }} ${{ steps.gatepost.outputs.fixed }}
          RESULT: ${{ steps.gatepost.outputs.result }}
        run: |
          echo "$PATH $GOOS $GOFLAGS $GOTOOLCHAIN" | cmp - "$RUNNER_TEMP/before"
          grep -q '"fail_on": "minor"' "$RESULT"
          echo "outputs: $OUTPUTS."
`

// insideNamespace is set for the copy of the test that has a network of its own.
const insideNamespace = "GATEPOST_TEST_LOOPBACK_ONLY"

// TestActionYMLUnderAct runs action.yml itself. At every start act opens a socket towards a
// public address, so it and the fake run only where there is no network but loopback.
func TestActionYMLUnderAct(t *testing.T) {
	testenv.Need(t, "act", "unshare", "ip", "go", "cksum")
	t.Parallel()
	if testenv.Outer(insideNamespace) == "" {
		rerunWithLoopbackOnly(t)
		return
	}
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagLoopback == 0 && i.Flags&net.FlagUp != 0 {
			t.Fatalf("refusing to start act beside the interface %s", i.Name)
		}
	}
	modules, goErr := testenv.Go("env", "GOMODCACHE")
	if err != nil || goErr != nil {
		t.Fatal(err, goErr)
	}

	h := newHosted(t, map[string]string{".gatepost.yml": noConsoleConfig, ".github/workflows/check.yml": actWorkflow})
	act := func(code int, outputs string) {
		t.Helper()
		job := h.onPullRequest()
		args := []string{
			"env", "ACT_DISABLE_VERSION_CHECK=1", "act", "pull_request", "-e", job.env["GITHUB_EVENT_PATH"], "-P", "ubuntu-latest=-self-hosted",
			"--action-offline-mode", "--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1",
			"--container-daemon-socket", "-", "-s", "GITHUB_TOKEN=" + githubtest.Token, "--env", "GOMODCACHE=" + modules,
			"--local-repository", "gatepost/gatepost@main=" + testenv.Root(), "--env", "CHECKOUT=" + job.workspace.Dir,
		}
		for _, name := range []string{"GITHUB_REPOSITORY", "GITHUB_API_URL", "GITHUB_GRAPHQL_URL", "GITHUB_SERVER_URL"} {
			args = append(args, "--env", name+"="+job.env[name])
		}
		if result := job.workspace.Run(args...); result.Code != code || !strings.Contains(string(result.Stdout), "outputs: "+outputs+".") {
			t.Fatalf("act exited with %d, want %d and the outputs %s:\n%s%s", result.Code, code, outputs, result.Stdout, result.Stderr)
		}
	}
	h.push(oneLog)
	act(1, "FAIL 1 0")
	h.wantThreads("a.js:2")
	head := h.push(map[string]string{"a.js": "start();\n"})
	act(0, "PASS 0 1")
	h.wantThreads("fixed")
	if statuses := h.Statuses(head); len(statuses) != 1 || statuses[0].Context != "gatepost/act" {
		t.Errorf("statuses: %+v", statuses)
	}
}

func rerunWithLoopbackOnly(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	env := []string{insideNamespace + "=1"}
	for _, name := range []string{"PATH", "HOME", "GOCACHE", "GOMODCACHE", "GOPATH", "XDG_CACHE_HOME"} {
		env = append(env, name+"="+testenv.Outer(name))
	}
	isolated := func(script string) (proc.Result, error) {
		args := []string{"unshare", "--map-root-user", "--net", "sh", "-c", "ip link set lo up && " + script, self}
		return proc.Run(t.Context(), proc.Command{Args: args, Dir: filepath.Join(testenv.Root(), "e2e"), Env: env})
	}
	if probe, err := isolated("true"); err != nil || probe.Code != 0 {
		t.Skipf("needs a network namespace: %v %s", err, probe.Stderr)
	}
	result, err := isolated(`exec "$0" -test.v -test.run='^` + t.Name() + `$'`)
	if err != nil || !strings.Contains(string(result.Stdout), "--- PASS: "+t.Name()) {
		t.Fatalf("%v\n%s%s", err, result.Stdout, result.Stderr)
	}
}
