package check_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestABrokenCheckCostsNoFinding(t *testing.T) {
	c, err := change.Open(t.Context(), change.Spec{Dir: testenv.NewRepo(t).Dir})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	result := check.Run(t.Context(), check.Pass{Change: c, Config: config.Default()}, []check.Check{
		{Name: "panics", Run: func(context.Context, *check.Pass) (check.Outcome, error) { panic("boom") }},
		{Name: "half", Run: func(context.Context, *check.Pass) (check.Outcome, error) {
			return check.Outcome{Head: []finding.Finding{{Title: "no place", Severity: finding.Minor}}}, errors.New("cut off")
		}},
	})
	if result.Verdict != verdict.Incomplete || len(result.Findings) != 1 || result.Findings[0].Source != "half" ||
		result.Checks[0].Reason != "cut off" || !strings.Contains(result.Checks[1].Reason, "boom") {
		t.Errorf("result = %+v", result)
	}
}
