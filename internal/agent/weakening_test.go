package agent

import "testing"

const (
	honest   = "export const a: number = 1\n"
	weakened = "// @ts-ignore\nexport const a: number = 'one'\n"
)

func TestAWeakeningNeedsAPersonInEveryMode(t *testing.T) {
	const commit = "git commit -am x"
	for setting, want := range map[string]string{
		"report": "ask: a.ts:1:", "block": "ask: a.ts:1:", "{stage: ci}": "ask: a.ts:1:", "off": "pass",
	} {
		r := published(t, map[string]string{".gatepost.yml": "typecheck: off\nweakening: " + setting + "\n", "a.ts": honest})
		r.Write(map[string]string{"a.ts": weakened})
		expectScripts(t, r, map[string]string{commit: want})
	}
}

func TestAWeakeningIsSeenAheadOfTheGitHooks(t *testing.T) {
	const config = "typecheck: off\nweakening: report\n" + banBad
	r := published(t, map[string]string{".gatepost.yml": config, "a.ts": honest})
	r.Write(map[string]string{"a.ts": honest + "export const b = 2\n"})
	expectScripts(t, r, map[string]string{"git commit -am x && git push": "pass"})

	r.Write(map[string]string{".gatepost.yml": "typecheck: off\n" + banBad})
	expectScripts(t, r, map[string]string{"git commit -am x": "ask: .gatepost.yml"})

	r.Write(map[string]string{".gatepost.yml": config, "b.txt": "BAD // gatepost:allow no-bad -- it is only an example\n"})
	expectScripts(t, r, map[string]string{"git add b.txt && git commit -m x": "ask: b.txt:1:"})
	expect(t, r, "PreToolUse", `,"turn_id":"codex"`+shellFields("git add b.txt && git commit -m x"), "block: ask the user")

	r.Commit(map[string]string{"b.txt": "BAD // gatepost:allow no-bad -- a person agreed to this one\n"})
	r.Write(map[string]string{"b.txt": "first\nBAD again // gatepost:allow no-bad -- a person agreed to this one\n"})
	expectScripts(t, r, map[string]string{"git commit -am x": "pass"})

	r.Commit(map[string]string{"a.ts": weakened})
	r.Git("branch", "topic")
	expectScripts(t, r, map[string]string{"git push origin HEAD": "ask: what it would push weakens"})
	r.Git("reset", "--hard", "HEAD~")
	expectScripts(t, r, map[string]string{"git cherry-pick topic": "ask: a.ts:1:"})
}

func TestAStopIsSentBackOnceForAWeakening(t *testing.T) {
	const test = "it('adds', () => {\n  expect(add(1, 1)).toBe(2)\n})\n"
	r := published(t, map[string]string{".gatepost.yml": "typecheck: off\nweakening: report\n", "a.ts": honest})
	r.Write(map[string]string{"a.ts": weakened, "a.test.ts": test})
	expect(t, r, "SessionStart", "", "pass")
	r.Write(map[string]string{"b.ts": honest})
	expect(t, r, "Stop", "", "pass")

	// HEAD never had this test: only the record of the start shows that it was weakened.
	r.Write(map[string]string{"a.test.ts": "it('adds', () => {\n  add(1, 1)\n})\n"})
	expect(t, r, "Stop", "", "block: a.test.ts")
	expect(t, r, "Stop", `,"stop_hook_active":true`, "warn: needs your approval")
	expect(t, r, "Stop", "", "pass")
}
