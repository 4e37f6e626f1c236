package auditor

import (
	"cmp"
	"context"

	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Observer is told of the auditor's run, and then of its verdict.
type Observer interface {
	modelcli.Observer
	Judged(context.Context, verdict.Verdict) error
}

// OpenObserver returns the Observer for a call that has --session.
type OpenObserver func(context.Context, modelcli.SessionFlags) (Observer, error)

func (g *gate) openObserver(ctx context.Context, open OpenObserver) (err error) {
	if err := g.logging.Check(); err != nil || g.logging.Session == nil || open == nil {
		return err
	}
	g.logging.Task = cmp.Or(g.logging.Task, g.feature+"/stage"+g.stage)
	g.observer, err = open(ctx, g.logging)
	return err
}
