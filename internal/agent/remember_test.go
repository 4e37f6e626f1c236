package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestMemoryIsOptIn(t *testing.T) {
	r := published(t, map[string]string{".gatepost.yml": banBad})
	expect(t, r, "SessionStart", "", "pass")
	r.Write(map[string]string{"a.txt": "a\n"})
	for _, event := range []string{"UserPromptSubmit", "PreCompact", "Stop"} {
		expect(t, r, event, "", "pass")
	}
	if _, err := os.Stat(filepath.Join(r.Dir, ".gatepost")); err == nil {
		t.Error("it wrote a state folder")
	}
}

func TestTheScratchpadOutlivesACompaction(t *testing.T) {
	r := published(t, map[string]string{".gatepost.yml": "memory: on\n"})
	r.Write(map[string]string{"before.txt": "not the agent's\n"})
	expect(t, r, "SessionStart", "", "tell: .gatepost/state/scratchpad.md")
	expect(t, r, "Stop", "", "pass")
	r.Write(map[string]string{"a.txt": "a\n"})
	expect(t, r, "Stop", "", "block: the scratchpad did not")
	expect(t, r, "Stop", "", "pass")

	r.Write(map[string]string{"b.txt": "b\n", ".gatepost/state/scratchpad.md": "Objective: lock accounts\n"})
	expect(t, r, "Stop", "", "pass")
	expect(t, r, "PreCompact", "", "pass")
	expect(t, r, "SessionStart", `,"source":"compact"`, "tell: kind=session-snapshot")
	expect(t, r, "SessionStart", `,"source":"compact"`, "tell: Objective: lock accounts")
	r.Commit(nil)
	expect(t, r, "Stop", `,"stop_hook_active":true`, "pass")
	expect(t, r, "Stop", "", "block: the scratchpad did not")
}

func TestMemoryThatCannotBeReadBlocksNothing(t *testing.T) {
	r := published(t, map[string]string{".gatepost.yml": "memory: on\n", ".harness/state/scratchpad.md/a": "", ".harness/memory": ""})
	r.Write(map[string]string{"a.txt": "a\n"})
	expect(t, r, "SessionStart", "", "tell: gatepost: memory:")
	expect(t, r, "PreCompact", "", "warn: gatepost: memory:")
	expect(t, r, "Stop", "", "warn: gatepost: memory:")
}

func TestEachLevelOfContextUseIsToldOnce(t *testing.T) {
	r := published(t, map[string]string{".gatepost.yml": "memory: on\n"})
	t.Setenv("GATEPOST_CACHE", t.TempDir())
	logs := r.At(t.TempDir())
	prompt := func(tokens int, want string) {
		t.Helper()
		logs.Write(map[string]string{"log": fmt.Sprintf(`{"message":{"model":"m1","usage":{"input_tokens":%d}}}`, tokens)})
		expect(t, r, "UserPromptSubmit", fmt.Sprintf(`,"transcript_path":%q`, filepath.Join(logs.Dir, "log")), want)
	}
	prompt(1000, "tell: gatepost install")
	prompt(2000, "pass")
	prompt(100_000, "tell: 50% full (100000 of 200000 tokens, m1)")
	prompt(120_000, "pass")
	prompt(182_000, "tell: memory handoff")
	prompt(110_000, "pass")
	prompt(150_000, "tell: 75% full")
}
