package command

import (
	"strings"
	"testing"
)

func TestUncapped(t *testing.T) {
	const flags = " --max-same-issues=0 --max-issues-per-linter=0 --uniq-by-line=false"
	for _, marked := range []string{
		"golangci-lint run --max-same-issues 3 ./...%",
		`cd a && "$BIN/golangci-lint" run% 2>/dev/null | cat; golangci-lint -v run% -- ./b`,
		"go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.1.0 run%",
		"golangci-lint version # golangci-lint run",
		"echo 'golangci-lint run",
		"ruff check .",
		"golangci-lint run $(go list ./... | grep -v 'a b')% >out 2>&1",
		"out=$(golangci-lint run%) || (golangci-lint run \\\n  ./a%)\necho done",
		"golangci-lint run `cat dirs | sort`% &>out # all of them",
		`echo "golangci-lint run; ok"`,
	} {
		line := strings.ReplaceAll(marked, "%", "")
		if got, want := uncapped(line), strings.ReplaceAll(marked, "%", flags); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
