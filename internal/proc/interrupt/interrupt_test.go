package interrupt

import (
	"context"
	"errors"
	"testing"
)

func TestRunLeavesWorkThatWillNotEnd(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	err := Do(ctx, func() error {
		cancel()
		<-release
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
}

func TestAPanicIsTheCallers(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "boom" {
			t.Errorf("recovered %v", cause)
		}
	}()
	_ = Do(t.Context(), func() error { panic("boom") })
}
