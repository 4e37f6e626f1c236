package formatter

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text"
)

// patience is how long a formatter may take over one file.
const patience = time.Minute

// tool is a formatter.
type tool struct {
	name string
	// extensions are those of the languages that it knows, with a space after each.
	extensions string
	// args make it format standard input as if that were the file at an absolute path.
	args func(file string) []string
	// rejection is in what it prints about text that it cannot parse, and not about bad settings.
	rejection string
	// line is the shell command line of a formatter from the config.
	line string
}

const scriptExtensions = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .json .jsonc .css .graphql .gql "

var (
	gofmt    = &tool{name: "gofmt", extensions: ".go "}
	prettier = &tool{
		name: "prettier", rejection: "SyntaxError",
		extensions: scriptExtensions + ".json5 .scss .less .html .vue .md .mdx .yml .yaml ",
		args:       func(file string) []string { return []string{"--no-color", "--stdin-filepath", file} },
	}
	biome = &tool{
		name: "biome", extensions: scriptExtensions, rejection: "parsing errors",
		args: func(file string) []string { return []string{"format", "--colors=off", "--stdin-file-path=" + file} },
	}
	ruff = &tool{
		name: "ruff", extensions: ".py .pyi ", rejection: "Failed to parse ",
		args: func(file string) []string {
			return []string{"format", "--no-cache", "--force-exclude", "--stdin-filename", file}
		},
	}
	black = &tool{
		name: "black", extensions: ".py .pyi ", rejection: "Cannot parse",
		args: func(file string) []string { return []string{"--quiet", "--stdin-filename", file, "-"} },
	}
	rustfmt = &tool{
		name: "rustfmt", extensions: ".rs ", rejection: "<stdin>:",
		args: func(string) []string { return []string{"--color=never"} },
	}
	tools = []*tool{gofmt, prettier, biome, ruff, black, rustfmt}
)

func (t *tool) knows(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	return extension != "" && strings.Contains(t.extensions, extension+" ")
}

// Choice is a formatter as one folder sets it up.
type Choice struct {
	tool *tool
	// home is the folder, from the root, in which it runs.
	home string
	// flags carry settings that the formatter would not find from standard input.
	flags []string
}

func (c Choice) format(ctx context.Context, root, file string, source []byte) ([]byte, error) {
	if c.tool == gofmt {
		return formatGo(source)
	}
	command := proc.Command{Dir: filepath.Join(root, c.home), Stdin: bytes.NewReader(source), Timeout: patience, Tethered: true}
	if c.tool.line != "" {
		// The "./" keeps a name that starts with a dash from being taken for a flag.
		command.Args = append(proc.Shell(c.tool.line), "sh", "./"+file)
	} else {
		program, err := c.program(root, file)
		if err != nil {
			return nil, err
		}
		command.Args = slices.Concat([]string{program}, c.flags, c.tool.args(filepath.Join(root, file)))
	}
	result, err := proc.Run(ctx, command)
	if err != nil || result.Code == 0 {
		return result.Stdout, err
	}
	return nil, c.tool.failure(result.Code, strings.ReplaceAll(string(result.Stderr), root+string(filepath.Separator), ""))
}

// failure tells a fault in the file from one in the formatter or its settings.
func (t *tool) failure(code int, stderr string) error {
	said := cmp.Or(gist(stderr), fmt.Sprintf("exit code %d", code))
	switch {
	case t == biome && strings.Contains(stderr, "formatter is currently disabled"):
		return errDeclined
	// The shell keeps the codes from 126 up for a command that did not start or was killed.
	case t.line != "" && code > 0 && code < 126,
		t.line == "" && strings.Contains(stderr, t.rejection) && !blamesSettings(stderr):
		return fmt.Errorf("%w: %s", ErrUnparsable, said)
	}
	return errors.New(said)
}

// blamesSettings spots the words with which prettier and ruff report a syntax error in their config.
func blamesSettings(stderr string) bool {
	return strings.Contains(stderr, "Invalid configuration") || strings.HasPrefix(stderr, "ruff failed")
}

// gist is the start of a formatter's complaint, on one line, without its rulers and source lines.
func gist(stderr string) string {
	var kept []string
	for line := range strings.Lines(stderr) {
		line = strings.Trim(strings.TrimPrefix(line, "[error]"), "━× \t\r\n")
		if line != "" && !strings.ContainsAny(line, "|│") && len(kept) < 2 {
			kept = append(kept, line)
		}
	}
	return text.Clip(strings.Join(kept, " "), 300)
}

// program prefers the project's own copy of a formatter, whose version it has pinned.
func (c Choice) program(root, file string) (string, error) {
	found, err := proc.LookInProject(root, path.Dir(file), c.tool.name)
	if err != nil {
		return "", errors.New("not installed in node_modules, in .venv or on PATH: install it, or choose another under `format:` in the config")
	}
	return found, nil
}

// ancestors lists the folders above a file, from its own to ".".
func ancestors(file string) []string {
	var dirs []string
	for file != "." {
		file = path.Dir(file)
		dirs = append(dirs, file)
	}
	return dirs
}

func formatGo(source []byte) ([]byte, error) {
	// format.Source alone would also take a fragment, which gofmt refuses in a file.
	_, err := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly)
	if err == nil {
		source, err = format.Source(source)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnparsable, err)
	}
	return source, nil
}
