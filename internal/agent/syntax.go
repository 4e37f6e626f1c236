package agent

import (
	"bytes"
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"path"
	"strings"
	"time"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/jsonc"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
)

// newSyntaxError returns the syntax error of a changed file that no formatter reads, or "". If HEAD's
// version does not parse either, the file is likely a template, or in a dialect that the parser lacks.
func newSyntaxError(ctx context.Context, c *change.Change, file change.File) string {
	if !file.New.Mode.IsFile() || project.IsFixture(file.New.Path) {
		return ""
	}
	problem := syntaxError(ctx, c.Head, file.New.Path)
	if problem == "" || file.Old.Path != "" && syntaxError(ctx, c.Base, file.Old.Path) != "" {
		return ""
	}
	return problem
}

func syntaxError(ctx context.Context, s *change.Snapshot, file string) string {
	language := project.LanguageOf(file)
	isJSON := strings.EqualFold(path.Ext(file), ".json")
	if language == "" && !isJSON {
		return ""
	}
	data, err := s.ReadFile(ctx, file)
	if err != nil {
		return ""
	}
	source := text.Decode(data)
	switch {
	case language == project.Go:
		_, err = parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	case isJSON && len(bytes.TrimSpace(source)) > 0:
		_, err = jsonc.Standardize(string(source))
	case language == project.Python:
		return pythonError(ctx, source)
	case language == project.TypeScript || language == project.JavaScript:
		return scriptError(file, language, string(source))
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func scriptError(file string, language project.Language, source string) string {
	loader := api.LoaderJSX
	switch {
	case project.IsDeclaration(file), strings.Contains(source, "@flow"):
		return "" // esbuild reads neither.
	case strings.EqualFold(path.Ext(file), ".tsx"):
		loader = api.LoaderTSX
	case language == project.TypeScript:
		loader = api.LoaderTS
	}
	const decorators = `{"compilerOptions":{"experimentalDecorators":true}}`
	result := api.Transform(source, api.TransformOptions{Loader: loader, TsconfigRaw: decorators, LogLevel: api.LogLevelSilent})
	if len(result.Errors) == 0 || result.Errors[0].Location == nil {
		return ""
	}
	first := result.Errors[0]
	return fmt.Sprintf("%d:%d: %s", first.Location.Line, first.Location.Column+1, first.Text)
}

const parsePython = `
import ast, sys
try:
    ast.parse(sys.stdin.buffer.read())
except SyntaxError as e:
    print("%s:%s: %s (to Python %d.%d)" % (e.lineno, e.offset, e.msg, *sys.version_info[:2]))
`

// pythonError asks the Python on PATH, if there is one.
func pythonError(ctx context.Context, source []byte) string {
	result, _ := proc.Run(ctx, proc.Command{
		Args: []string{"python3", "-I", "-S", "-c", parsePython}, Stdin: bytes.NewReader(source), Timeout: 10 * time.Second,
	})
	if result.Code != 0 {
		return ""
	}
	return strings.TrimSpace(string(result.Stdout))
}
