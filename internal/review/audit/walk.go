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
	answers, number := readLines(ctx, streams.In), 0
	for _, cluster := range c.Clusters {
		for _, f := range cluster.Findings {
			number++
			streams.Printf("%s", cluster.present(f, number, c.Counts[Raised]))
			if quit, err := p.ask(ctx, streams, answers, f); quit || err != nil {
				return err
			}
		}
	}
	if c, err = p.Consolidate(ctx); err == nil {
		streams.Printf("\n%s\n", c.tally())
	}
	return err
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
	var p screen
	p.linef("")
	p.linef("[%d/%d] %s %s", number, total, f.Fingerprint, f.File)
	p.linef("%s", f.Summary)
	p.linef("  %s, %s, confidence %g", f.Severity, f.Axis, f.Confidence)
	p.linef("  inputs:   %s", f.Scenario.Inputs)
	p.linef("  expected: %s", f.Scenario.Expected)
	p.linef("  actual:   %s", f.Scenario.Actual)
	for _, m := range c.Merges {
		if m.Fingerprint == f.Fingerprint {
			p.linef("  may be the same fault as %s", m.SameAs)
		}
	}
	return p.String()
}

// ask repeats the question until it has an answer that stands.
func (p *Project) ask(ctx context.Context, streams terminal.Streams, answers <-chan string, f *Finding) (quit bool, err error) {
	for {
		streams.Printf("%s", question)
		var answer string
		select {
		case <-ctx.Done():
			return true, context.Cause(ctx)
		case line, open := <-answers:
			if answer = line; !open {
				answer = "quit"
			}
		}
		d := parseAnswer(f, answer)
		switch d.Verb {
		case "":
			continue
		case "skip", "quit":
			return d.Verb == "quit", nil
		}
		decided, err := p.Decide(ctx, d)
		var refusal *evidence.Refusal
		if errors.As(err, &refusal) {
			streams.Printf("%s\n", text.Printable(refusal.Message))
			continue
		} else if err == nil {
			streams.Printf("%s", decided)
		}
		return false, err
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
