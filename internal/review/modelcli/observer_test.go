package modelcli

import (
	"context"
	"fmt"
	"slices"
	"testing"
)

type transcript []string

func (t *transcript) Started(_ context.Context, job string, _ Reviewer) error {
	*t = append(*t, "started "+job)
	return nil
}

func (t *transcript) Ended(_ context.Context, job string, _ Reviewer, u Usage, failure error) error {
	*t = append(*t, fmt.Sprintf("ended %s: %q %d %d, failed %t", job, u.Model, u.InputTokens, u.OutputTokens, failure != nil))
	return nil
}

func TestAnObserverGetsTheModelAndTheTokensOfAllAttempts(t *testing.T) {
	for cli, c := range map[string]struct{ script, want string }{
		"claude": {
			`echo '[{"type":"system"},{"type":"result","structured_output":{"ok":true},"modelUsage":{"a-small":{"inputTokens":9,"outputTokens":1},` +
				`"big":{"inputTokens":1,"cacheReadInputTokens":20,"cacheCreationInputTokens":300,"outputTokens":50}}}]'`,
			`ended j1: "big" 330 51, failed false`,
		},
		"gemini": {
			`echo '{"response":"{\"ok\":true}","stats":{"models":{"g":{"tokens":{"prompt":100,"cached":60,"candidates":5,"thoughts":30,"tool":0,"total":135}}}}}'`,
			`ended j1: "g" 100 35, failed false`,
		},
		"codex": {
			`grep -q -e --json args && echo '{"type":"turn.completed","usage":{"input_tokens":10,"cached_input_tokens":4,"output_tokens":2}}'`,
			`ended j1: "" 20 4, failed true`,
		},
	} {
		t.Run(cli, func(t *testing.T) {
			f := newFixture(t, 1)
			f.standIn(cli, c.script)
			var got transcript
			_, _, err := f.run(Runner{Reviewer: Reviewer{CLI: cli}, Retries: 1, Observer: &got})
			if err != nil || !slices.Equal(got, transcript{"started j1", c.want}) {
				t.Errorf("%q, %v", got, err)
			}
		})
	}
}
