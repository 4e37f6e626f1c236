package setup

import (
	"os"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/proc"
)

var claude = allAgents[0]

func TestEntriesOfTheFirstReleaseAreUpgraded(t *testing.T) {
	for i, fixture := range []string{"testdata/claude-v1.json", "testdata/codex-v1.json"} {
		agent := allAgents[i]
		data, err := os.ReadFile(fixture)
		if err != nil {
			t.Fatal(err)
		}
		fresh, _ := agent.addHooks("", agentEvents)
		tune := strings.NewReplacer("\"timeout\": 600\n", "\"timeout\": 900\n")
		upgraded, err := agent.addHooks(tune.Replace(string(data)), agentEvents)
		want := strings.Replace(fresh, `"timeout": 600`, `"timeout": 900`, 1)
		if err != nil || upgraded != want {
			t.Errorf("%s became\n%s%v, want\n%s", fixture, upgraded, err, want)
		}
		left, err := agent.removeHooks(string(data))
		if err != nil || left != "" {
			t.Errorf("%s: an uninstall left %q, %v", fixture, left, err)
		}
	}
}

func TestAnUpgradeLeavesTheMatcherOfTheUsersCommand(t *testing.T) {
	const mine = `{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"mine"}`
	upgraded, err := claude.addHooks(mine+`,{"command":`+quoteJSON(guardOfRelease1)+`}]}]}}`, agentEvents)
	if err != nil || !strings.HasPrefix(upgraded, mine+"]}") || !strings.Contains(upgraded, "Bash|PowerShell") {
		t.Errorf("%s, %v", upgraded, err)
	}
}

func TestAMissingAgentBinaryBlocksOnlyCommitsAndPushes(t *testing.T) {
	for input, want := range map[string]int{
		`"tool_input":{"command":"a && git -C . commit"}`: 2,
		`"toolArgs":"{\"command\":\"git push\"}"`:         2,
		`"tool_input":{"command":"ls"}`:                   0,
	} {
		for _, guard := range []string{shGuard, eitherGuard} {
			payload := `{"cwd":"/git/commit",` + input + `}`
			result, err := proc.Run(t.Context(), proc.Command{Args: proc.Shell(guard), Stdin: strings.NewReader(payload)})
			if err != nil || result.Code != want || len(result.Stdout) > 0 || !strings.Contains(string(result.Stderr), "is not on PATH") {
				t.Errorf("%s: exit code %d, want %d: %s %v", input, result.Code, want, result.Stderr, err)
			}
		}
	}
}
