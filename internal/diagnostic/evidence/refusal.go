package evidence

import "fmt"

// Code names a refusal for scripts. A code never changes.
type Code string

// The refusals of a report.
const (
	NotAList             Code = "audit.evidence-not-a-list"
	Incomplete           Code = "audit.evidence-incomplete"
	UnknownSeverity      Code = "audit.unknown-severity"
	ConfidenceOutOfRange Code = "audit.confidence-out-of-range"
	UnknownAxis          Code = "audit.unknown-axis"
	CarriesIdentity      Code = "audit.evidence-carries-identity"
)

// Refusal is a request that was understood and turned down, with nothing written.
type Refusal struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return string(r.Code) + ": " + r.Message }

// Refuse returns a *Refusal with this code.
func (c Code) Refuse(format string, args ...any) error {
	return &Refusal{c, fmt.Sprintf(format, args...)}
}
