// Package auditor asks one model for a verdict on one artifact, such as a spec or a plan.
//
// A call names a feature and a stage. It first deletes their last approval, then asks the model,
// corrects a verdict that is milder than the model's own findings, and writes the new approval.
// A diagnostic call asks for hypotheses about a fault instead.
//
// The arguments, environment variables and files are those of auditor-gate.sh, which this
// replaces. Paths are from the current folder, as the script's are.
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
	// observer is nil without --session.
	observer Observer
	workflow Stage
}

// Run carries out a command line. Whatever goes wrong, no earlier approval of the same feature
// and stage is left standing.
func Run(ctx context.Context, args []string, getenv func(string) string) (Outcome, error) {
	return RunObserved(ctx, args, getenv, nil, nil)
}

// RunObserved is Run for a command line that may have --session.
func RunObserved(ctx context.Context, args []string, getenv func(string) string, open OpenObserver, openStage OpenStage) (Outcome, error) {
	c, callErr := parseCall(args)
	if c.help {
		return Outcome{Lines: strings.Split(usage, "\n")}, nil
	}
	if c.feature == "" {
		return Outcome{}, callErr
	}
	g := &gate{call: c, getenv: getenv}
	unlock, err := g.revokeApproval(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	if callErr != nil {
		return Outcome{}, callErr
	}
	if err := g.openObserver(ctx, open); err != nil {
		return Outcome{}, err
	}
	if c.diagnostic {
		return g.diagnose(ctx)
	}
	if openStage != nil {
		g.workflow, err = openStage(ctx, c.feature, c.stage)
		if err != nil {
			return Outcome{}, err
		}
	}
	return g.review(ctx)
}

// newRunner sets up the command of the call, or else the model CLI that the environment names.
func (g *gate) newRunner() (*modelcli.Runner, error) {
	reviewer := modelcli.Reviewer{Command: g.command, Model: g.getenv("AUDITOR_MODEL_ID")}
	if g.command == "" {
		reviewer.CLI = cmp.Or(strings.ToLower(strings.TrimSpace(g.getenv("AUDITOR_CLI"))), "codex")
	} else if !strings.Contains(g.command, "{model}") {
		reviewer.Model = "" // the variable may well be set for the usual CLI
	}
	if reviewer.CLI == "none" {
		return nil, errors.New("AUDITOR_CLI is none, and nothing passes unaudited: set it to codex, claude or gemini")
	}
	runner := &modelcli.Runner{Reviewer: reviewer, Timeout: g.timeout, Retries: modelcli.DefaultRetries, Verify: g.verifyTarget}
	runner.Observer = g.observer
	if err := runner.Validate(); err != nil {
		return nil, fmt.Errorf("AUDITOR_CLI or AUDITOR_MODEL_ID: %w", err)
	}
	return runner, nil
}

// ask returns the auditor's valid answer.
func ask[T any](ctx context.Context, g *gate, parse func([]byte) (*T, error)) (*T, error) {
	runner, err := g.newRunner()
	if err != nil {
		return nil, err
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
		Validate: func(data []byte) error {
			_, err := parse(data)
			return err
		},
	}
	if err := os.WriteFile(job.Prompt, []byte(prompt), 0o600); err != nil {
		return nil, err
	}
	results, runErr := runner.Run(ctx, []modelcli.Job{job})
	if err := cmp.Or(runErr, results[0].Err); err != nil {
		return nil, fmt.Errorf("%s gave no valid answer: %w", cmp.Or(runner.Reviewer.CLI, "the command"), err)
	}
	return parse(results[0].Answer)
}

// verifyTarget keeps an approval from standing for a text that the auditor was not shown.
func (g *gate) verifyTarget(context.Context) error {
	if g.target == "" {
		return nil
	}
	// A pipe cannot be read twice, and cannot be edited either.
	info, err := os.Stat(g.target)
	if err == nil && !info.Mode().IsRegular() {
		return nil
	}
	content, err := fence.ReadFile(g.target)
	if err != nil || content != g.content {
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
	lines = append(lines, "  written to "+g.approvalPath())
	return Outcome{Lines: lines}, store.WriteJSON(g.approvalPath(), diagnosis)
}

func (g *gate) review(ctx context.Context) (Outcome, error) {
	report, err := ask(ctx, g, answer.ParseAuditor)
	if err != nil {
		return Outcome{}, err
	}
	correction, err := g.setVerdict(report)
	if err != nil {
		return Outcome{}, err
	}
	// The log comes first, so that no approval stands without its entry there.
	if g.observer != nil {
		if err := g.observer.Judged(ctx, report.Verdict); err != nil {
			return Outcome{}, err
		}
	}
	var notes []string
	if g.workflow.Record != nil {
		notes, err = g.workflow.Record(ctx, g.content, report)
		if err != nil {
			return Outcome{}, err
		}
	}
	files, err := g.record(report)
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Lines: append(g.describe(report, correction, files), notes...), Failed: report.Verdict == verdict.Fail}, nil
}

// setVerdict replaces the model's verdict with the one that its report earns, and applies a
// person's waiver to a FAIL. It returns why the verdict differs from the model's, if it does.
func (g *gate) setVerdict(report *answer.Auditor) (correction string, err error) {
	report.Verdict, correction = report.Judge()
	report.WaiverReason = nil
	if report.Verdict != verdict.Fail || g.waive == nil {
		return correction, nil
	}
	if err := report.Waivable(); err != nil {
		return "", fmt.Errorf("--waive is refused: %w", err)
	}
	report.Verdict = verdict.Waived
	report.WaiverReason = g.waive
	return "waived: " + *g.waive, nil
}

// describe gives the lines to print for a verdict that was written to files.
func (g *gate) describe(report *answer.Auditor, correction string, files []string) []string {
	blocking := text.Count(len(report.BlockingItems), "blocking item")
	lines := []string{fmt.Sprintf("%s: %s (risk score %d, %s)", g.label(), report.Verdict, report.RiskScore, blocking)}
	if correction != "" {
		lines = append(lines, "  "+correction)
	}
	for _, item := range report.BlockingItems {
		lines = append(lines, fmt.Sprintf("  %s: %s [%s]", item.Category, item.Finding, item.RuleSource))
	}
	for _, item := range report.AdvisoryItems {
		lines = append(lines, fmt.Sprintf("  advisory: %s [%s]", item.Finding, item.RuleSource))
	}
	return append(lines, "  written to "+strings.Join(files, " and "))
}
