package review

import (
	"context"
	"errors"

	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/pkg/check"
)

// Once runs a round for a caller that keeps the ledger itself, as a pull request's comments do.
// The folder then serves only to resume a run that was stopped.
func (r *Request) Once(ctx context.Context, runner modelcli.Runner) (check.Outcome, error) {
	last := lastReport(r.Ledger)
	alreadyReviewed := last.Finished == r.Change.Head.Commit && last.Base == r.Change.Base.Commit
	if alreadyReviewed {
		return check.Outcome{}, nil
	}
	unlock, err := r.Folder.Lock(ctx)
	if err != nil {
		return check.Outcome{}, err
	}
	defer unlock()
	p, err := r.Plan(ctx)
	if err != nil {
		return check.Outcome{}, err
	}
	if err := p.Run(ctx, runner); err != nil {
		return check.Outcome{}, err
	}
	if err := p.Verify(ctx); err != nil {
		return check.Outcome{}, err
	}
	report, pendingErr := combine(p.answers())
	outcome, err := p.outcome(report)
	return outcome, errors.Join(pendingErr, err)
}
