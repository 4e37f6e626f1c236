package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// A command such as `uv lock --check` only says yes or no. Its no is one finding without a place, which is new
// if the base says yes. If the base says no too, nothing tells whether the change has made things worse.

// noRule is the rule of that finding.
const noRule = "failed"

// saysNo reports whether a command's ending is a no. hasFindings is whether any could be read.
func (e *entry) saysNo(checkout *toolrun.Checkout, out toolrun.Output, hasFindings bool) bool {
	if !checkout.IsHead() && e.headSaidNo {
		return out.Code != 0
	}
	isTool := slices.ContainsFunc(checkout.Config.Tools, func(tool config.Tool) bool { return tool.Name == e.Name && tool.Run == e.Run })
	return isTool && e.format() == "" && out.Code == 1 && !hasFindings
}

func (e *entry) noteAnswer(report toolrun.Report) {
	e.headSaidNo = slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return f.Rule == noRule && f.File == "" })
}

// no is the report of a command that says no.
func no(out toolrun.Output) toolrun.Report {
	ended := fmt.Sprintf("exited with code %d", out.Code)
	_, printed, _ := strings.Cut(out.Failure(ended).Error(), "\n")
	first, rest, _ := strings.Cut(printed, "\n")
	f := finding.Finding{Rule: noRule, Subject: noRule, Title: cmp.Or(text.Clip(strings.TrimSpace(first), 300), ended), Body: rest}
	reason := strings.TrimSpace(ended + " and no findings that can be read, and fails at the base too\n" + printed)
	return toolrun.Report{Findings: []finding.Finding{f}, Gaps: toolrun.GapOf(reason, []finding.Finding{f})}
}
