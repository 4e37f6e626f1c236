package review

import "github.com/gatepost/gatepost/pkg/finding"

// Lane is what a workflow's lane means for a review. The zero Lane changes nothing.
type Lane struct {
	// Narrowing, if not empty, tells reviewers what to leave out.
	Narrowing string
	// Doubts, if not nil, returns notes for a result whose findings show the lane to be wrong.
	Doubts func([]finding.Finding) []string
}
