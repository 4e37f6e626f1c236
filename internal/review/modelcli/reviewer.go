package modelcli

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/proc"
)

// Reviewer is who answers: a model's CLI, or a command line of the user's.
type Reviewer struct {
	// CLI is claude, codex or gemini.
	CLI string
	// Model is passed on as it is. Empty is the CLI's own default.
	Model string
	// Command is a shell line, in which {prompt}, {output} and {schema} stand for paths, {job}
	// for the job's id and {model} for Model. The prompt is also its standard input. Without
	// {output}, its standard output is the answer.
	Command string
}

// Validate explains what is wrong with the choice, if anything is.
func (r Reviewer) Validate() error {
	_, err := r.protocol()
	return err
}

// String names the reviewer for a report.
func (r Reviewer) String() string {
	if r.CLI == "" {
		return strings.TrimSpace("command " + r.Model)
	}
	return strings.TrimSpace(strings.ToLower(r.CLI) + " " + r.Model)
}

// call is what one attempt gives its reviewer.
type call struct {
	job, model string
	schema     []byte
	// These are absolute paths.
	promptFile, schemaFile, outputFile string
}

// protocol is how one kind of reviewer is started and read.
type protocol struct {
	args func(call) []string
	// fromStdout takes the answer out of standard output. It is nil if the reviewer writes the
	// output file itself.
	fromStdout func(stdout []byte, model string) ([]byte, error)
	// objectsOnly is true if the root of its schema must be an object.
	objectsOnly bool
}

func (r Reviewer) protocol() (protocol, error) {
	hasCommand := strings.TrimSpace(r.Command) != ""
	cli := strings.ToLower(r.CLI)
	switch {
	case hasCommand && cli != "":
		return protocol{}, errors.New("--reviewer and --command exclude each other")
	case hasCommand && r.Model != "" && !strings.Contains(r.Command, "{model}"):
		return protocol{}, errors.New("--model has no effect: put {model} in --command")
	case hasCommand:
		return commandProtocol(r.Command), nil
	case cli == "":
		return protocol{}, errors.New("name a reviewer: --reviewer claude|codex|gemini, or --command 'CMD {prompt} {output}'")
	case strings.HasPrefix(r.Model, "-"):
		return protocol{}, fmt.Errorf("%q is no model id", r.Model)
	case cli == "claude":
		return protocol{args: claudeArgs, fromStdout: claudeAnswer, objectsOnly: true}, nil
	case cli == "codex":
		return protocol{args: codexArgs, objectsOnly: true}, nil
	case cli == "gemini":
		return protocol{args: geminiArgs, fromStdout: geminiAnswer}, nil
	}
	return protocol{}, fmt.Errorf("unknown reviewer %q: use claude, codex or gemini", r.CLI)
}

// commandProtocol runs a user's shell line.
func commandProtocol(line string) protocol {
	p := protocol{args: func(c call) []string { return proc.Shell(c.expand(line)) }}
	if !strings.Contains(line, "{output}") {
		p.fromStdout = func(stdout []byte, _ string) ([]byte, error) { return stdout, nil }
	}
	return p
}

// expand fills in a shell line's placeholders. Each becomes one word, whether or not the user quoted it.
func (c call) expand(line string) string {
	values := map[string]string{
		"{prompt}": c.promptFile, "{output}": c.outputFile, "{schema}": c.schemaFile, "{job}": c.job, "{model}": c.model,
	}
	var pairs []string
	for name, value := range values {
		word := proc.Quote(value)
		pairs = append(pairs, `"`+name+`"`, word, "'"+name+"'", word, name, word)
	}
	return strings.NewReplacer(pairs...).Replace(line)
}

func (c call) withModel(args ...string) []string {
	if c.model != "" {
		return append(args, "--model", c.model)
	}
	return args
}

func claudeArgs(c call) []string {
	// The checkout is under review, so its settings, hooks and MCP servers must not load.
	args := c.withModel("claude", "-p", "--output-format", "json", "--json-schema", string(c.schema),
		"--no-session-persistence", "--tools", "Read,Grep,Glob", "--setting-sources", "user", "--strict-mcp-config")
	if os.Getenv("ANTHROPIC_API_KEY") != "" {
		args = append(args, "--bare")
	}
	return args
}

func codexArgs(c call) []string {
	args := c.withModel("codex", "exec", "--sandbox", "read-only", "--ephemeral", "--output-schema", c.schemaFile, "-o", c.outputFile)
	return append(args, "-")
}

func geminiArgs(c call) []string {
	return c.withModel("gemini", "-p", "Do the task above. Change no file. Reply with the JSON alone.", "--output-format", "json")
}

// refusal is a failure that a CLI reports in place of an answer.
type refusal string

func (r refusal) Error() string { return string(r) }

func claudeAnswer(stdout []byte, _ string) ([]byte, error) {
	var envelope struct {
		IsError    bool            `json:"is_error"`
		Subtype    string          `json:"subtype"`
		Result     string          `json:"result"`
		Structured json.RawMessage `json:"structured_output"`
	}
	if err := readEnvelope(stdout, &envelope); err != nil {
		return nil, err
	}
	switch {
	case envelope.IsError && envelope.Result == "":
		return nil, refusal("claude reports an error: " + envelope.Subtype)
	case envelope.IsError:
		return nil, refusal(envelope.Result)
	case len(envelope.Structured) == 0 || string(envelope.Structured) == "null":
		return nil, errors.New("structured_output is missing: the answer must be JSON, not prose")
	}
	return envelope.Structured, nil
}

func geminiAnswer(stdout []byte, model string) ([]byte, error) {
	var envelope struct {
		Response string          `json:"response"`
		Error    json.RawMessage `json:"error"`
		Stats    struct {
			Models map[string]json.RawMessage `json:"models"`
		} `json:"stats"`
	}
	if err := readEnvelope(stdout, &envelope); err != nil {
		return nil, err
	}
	if len(envelope.Error) > 0 && string(envelope.Error) != "null" {
		return nil, refusal(strings.Join(strings.Fields(string(envelope.Error)), " "))
	}
	used := slices.Collect(maps.Keys(envelope.Stats.Models))
	if fellBack(model, used) {
		return nil, refusal("the model " + model + " is unavailable: another one answered")
	}
	return unfenced(envelope.Response), nil
}

// fellBack reports whether gemini answered without the model that was asked for, as it may under
// load. An alias such as "pro" names no single model, so for one it cannot be told.
func fellBack(wanted string, used []string) bool {
	isAlias := !strings.HasPrefix(wanted, "gemini-")
	if isAlias || len(used) == 0 {
		return false
	}
	return !slices.ContainsFunc(used, func(model string) bool {
		// A suffix is a version of the same model, except for -lite.
		suffix, sameFamily := strings.CutPrefix(model, wanted)
		return sameFamily && !strings.HasPrefix(suffix, "-lite")
	})
}

// unfenced returns the code block in a reply that is not JSON itself.
func unfenced(reply string) []byte {
	_, rest, opened := strings.Cut(reply, "```")
	_, rest, _ = strings.Cut(rest, "\n")
	end := strings.LastIndex(rest, "```")
	hasBlock := opened && end >= 0
	if hasBlock && !json.Valid([]byte(reply)) {
		return []byte(rest[:end])
	}
	return []byte(reply)
}
