package modelcli

import (
	"context"
	"errors"
	"fmt"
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
	// checkout is the folder under review.
	checkout string
	// wantsUsage asks a CLI that does not print its token counts unasked to do so.
	wantsUsage bool
}

// protocol is how one kind of reviewer is started and read.
type protocol struct {
	args func(call) []string
	// fromStdout takes the answer out of standard output. It is nil if the reviewer writes the
	// output file itself.
	fromStdout func(stdout []byte, model string) ([]byte, error)
	// usage, if set, reads the model and the token counts from standard output.
	usage func(stdout []byte) Usage
	// objectsOnly is true if the root of its schema must be an object.
	objectsOnly bool
	// probe, if set, is tried once before the first job. Its error makes the reviewer unavailable.
	probe func(ctx context.Context, dir string) error
	// rewritePrompt, if set, adapts the prompt to the CLI.
	rewritePrompt func(prompt []byte, checkout string) []byte
	// startsApart makes it start in an empty folder, since it would obey settings in the checkout.
	startsApart bool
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
		return protocol{args: claudeArgs, usage: claudeUsage, fromStdout: claudeAnswer, objectsOnly: true}, nil
	case cli == "codex":
		return protocol{args: codexArgs, usage: codexUsage, objectsOnly: true, probe: probeCodexSandbox}, nil
	case cli == "gemini":
		return protocol{args: geminiArgs, usage: geminiUsage, fromStdout: geminiAnswer, rewritePrompt: geminiPrompt, startsApart: true}, nil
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

// refusal is a failure that a CLI reports in place of an answer.
type refusal string

func (r refusal) Error() string { return string(r) }
