package check_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/bans"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Run a built-in check and one of your own on the files of a repository.
func Example() {
	dir := exampleRepository(map[string]string{"app.js": "debugger\n", "My Notes.txt": "hello\n"})
	defer os.RemoveAll(dir)

	ctx := context.Background()
	c, err := change.Open(ctx, change.Spec{Dir: dir, Comparison: change.Worktree})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	cfg, err := config.Load(ctx, c)
	if err != nil {
		log.Fatal(err)
	}

	names := check.Check{Name: "names", Run: func(_ context.Context, pass *check.Pass) (check.Outcome, error) {
		var out check.Outcome
		for _, file := range pass.Change.Files {
			if file.Old.Path != file.New.Path && strings.Contains(file.New.Path, " ") {
				out.Head = append(out.Head, finding.Finding{Rule: "space", File: file.New.Path, Title: "Space in a name"})
			}
		}
		return out, nil
	}}

	result := check.Run(ctx, check.Pass{Change: c, Config: cfg}, []check.Check{bans.Check, names})
	for _, f := range result.Findings {
		fmt.Printf("%s: %s [%s/%s]\n", f.File, f.Title, f.Source, f.Rule)
	}
	fmt.Println(result.Verdict, result.Verdict.ExitCode())
	// Output:
	// My Notes.txt: Space in a name [names/space]
	// app.js: Debugger left in the code [bans/debuggers]
	// FAIL 1
}

func exampleRepository(files map[string]string) string {
	dir, err := os.MkdirTemp("", "example")
	if err == nil {
		err = exec.Command("git", "init", dir).Run()
	}
	for name, content := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666)
		}
	}
	if err != nil {
		log.Fatal(err)
	}
	return dir
}
