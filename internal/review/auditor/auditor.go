// Package auditor asks one model for a verdict on one artifact, with the arguments, environment
// and files of auditor-gate.sh. Paths are from the current folder, as the script's are.
package auditor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/diagnostic/strictjson"
	"github.com/gatepost/gatepost/internal/review/fence"
	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Outcome is what a call comes to.
type Outcome struct {
	// Lines are for the person or the agent that asked.
	Lines  []string
	Failed bool
}

// gate is one call under way.
type gate struct {
	call
	getenv func(string) string
	// content is the target as the auditor was given it.
	content string
}

// Run carries out a command line. Whatever goes wrong, no earlier approval of the same feature
// and stage is left standing.
func Run(ctx context.Context, args []string, getenv func(string) string) (Outcome, error) {
	c, callErr := parseCall(args)
	if c.help {
		return Outcome{Lines: strings.Split(usage, "\n")}, nil
	} else if c.feature == "" {
		return Outcome{}, callErr
	}
	g := &gate{call: c, getenv: getenv}
	unlock, err := g.withdraw(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	switch {
	case callErr != nil:
		return Outcome{}, callErr
	case c.diagnostic:
		return g.diagnose(ctx)
	}
	return g.review(ctx)
}

// ask returns the auditor's valid answer.
func ask[T any](ctx context.Context, g *gate, parse func([]byte) (*T, error)) (*T, error) {
	cli := strings.ToLower(cmp.Or(strings.TrimSpace(g.getenv("AUDITOR_CLI")), "codex"))
	if cli == "none" {
		return nil, errors.New("AUDITOR_CLI is none, and nothing passes unaudited: set it to codex, claude or gemini")
	}
	runner := modelcli.Runner{
		Reviewer: modelcli.Reviewer{CLI: cli, Model: g.getenv("AUDITOR_MODEL_ID")},
		Timeout:  g.timeout, Retries: modelcli.DefaultRetries, Verify: g.verifyTarget,
	}
	if err := runner.Validate(); err != nil {
		return nil, fmt.Errorf("AUDITOR_CLI or AUDITOR_MODEL_ID: %w", err)
	}
	schema := strictjson.Schema[T]()
	prompt, err := g.prompt(ctx, schema)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "gatepost-auditor-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	job := modelcli.Job{
		ID: g.name(), Prompt: filepath.Join(dir, "prompt.md"), Output: filepath.Join(dir, "answer.json"), Schema: schema,
		Validate: func(data []byte) error { _, err := parse(data); return err },
	}
	if err := os.WriteFile(job.Prompt, []byte(prompt), 0o600); err != nil {
		return nil, err
	}
	results, err := runner.Run(ctx, []modelcli.Job{job})
	if err = cmp.Or(err, results[0].Err); err != nil {
		return nil, fmt.Errorf("%s gave no valid answer: %w", cli, err)
	}
	return parse(results[0].Answer)
}

// verifyTarget keeps an approval from standing for a text that the auditor was not shown.
func (g *gate) verifyTarget(context.Context) error {
	if g.target == "" {
		return nil
	}
	// A pipe cannot be read twice, and cannot be edited either.
	if info, err := os.Stat(g.target); err == nil && !info.Mode().IsRegular() {
		return nil
	}
	if now, err := fence.ReadFile(g.target); err != nil || now != g.content {
		return fmt.Errorf("%s changed during the audit", g.target)
	}
	return nil
}

func (g *gate) label() string {
	return cmp.Or(g.getenv("AUDITOR_GATE_TARGET_LABEL"), g.feature+" stage"+g.stage)
}

func (g *gate) diagnose(ctx context.Context) (Outcome, error) {
	diagnosis, err := ask(ctx, g, answer.ParseDiagnosis)
	if err != nil {
		return Outcome{}, err
	}
	lines := []string{g.label() + ": diagnosis"}
	for i, h := range diagnosis.Hypotheses {
		lines = append(lines, fmt.Sprintf("  %d. %s", i+1, h.Summary), "     next: "+h.NextStep)
	}
	return Outcome{Lines: append(lines, "  written to "+g.approval())}, store.WriteJSON(g.approval(), diagnosis)
}

func (g *gate) review(ctx context.Context) (Outcome, error) {
	report, err := ask(ctx, g, answer.ParseAuditor)
	if err != nil {
		return Outcome{}, err
	}
	var correction string
	report.Verdict, correction = report.Judge()
	report.WaiverReason = nil
	if report.Verdict == verdict.Fail && g.waive != nil {
		if err := report.Waivable(); err != nil {
			return Outcome{}, fmt.Errorf("--waive is refused: %w", err)
		}
		report.Verdict, report.WaiverReason, correction = verdict.Waived, g.waive, "waived: "+*g.waive
	}
	files, err := g.record(report)
	if err != nil {
		return Outcome{}, err
	}
	lines := []string{fmt.Sprintf("%s: %s (risk score %d, %s)", g.label(), report.Verdict, report.RiskScore, text.Count(len(report.BlockingItems), "blocking item"))}
	if correction != "" {
		lines = append(lines, "  "+correction)
	}
	for _, item := range report.BlockingItems {
		lines = append(lines, fmt.Sprintf("  %s: %s [%s]", item.Category, item.Finding, item.RuleSource))
	}
	for _, item := range report.AdvisoryItems {
		lines = append(lines, fmt.Sprintf("  advisory: %s [%s]", item.Finding, item.RuleSource))
	}
	return Outcome{append(lines, "  written to "+strings.Join(files, " and ")), report.Verdict == verdict.Fail}, nil
}
