package audit

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

const question = "a)ccept [NOTE], d)ecline [NOTE], m)erge FINGERPRINT [NOTE], s)kip, q)uit? "

// Walk asks about each undecided finding, in the order of Consolidate. It stores each answer at
// once, so that stopping loses none.
func (p *Project) Walk(ctx context.Context, streams terminal.Streams) error {
	c, err := p.Consolidate(ctx)
	if err != nil {
		return err
	}
	answers := readLines(ctx, streams.In)
	number := 0
	for _, cluster := range c.Clusters {
		for _, f := range cluster.Findings {
			number++
			streams.Printf("%s", cluster.present(f, number, c.Counts[Raised]))
			quit, err := p.ask(ctx, streams, answers, f)
			if quit || err != nil {
				return err
			}
		}
	}
	after, err := p.Consolidate(ctx)
	if err != nil {
		return err
	}
	streams.Printf("\n%s\n", tally(after.Counts))
	return nil
}

// readLines reads in the background, since a read from a terminal does not end on a signal.
func readLines(ctx context.Context, in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(in); scanner.Scan(); {
			select {
			case lines <- scanner.Text():
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}

func (c *Cluster) present(f *Finding, number, total int) string {
	var s screen
	s.linef("")
	s.linef("[%d/%d] %s %s", number, total, f.Fingerprint, f.File)
	s.linef("%s", f.Summary)
	s.linef("  %s, %s, confidence %g", f.Severity, f.Axis, f.Confidence)
	s.linef("  inputs:   %s", f.Scenario.Inputs)
	s.linef("  expected: %s", f.Scenario.Expected)
	s.linef("  actual:   %s", f.Scenario.Actual)
	for _, m := range c.Merges {
		if m.Fingerprint == f.Fingerprint {
			s.linef("  may be the same fault as %s", m.SameAs)
		}
	}
	return s.String()
}

// ask repeats the question about a finding until the answer is one that can be carried out.
func (p *Project) ask(ctx context.Context, streams terminal.Streams, answers <-chan string, f *Finding) (quit bool, err error) {
	for {
		streams.Printf("%s", question)
		answer, err := nextAnswer(ctx, answers)
		if err != nil {
			return true, err
		}
		d := parseAnswer(f, answer)
		switch d.Verb {
		case "":
			continue
		case "skip":
			return false, nil
		case "quit":
			return true, nil
		}
		decided, err := p.Decide(ctx, d)
		if refusal, ok := errors.AsType[*evidence.Refusal](err); ok {
			streams.Printf("%s\n", text.Printable(refusal.Message))
			continue
		}
		if err != nil {
			return false, err
		}
		streams.Printf("%s", decided)
		return false, nil
	}
}

// nextAnswer waits for a line. The end of the input means quit.
func nextAnswer(ctx context.Context, answers <-chan string) (string, error) {
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case line, open := <-answers:
		if !open {
			return "quit", nil
		}
		return line, nil
	}
}

// parseAnswer leaves Verb empty if the answer starts with no word of the question.
func parseAnswer(f *Finding, answer string) Decision {
	word, rest, _ := strings.Cut(strings.TrimSpace(answer), " ")
	d := Decision{Fingerprint: f.Fingerprint}
	for _, verb := range []string{"accept", "decline", "merge", "skip", "quit"} {
		if word != "" && strings.HasPrefix(verb, strings.ToLower(word)) {
			d.Verb = verb
		}
	}
	if d.Verb == "merge" {
		d.SameAs, rest, _ = strings.Cut(strings.TrimSpace(rest), " ")
	}
	d.Note = strings.TrimSpace(rest)
	return d
}
