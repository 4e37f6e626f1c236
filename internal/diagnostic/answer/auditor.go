package answer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/diagnostic/strictjson"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Auditor is a report in the auditor format.
type Auditor struct {
	Verdict       verdict.Verdict `json:"verdict" shape:"enum=PASS|CONCERNS|FAIL|WAIVED"`
	RiskScore     int             `json:"risk_score" shape:"min=0,max=10"`
	WaiverReason  *string         `json:"waiver_reason" shape:"optional"`
	BlockingItems []BlockingItem  `json:"blocking_items" shape:"optional"`
	AdvisoryItems []AdvisoryItem  `json:"advisory_items" shape:"optional"`
}

// BlockingItem is an objection. Its category says how much it weighs.
type BlockingItem struct {
	Category   string `json:"category" shape:"enum=universal-core|strong|advisory"`
	RuleSource string `json:"rule_source"`
	Finding    string `json:"finding" shape:"nonblank"`
}

// AdvisoryItem is a piece of advice.
type AdvisoryItem struct {
	RuleSource string `json:"rule_source"`
	Finding    string `json:"finding" shape:"nonblank"`
}

const (
	universalCore = "universal-core"
	strong        = "strong"
	advisory      = "advisory"

	concerningRisk = 6
	failingRisk    = 9
)

// ParseAuditor reads and validates an auditor's verdict.
func ParseAuditor(data []byte) (*Auditor, error) {
	a, err := strictjson.Decode[Auditor](data, strictjson.NoOtherKeys)
	if err != nil {
		return nil, err
	}
	if a.Verdict == verdict.Waived {
		if a.WaiverReason == nil || strings.TrimSpace(*a.WaiverReason) == "" {
			return nil, errors.New("waiver_reason is blank: WAIVED needs a reason")
		}
		if err := a.Waivable(); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// Waivable returns an error if the report has an item that nobody may waive.
func (a *Auditor) Waivable() error {
	i := a.firstOf(universalCore)
	if i >= 0 {
		return fmt.Errorf("blocking_items[%d].category is %s, which cannot be waived", i, universalCore)
	}
	return nil
}

func (a *Auditor) firstOf(category string) int {
	return slices.IndexFunc(a.BlockingItems, func(item BlockingItem) bool { return item.Category == category })
}

// floor is the worse of the auditor's stated verdict and the one that its risk score implies. A
// model cannot waive, so its WAIVED counts as the FAIL that it wanted to excuse.
func (a *Auditor) floor() verdict.Verdict {
	switch {
	case a.Verdict == verdict.Fail || a.Verdict == verdict.Waived || a.RiskScore >= failingRisk:
		return verdict.Fail
	case a.Verdict == verdict.Concerns || a.RiskScore >= concerningRisk || a.firstOf(advisory) >= 0:
		return verdict.Concerns
	}
	return verdict.Pass
}

// Judge returns the verdict that the report earns and, if that is not the one it states, why.
func (a *Auditor) Judge() (earned verdict.Verdict, correction string) {
	earned = a.floor()
	blocked := a.firstOf(universalCore) >= 0 || a.firstOf(strong) >= 0
	if blocked {
		earned = verdict.Fail
	}
	cause := fmt.Sprintf("its risk score is %d", a.RiskScore)
	switch {
	case earned == a.Verdict:
		return earned, ""
	case a.Verdict == verdict.Waived:
		cause = "only a person can waive"
	case blocked || a.RiskScore < concerningRisk:
		cause = "it lists blocking items"
	}
	return earned, fmt.Sprintf("the auditor said %s, but %s: corrected to %s", a.Verdict, cause, earned)
}

// Outcome is the report as a check's outcome. source is that check's name.
func (a *Auditor) Outcome(source string) check.Outcome {
	var outcome check.Outcome
	for _, item := range a.BlockingItems {
		outcome.Head = append(outcome.Head, item.finding())
	}
	for _, item := range a.AdvisoryItems {
		outcome.Head = append(outcome.Head, BlockingItem{advisory, item.RuleSource, item.Finding}.finding())
	}
	outcome.Head = MergeEqual(outcome.Head)
	floor := a.floor()
	if floor != verdict.Pass {
		outcome.Floor = floor
	}
	_, correction := a.Judge()
	if correction != "" {
		outcome.Notes = []string{source + ": " + correction}
	} else if outcome.Floor != "" {
		outcome.Notes = []string{fmt.Sprintf("%s: the auditor said %s, with a risk score of %d", source, a.Verdict, a.RiskScore)}
	}
	return outcome
}

func (item BlockingItem) finding() finding.Finding {
	f := finding.Finding{
		Format: finding.FormatAuditor, Kind: finding.Defect,
		Rule: cmp.Or(strings.TrimSpace(item.RuleSource), item.Category), Title: item.Finding,
	}
	switch item.Category {
	case universalCore:
		f.Severity = finding.Critical
		f.Unwaivable = true
	case strong:
		f.Severity = finding.Major
	default:
		f.Kind = finding.Advisory
		f.Severity = finding.Minor
	}
	return Identify(f, item.Category)
}

// Diagnosis is an auditor's answer about a fault that resists fixing.
type Diagnosis struct {
	Hypotheses []Hypothesis `json:"hypotheses" shape:"min=1"`
}

// Hypothesis is one possible cause.
type Hypothesis struct {
	Summary  string `json:"summary" shape:"nonblank"`
	Evidence string `json:"evidence" shape:"nonblank"`
	NextStep string `json:"next_step" shape:"nonblank"`
}

// ParseDiagnosis reads and validates a diagnosis.
func ParseDiagnosis(data []byte) (*Diagnosis, error) {
	return strictjson.Decode[Diagnosis](data, strictjson.AnyKeys)
}
