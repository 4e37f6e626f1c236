package check

import (
	"errors"
	"fmt"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

// validate refuses what only a program can get wrong: config.Parse lets none of it through.
func (p *Pass) validate() error {
	if p.Change == nil {
		return errors.New("the pass has no change: give it one from change.Open")
	}
	for _, threshold := range []finding.Severity{p.Config.FailOn, p.Config.CommentOn} {
		known := threshold == "" || threshold == finding.None || threshold.Rank() > 0
		if !known {
			return fmt.Errorf("the config's FailOn or CommentOn is %q: want critical, major, minor, trivial or none", threshold)
		}
	}
	return nil
}

// rejectInvalid returns an error if the outcome holds a value that cannot be judged. It drops such
// a floor and sets such findings aside, so that the rest of the result can be saved and published.
func (r *run) rejectInvalid() error {
	var errs []error
	if err := r.Floor.Validate(); err != nil {
		errs = append(errs, fmt.Errorf("its floor: %w", err))
		r.Floor = ""
	}
	var invalid []finding.Finding
	r.Head, invalid = partition(r.Head, func(f finding.Finding) bool { return f.Validate() != nil })
	for i, f := range invalid {
		err := f.Validate()
		if i == 0 {
			errs = append(errs, fmt.Errorf("cannot judge %s, such as %q: %w", text.Count(len(invalid), "finding"), text.Clip(f.Title, 80), err))
		}
		// The defaults take the place of the values at fault.
		f.Kind = ""
		f.Severity = ""
		f.Line = max(f.Line, 0)
		f.EndLine = max(f.EndLine, 0)
		r.suppress(f, finding.Suppressed, err.Error())
	}
	return errors.Join(errs...)
}
