package cli

import (
	"github.com/alecthomas/kong"

	"github.com/gatepost/gatepost/internal/suite"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/cli/internal/complete"
	"github.com/gatepost/gatepost/pkg/config"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (c *completionCmd) Run(streams terminal.Streams) error {
	script, err := complete.Script(c.Shell, programName())
	if err != nil {
		return err
	}
	streams.Printf("%s", script)
	return nil
}

// completeCmd answers the completion scripts.
type completeCmd struct {
	Words []string `arg:"" optional:""`
}

func (c *completeCmd) Run(parsed *kong.Context, streams terminal.Streams) error {
	known := map[string][]string{"--fail-on": {"critical", "major", "minor", "trivial", "none"}}
	for _, member := range suite.Members(config.Default()) {
		known["check"] = append(known["check"], member.Name)
	}
	for _, word := range complete.Candidates(parsed.Model.Node, c.Words, known) {
		streams.Printf("%s\n", word)
	}
	return nil
}
