package text

import "testing"

func TestIsReason(t *testing.T) {
	for want, samples := range map[bool][]string{
		true:  {"test fixture", "the reason is in the ticket", "TODO remove after the migration", "#123", "誤検知", "OK"},
		false: {"", " ... ", "REASON", "`REASON`.", "<reason>", "$REASON", "your reason here", "<why>", "WHY", "TODO: add reason", "no reason"},
	} {
		for _, s := range samples {
			if IsReason(s) != want {
				t.Errorf("IsReason(%q) = %t", s, !want)
			}
		}
	}
}
