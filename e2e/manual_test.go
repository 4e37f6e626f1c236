package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/config"
)

// holdPage compares a page with what the program says it should be, or rewrites it with -update.
func holdPage(t *testing.T, page, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(filepath.Join(testenv.Root(), page), []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(testenv.Page(t, page), want); diff != "" {
		t.Errorf("%s is out of date; `go test ./e2e -update` rewrites it:\n%s", page, diff)
	}
}

// TestTranscripts types a page's `$ ` lines into one shell and holds the page to what comes back.
func TestTranscripts(t *testing.T) {
	t.Parallel()
	const separator = "--- next command\n"
	for page, setup := range map[string]string{
		"README.md":               "git init --quiet && gatepost install",
		"docs/getting-started.md": ":",
	} {
		content, script := testenv.Page(t, page), "exec 2>&1; { "+setup+"; } >/dev/null\n"
		blocks := testenv.CodeBlocks(content, "console")
		commands := regexp.MustCompile(`(?m)^\$ (.*)$`)
		for _, command := range commands.FindAllStringSubmatch(strings.Join(blocks, ""), -1) {
			script += "printf %s " + proc.Quote(separator) + "\n" + command[1] + "\n"
		}
		path := "PATH=" + filepath.Dir(testenv.Binary(t, "gatepost")) + ":" + os.Getenv("PATH")
		result, err := proc.Run(t.Context(), proc.Command{Args: proc.Shell(script), Dir: t.TempDir(), Env: append(os.Environ(), path)})
		outputs := strings.Split(string(result.Stdout), separator)[1:]
		if err != nil || len(outputs) == 0 {
			t.Fatalf("%s: %v\n%s", page, err, result.Stdout)
		}
		for _, block := range blocks {
			var transcript string
			for _, command := range commands.FindAllString(block, -1) {
				transcript, outputs = transcript+command+"\n"+outputs[0], outputs[1:]
			}
			content = strings.Replace(content, block, transcript, 1)
		}
		holdPage(t, page, content)
	}
}

func TestCommandReference(t *testing.T) {
	t.Parallel()
	r := testenv.NewRepo(t)
	page := "# Commands\n\nThis page is each command's `--help`.\n"
	var describe func(command ...string)
	describe = func(command ...string) {
		help := string(r.Run(append(slices.Clone(command), "--help")...).Stdout)
		page += "\n## " + strings.Join(command, " ") + "\n\n```text\n" + strings.TrimSpace(help) + "\n```\n"
		// Commands come after the flags, in one group or several.
		_, list, _ := strings.Cut(help, "\nFlags:\n")
		prefix := strings.Join(append(slices.Clone(command[1:]), ""), " ")
		for _, sub := range regexp.MustCompile(`(?m)^  (?:`+prefix+`)?([a-z][\w-]*)`).FindAllStringSubmatch(list, -1) {
			describe(append(slices.Clone(command), sub[1])...)
		}
	}
	describe("gatepost")
	holdPage(t, "docs/cli.md", page)
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	dropped := regexp.MustCompile(`[^\w -]`)
	for _, page := range testenv.Pages(t) {
		for _, match := range link.FindAllStringSubmatch(testenv.Page(t, page), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(filepath.Join(testenv.Root(), target)); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(testenv.Page(t, target), -1), func(h []string) bool {
				return strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == match[2]
			}) {
				t.Errorf("%s: %s has no heading #%s", page, target, match[2])
			}
		}
	}
}

func TestManualConfigsParse(t *testing.T) {
	t.Parallel()
	configKey := regexp.MustCompile(`^(# \.gatepost\.yml|(bans|typecheck|tools|cycles|moves|format|sensitive|approvals|exclude):)`)
	parsed := 0
	for _, page := range testenv.Pages(t) {
		for _, block := range testenv.CodeBlocks(testenv.Page(t, page), "yaml") {
			if !configKey.MatchString(block) {
				continue
			}
			parsed++
			if _, err := config.Parse(page, []byte(block)); err != nil {
				t.Error(err)
			}
		}
	}
	if parsed == 0 {
		t.Error("the manual shows no config")
	}
}

func TestLibraryPageQuotesTheExample(t *testing.T) {
	t.Parallel()
	example := strings.ReplaceAll(testenv.Page(t, "pkg/check/example_test.go"), "\n\t", "\n")
	for _, file := range []string{"gatepost/main.go", "todo/todo.go", "todo/todo_test.go"} {
		example += testenv.Page(t, "testdata/ownchecks/"+file)
	}
	blocks := testenv.CodeBlocks(testenv.Page(t, "docs/library.md"), "go")
	if len(blocks) == 0 || slices.ContainsFunc(blocks, func(block string) bool { return !strings.Contains(example, block) }) {
		t.Error("the code in docs/library.md is not that of pkg/check/example_test.go and testdata/ownchecks")
	}
}
