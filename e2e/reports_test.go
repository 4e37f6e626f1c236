package e2e

import (
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
)

func TestReports(t *testing.T) { runScripts(t, "reports", nil) }

func TestNoHookLinksTheHTMLWriter(t *testing.T) {
	linked, err := testenv.Go("list", "-deps", "./hooks/...")
	if err != nil || !strings.Contains(linked, "pkg/report") || strings.Contains(linked, "html/template") {
		t.Errorf("%v; the hooks link:\n%s", err, linked)
	}
}
