package dispatch

import (
	"context"
	"encoding/json"
	"strings"
)

// tokenUsage is what a turn cost. It holds either the counts or Measured, which is then false.
type tokenUsage struct {
	Input    *int64 `json:"input_tokens,omitempty"`
	Output   *int64 `json:"output_tokens,omitempty"`
	Total    *int64 `json:"total_tokens,omitempty"`
	Measured *bool  `json:"measured,omitempty"`
}

func measured(input, output int64) *tokenUsage {
	return &tokenUsage{Input: &input, Output: &output, Total: new(input + output)}
}

func unmeasured() *tokenUsage { return &tokenUsage{Measured: new(false)} }

// maxTokens keeps a sum exact in every reader of JSON.
const maxTokens = 1 << 52

// Stamp is what the dispatcher knows of a worker's turn, and the worker may not claim.
type Stamp struct {
	Assignment
	Provider string
	Tier     Tier
	// InputTokens and OutputTokens are both nil if no one measured them.
	InputTokens, OutputTokens *int64
}

func (s Stamp) tokens() (*tokenUsage, error) {
	if s.InputTokens == nil && s.OutputTokens == nil {
		return unmeasured(), nil
	}
	for _, count := range []*int64{s.InputTokens, s.OutputTokens} {
		if count == nil || *count < 0 || *count > maxTokens {
			return nil, invalidResult.Refuse("give both counts of tokens, each 0 or more, or neither")
		}
	}
	return measured(*s.InputTokens, *s.OutputTokens), nil
}

// Result stamps a worker's result, logs it and returns it.
func (l *Log) Result(ctx context.Context, data []byte, s Stamp) (json.RawMessage, error) {
	result, err := parseObject(data)
	if err != nil {
		return nil, invalidResult.Refuse("the result: %v", err)
	}
	// The critic rule believes a result's model, so that is no more the agent's to write than the rest.
	owned := result.present("task_id", "agent", "agent_role", "provider", "model", "model_tier", "token_usage")
	if owned != nil {
		return nil, ownedField.Refuse("the result sets %s, which only the dispatcher may: "+
			"an agent writes run_status, structured_output and artifacts", strings.Join(owned, ", "))
	}
	status := readFacts(encode(result)).RunStatus
	if missing := blanks("run_status", status, "task", s.Task, "agent", s.Role, "provider", s.Provider); missing != "" {
		return nil, invalidResult.Refuse("the result has no %s", missing)
	}
	tier := Tier(fold(string(s.Tier)))
	if err := tier.validate(); err != nil {
		return nil, invalidResult.Refuse("%v", err)
	}
	tokens, err := s.tokens()
	if err != nil {
		return nil, err
	}
	result["task_id"] = encode(s.Task)
	stamped := joinObjects(encode(result), encode(facts{Agent: fold(s.Role), Provider: s.Provider, Tier: tier, Tokens: tokens}))
	_, err = l.add(ctx, s.Session, draft{eventType: typeResult, task: s.Task, payload: stamped})
	return stamped, err
}
