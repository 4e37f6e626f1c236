package review

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/review/fence"
	"github.com/gatepost/gatepost/internal/review/learnings"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

//go:embed rubric.md
var rubric string

const (
	// sweepLines is the most diff that a sweep is shown. It reads the other files itself.
	sweepLines = 5 * jobLines
	// excerptContext is how many lines are quoted on each side of an open finding.
	excerptContext = 15
)

// promptBuilder holds what the prompts of a round share.
type promptBuilder struct {
	schema []byte
	// narrowing is as in Lane.
	narrowing string
	// since is the head of the last round, if the diff starts there.
	since string
	// code holds the head's lines of the files that have open findings.
	code map[string][]string
}

// appendPrompt adds a job's prompt. What all jobs share comes first, so that providers can cache it.
func (b *promptBuilder) appendPrompt(out []byte, job *Job, instructions []instruction, rules []learnings.Learning) []byte {
	out = fmt.Appendf(out, "%s\n%s\n\n%s\n", rubric, b.schema, fence.Notice)
	for _, i := range instructions {
		out = fmt.Appendf(out, "\n# The repository's instructions: %s\n\n%s\n", text.Printable(i.path), i.text)
	}
	out = appendRules(out, rules)
	if b.narrowing != "" {
		out = fmt.Appendf(out, "\n# The lane\n\n%s\n", b.narrowing)
	}
	out = fmt.Appendf(out, "\n# Your assignment\n\n%s\n\n%s\n", task(job.Kind), job.assignment())
	if len(job.open) > 0 {
		out = fmt.Appendf(out, "\n# Open findings\n\n%s", fence.Wrap(fence.Log, "earlier rounds", describeAll(job.open)))
		for _, f := range job.open {
			out = append(out, b.excerpt(f)...)
		}
	}
	if len(job.files) > 0 {
		source := "the change"
		if b.since != "" {
			source = fmt.Sprintf("the commits since %.12s, which was reviewed", b.since)
		}
		out = append(out, "\n# Diff\n\n"...)
		out = append(out, fence.Wrap(fence.Diff, source, job.diff())...)
	}
	return out
}

func appendRules(out []byte, rules []learnings.Learning) []byte {
	if len(rules) == 0 {
		return out
	}
	out = append(out, "\n# Rules\n\nThe team learned these in earlier reviews. The repository's instructions outrank them.\n\n"...)
	for _, l := range rules {
		out = fmt.Appendf(out, "- `%s` (for %s): %s", l.ID, l.Scope, l.Rule)
		if l.Why != "" {
			out = fmt.Appendf(out, " Why: %s", l.Why)
		}
		out = append(out, '\n')
	}
	return out
}

// task tells a reviewer what a job of this kind is for.
func task(kind Kind) string {
	switch kind {
	case Recheck:
		return "Say whether each open finding still holds. There is no diff to review."
	case Sweep:
		return "Other reviewers each have a part of this change. You look across it, and report only what spans files: " +
			"a caller left behind, two halves that disagree, logic written twice. Each of your results names a second " +
			"file in `also_applies`. Leave `coverage.hunks` empty."
	}
	return "Review these hunks, and say whether each open finding still holds."
}

// assignment is what the answer must account for, as one line of JSON.
func (j *Job) assignment() []byte {
	type place struct {
		File string `json:"file"`
		Hunk string `json:"hunk"`
	}
	places := make([]place, len(j.Hunks))
	for i, h := range j.Hunks {
		places[i] = place{h.File, h.Name}
	}
	// Strings alone always marshal.
	line, _ := json.Marshal(struct {
		Job   string   `json:"job"`
		Hunks []place  `json:"hunks"`
		Rules []string `json:"rules"`
		Prior []string `json:"prior_findings"`
	}{j.ID, places, j.Rules, j.priorFingerprints()})
	return line
}

// diff prints the job's hunks under their files' names. A sweep gets all hunks, as far as they fit.
func (j *Job) diff() string {
	own := make(map[*Hunk]bool, len(j.Hunks))
	size := 0
	for _, h := range j.Hunks {
		own[h] = true
		size += len(h.text)
	}
	var b strings.Builder
	b.Grow(size + len(j.files)*lineWidth/2)
	room := sweepLines
	for _, f := range j.files {
		fmt.Fprintf(&b, "=== %s (%s)\n", text.Printable(f.Path), f.Reason)
		if f.isRenamed() {
			fmt.Fprintf(&b, "was %s\n", text.Printable(f.delta.Old.Path))
		}
		for _, h := range f.hunks {
			switch {
			case own[h], j.Kind == Sweep && h.weight <= room:
				b.WriteString(h.text)
				room -= h.weight
			case j.Kind == Sweep:
				b.WriteString("@@ " + h.Name + " @@ not shown\n")
			}
		}
	}
	return b.String()
}

// excerpt is the head's code around an open finding.
func (b *promptBuilder) excerpt(f finding.Finding) string {
	lines := b.code[f.File]
	if f.Line < 1 || len(lines) == 0 {
		return ""
	}
	var code strings.Builder
	at := min(f.Line, len(lines))
	first := max(1, at-excerptContext)
	last := min(len(lines), at+excerptContext)
	for n := first; n <= last; n++ {
		fmt.Fprintf(&code, "%5d  %s\n", n, text.Clip(lines[n-1], 2*lineWidth))
	}
	return fmt.Sprintf("\nThe code at %s now:\n\n%s", f.Fingerprint, fence.Wrap(fence.FileExcerpt, f.File, code.String()))
}

// Headline is a finding on one printable line, starting with its fingerprint.
func Headline(f *finding.Finding) string {
	place := f.File
	if f.Line > 0 {
		place += fmt.Sprintf(":%d", f.Line)
	}
	return text.Printable(fmt.Sprintf("%s %s %s %s: %s", f.Fingerprint, f.Severity, f.Kind, place, f.Title))
}

// Summary is a finding's Headline and its status, with the reason if there is one.
func Summary(f *finding.Finding) string {
	status := strings.TrimSuffix(string(f.Status)+": "+f.Reason, ": ")
	return text.LogLine(Headline(f) + " [" + status + "]")
}

// describeAll lists findings with their bodies and evidence, for a prompt.
func describeAll(findings []finding.Finding) string {
	var b strings.Builder
	for _, f := range findings {
		b.WriteString("- " + Headline(&f) + "\n")
		for _, detail := range append([]string{f.Body}, f.Evidence...) {
			detail = strings.Join(strings.Fields(detail), " ")
			if detail != "" {
				b.WriteString("  " + text.Printable(text.Clip(detail, 1000)) + "\n")
			}
		}
		if len(f.AlsoApplies) > 0 {
			b.WriteString("  Also at " + text.Printable(text.List(f.AlsoApplies, 20)) + "\n")
		}
	}
	return b.String()
}

// Block is the open findings of an area, for the prompt of whoever works there next.
func Block(area string, findings []finding.Finding) string {
	area = text.Printable(area)
	if len(findings) == 0 {
		return "No open findings in " + area + ".\n"
	}
	return fmt.Sprintf("# Open findings in %s\n\nA review raised these, and they are not yet resolved. %s\n\n%s",
		area, fence.Notice, fence.Wrap(fence.Log, "gatepost findings", describeAll(findings)))
}
