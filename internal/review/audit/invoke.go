package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

// Invocation is what every audit command is given, whatever its verb.
type Invocation struct {
	// Dir is a folder of the project.
	Dir string
	// JSON asks for output that a script can read.
	JSON bool
	// Now, unless it is zero, replaces the clock.
	Now     time.Time
	Streams terminal.Streams
}

// Outcome is what a verb returns: JSON for scripts, and a String for people.
type Outcome[T any] interface {
	*T
	fmt.Stringer
}

// Invoke calls a verb on the project and prints its outcome, if that is not nil. A refusal is
// printed too, and becomes exit code 1.
func Invoke[T any, O Outcome[T]](ctx context.Context, in Invocation, verb func(*Project) (O, error)) error {
	outcome, err := call(ctx, in, verb)
	refusal, refused := errors.AsType[*evidence.Refusal](err)
	if refused {
		in.Streams.Warnf("gatepost: %s\n", text.Printable(refusal.Error()))
		err = terminal.Exit(1)
	}
	var writeErr error
	switch {
	case in.JSON && refused:
		writeErr = terminal.WriteJSON(in.Streams.Out, struct {
			Error *evidence.Refusal `json:"error"`
			Done  O                 `json:"done,omitempty"`
		}{refusal, outcome})
	case outcome == nil:
	case in.JSON:
		writeErr = terminal.WriteJSON(in.Streams.Out, outcome)
	default:
		_, writeErr = io.WriteString(in.Streams.Out, outcome.String())
	}
	return cmp.Or(err, writeErr)
}

// call opens the project for one verb, and warns of any torn lines in its store.
func call[T any, O Outcome[T]](ctx context.Context, in Invocation, verb func(*Project) (O, error)) (O, error) {
	p, err := Find(ctx, in.Dir)
	if err != nil {
		return nil, err
	}
	defer p.Release()
	if !in.Now.IsZero() {
		p.Now = func() time.Time { return in.Now }
	}
	outcome, err := verb(p)
	for _, place := range p.Torn {
		in.Streams.Warnf("gatepost: %s: a crash tore this line, so it does not count; all others do\n", place)
	}
	return outcome, err
}
