package learnings

import (
	"strings"
	"testing"
)

func TestExtendKeepsTheFileAsItWasSaved(t *testing.T) {
	added := Learning{ID: "new", Scope: "**", Rule: "Be  brief", Why: "w", Origin: "o"}
	before := "\ufeff" + strings.TrimSpace(strings.ReplaceAll(sample, "\n", "\r\n"))
	after, err := extend([]byte(before), added)
	if want := before + strings.ReplaceAll("\n\n"+added.String(), "\n", "\r\n"); string(after) != want || err != nil {
		t.Errorf("got %q, %v; want %q", after, err, want)
	}
	if again, err := extend(after, added); string(again) != string(after) || err != nil {
		t.Errorf("a repeat gave %q, %v", again, err)
	}
	if _, err := extend([]byte(sample+"```\n"), added); err == nil {
		t.Error("a learning was added inside a code block, where nothing reads it")
	}
}
