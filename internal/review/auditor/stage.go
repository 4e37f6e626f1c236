package auditor

import (
	"context"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
)

// Stage is a workflow's part in a review. The zero Stage has none.
type Stage struct {
	// Brief goes into the prompt, after the target.
	Brief string
	// Record, if not nil, is given the verdict and the text of the target. It returns notes to print.
	Record func(ctx context.Context, target string, report *answer.Auditor) ([]string, error)
}

// OpenStage returns the Stage for a call's FEATURE and STAGE.
type OpenStage func(ctx context.Context, feature, stage string) (Stage, error)
