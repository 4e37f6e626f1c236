// Package interrupt lets a signal end work that takes no context, such as matching or writing a
// report. The work is not stopped but left behind, for a process that is about to exit.
package interrupt

import "context"

// Run returns what work returns, or the context's cause as soon as it ends. The work must hold
// nothing that needs cleaning up, and write to nothing that the caller goes on to use. Its panic
// is the caller's.
func Run[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value, none T
	var err error
	if ctx.Err() != nil {
		return none, context.Cause(ctx)
	}
	done := make(chan any, 1)
	go func() {
		defer func() { done <- recover() }()
		value, err = work()
	}()
	select {
	case <-ctx.Done():
		return none, context.Cause(ctx)
	case cause := <-done:
		if cause != nil {
			panic(cause)
		}
		return value, err
	}
}

// Do is Run for work that has no value.
func Do(ctx context.Context, work func() error) error {
	_, err := Run(ctx, func() (struct{}, error) { return struct{}{}, work() })
	return err
}
