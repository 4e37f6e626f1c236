package modelcli

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
)

// Observer is told of each job that a Runner starts, one call at a time. An error stops the run.
type Observer interface {
	// Started comes before the job's first attempt.
	Started(ctx context.Context, job string, reviewer Reviewer) error
	// Ended comes after its last. failure is nil if the job has a verified answer.
	Ended(ctx context.Context, job string, reviewer Reviewer, usage Usage, failure error) error
}

// Usage is what a CLI says of its own run.
type Usage struct {
	// Model is the one that answered, or empty if the CLI does not say.
	Model string
	// Measured is false if the CLI gave no counts. InputTokens includes those read from a cache, and
	// OutputTokens those spent on reasoning.
	Measured                  bool
	InputTokens, OutputTokens int64
}

// add counts a later attempt in.
func (u *Usage) add(later Usage) {
	if later.Model != "" {
		u.Model = later.Model
	}
	u.Measured = u.Measured || later.Measured
	u.InputTokens += later.InputTokens
	u.OutputTokens += later.OutputTokens
}

// sumModels adds up the models of one run. CLIs use a small model for chores, so the one that wrote
// most is the one that answered.
func sumModels(byModel map[string]Usage) Usage {
	var total, most Usage
	for _, model := range slices.Sorted(maps.Keys(byModel)) {
		usage := byModel[model]
		usage.Model = model
		usage.Measured = true
		total.add(usage)
		if !most.Measured || usage.OutputTokens > most.OutputTokens {
			most = usage
		}
	}
	total.Model = most.Model
	return total
}

// attemptUsage reads what the job's latest attempt printed, if anyone wants to know.
func (s *session) attemptUsage(job *Job) Usage {
	if s.Observer == nil || s.protocol.usage == nil {
		return Usage{}
	}
	stdout, err := readBounded(filepath.Join(job.logDir(), stdoutFile))
	if err != nil {
		return Usage{}
	}
	return s.protocol.usage(stdout)
}

// observe makes one call of the Observer, if there is one.
func (s *session) observe(call func(Observer) error) {
	if s.Observer == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := call(s.Observer); err != nil {
		s.abort(err)
	}
}

// claudeUsage reads the result message. Its input counts leave out what the cache held or took.
func claudeUsage(stdout []byte) Usage {
	var result struct {
		Usage *struct {
			Input      int64 `json:"input_tokens"`
			CacheWrite int64 `json:"cache_creation_input_tokens"`
			CacheRead  int64 `json:"cache_read_input_tokens"`
			Output     int64 `json:"output_tokens"`
		} `json:"usage"`
		Models map[string]struct {
			Input      int64 `json:"inputTokens"`
			CacheWrite int64 `json:"cacheCreationInputTokens"`
			CacheRead  int64 `json:"cacheReadInputTokens"`
			Output     int64 `json:"outputTokens"`
		} `json:"modelUsage"`
	}
	message, err := claudeResultMessage(stdout)
	if err != nil || json.Unmarshal(message, &result) != nil {
		return Usage{}
	}
	byModel := map[string]Usage{}
	for model, m := range result.Models {
		byModel[model] = Usage{InputTokens: m.Input + m.CacheWrite + m.CacheRead, OutputTokens: m.Output}
	}
	total := sumModels(byModel)
	if u := result.Usage; u != nil && total.OutputTokens == 0 {
		return Usage{Model: total.Model, Measured: true, InputTokens: u.Input + u.CacheWrite + u.CacheRead, OutputTokens: u.Output}
	}
	return total
}

// codexUsage reads the events of `codex exec --json`. The last turn's counts are the thread's total,
// and no event names the model.
func codexUsage(stdout []byte) Usage {
	var usage Usage
	for line := range bytes.Lines(stdout) {
		var event struct {
			Type  string `json:"type"`
			Usage *struct {
				Input  int64 `json:"input_tokens"`
				Output int64 `json:"output_tokens"`
			} `json:"usage"`
		}
		if json.Unmarshal(line, &event) == nil && event.Type == "turn.completed" && event.Usage != nil {
			usage = Usage{Measured: true, InputTokens: event.Usage.Input, OutputTokens: event.Usage.Output}
		}
	}
	return usage
}

func geminiUsage(stdout []byte) Usage {
	var envelope struct {
		Stats struct {
			Models map[string]struct {
				Tokens *struct {
					Prompt     int64 `json:"prompt"`
					Tool       int64 `json:"tool"`
					Candidates int64 `json:"candidates"`
					Thoughts   int64 `json:"thoughts"`
				} `json:"tokens"`
			} `json:"models"`
		} `json:"stats"`
	}
	if json.Unmarshal(stdout, &envelope) != nil {
		return Usage{}
	}
	byModel := map[string]Usage{}
	for model, m := range envelope.Stats.Models {
		if t := m.Tokens; t != nil {
			byModel[model] = Usage{InputTokens: t.Prompt + t.Tool, OutputTokens: t.Candidates + t.Thoughts}
		}
	}
	return sumModels(byModel)
}
