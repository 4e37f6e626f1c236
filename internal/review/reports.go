package review

import (
	"bytes"
	"context"

	"github.com/gatepost/gatepost/internal/answer"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/pkg/report"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// writeReports puts the result and its reports into the round's folder.
func (m *merge) writeReports(_ context.Context, result *verdict.Result, _ *answer.Review) error {
	if m.plan.Tree == nil {
		return nil // the round's folder is gone
	}
	var b bytes.Buffer
	if err := report.JSON(&b, result); err != nil {
		return err
	}
	return store.WriteScratch(m.plan.Path("result.json"), b.Bytes())
}
