package cli

import (
	"errors"
	"strings"

	"github.com/gatepost/gatepost/internal/review/fence"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

type promptCmd struct {
	Wrap promptWrapCmd `cmd:"" help:"Print a file between marker lines that its text cannot close."`
}

type promptWrapCmd struct {
	File   string `arg:"" help:"The file, or - for standard input."`
	Kind   string `required:"" placeholder:"KIND" help:"web-fetch, web-search, issue-text, dependency-doc, diff, commit-message, log or file-excerpt."`
	Source string `required:"" placeholder:"SOURCE" help:"Where the text came from."`
}

func (c *promptWrapCmd) Run(streams terminal.Streams) error {
	kind, err := fence.ParseKind(c.Kind)
	if err != nil {
		return err
	}
	if strings.TrimSpace(c.Source) == "" {
		return errors.New("--source is blank: say where the text came from")
	}
	var content string
	if c.File == "-" {
		content, err = fence.Read("standard input", streams.In)
	} else {
		content, err = fence.ReadFile(c.File)
	}
	if err != nil {
		return err
	}
	streams.Printf("%s", fence.Wrap(kind, c.Source, content))
	return nil
}
