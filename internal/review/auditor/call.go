package auditor

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode"
)

const usage = `usage: gatepost auditor review FEATURE STAGE FOCUS [TARGET] [--waive REASON] [--timeout DURATION]
       gatepost auditor diagnostic FEATURE FOCUS [ATTEMPTS_FILE] [--timeout DURATION]
environment: AUDITOR_CLI, AUDITOR_MODEL_ID, AUDITOR_GATE_PRESET, AUDITOR_GATE_TARGET_LABEL, AUDITOR_GATE_TARGET_MODE
exit code: 0 for PASS, CONCERNS and WAIVED; 2 for FAIL; 1 for an error`

// diagnosticStage is the stage under which every diagnosis is filed.
const diagnosticStage = "6"

// call is a command line.
type call struct {
	help, diagnostic bool
	// feature and stage are empty unless they are fit for a file's name.
	feature, stage string
	focus, target  string
	// waive is nil unless a person passed it.
	waive   *string
	timeout time.Duration
}

// parseCall fills in as much as it can even beside an error, so that an old approval can go.
func parseCall(args []string) (call, error) {
	var c call
	words, flagErr := c.takeFlags(args)
	mode := ""
	if len(words) > 0 {
		mode, words = words[0], words[1:]
	}
	if c.diagnostic = mode == "diagnostic"; c.diagnostic && len(words) > 0 {
		words = append([]string{words[0], diagnosticStage}, words[1:]...)
	}
	if mode != "review" && !c.diagnostic || len(words) < 2 {
		return c, errors.New(usage)
	}
	if err := cmp.Or(checkName("FEATURE", words[0]), checkName("STAGE", words[1])); err != nil {
		return c, err
	}
	c.feature, c.stage = words[0], words[1]
	switch {
	case flagErr != nil:
		return c, flagErr
	case len(words) < 3 || len(words) > 4:
		return c, errors.New(usage)
	case strings.TrimSpace(words[2]) == "":
		return c, errors.New("FOCUS is blank: say what the auditor should look at")
	case c.diagnostic && c.waive != nil:
		return c, errors.New("a diagnosis has no verdict to waive")
	}
	c.focus, c.target = words[2], strings.Join(words[3:], "")
	return c, nil
}

// takeFlags returns the arguments that are not flags of ours, whatever they start with.
func (c *call) takeFlags(args []string) (words []string, err error) {
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		if (name == "--waive" || name == "--timeout") && !joined && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch name {
		case "--":
			return append(words, args[i+1:]...), err
		case "--help", "-h":
			// Asking for help exits 0, which a whole call must never do unjudged.
			c.help = len(args) <= 2
			err = errors.New(usage)
		case "--waive":
			if c.waive = new(strings.TrimSpace(value)); *c.waive == "" {
				err = errors.New("--waive needs a reason")
			}
		case "--timeout":
			if c.timeout, _ = time.ParseDuration(value); c.timeout <= 0 {
				err = fmt.Errorf("--timeout is %q: want a duration such as 10m", value)
			}
		default:
			words = append(words, args[i])
		}
	}
	return words, err
}

// checkName keeps a name from leading out of the folder in which it names a file.
func checkName(what, name string) error {
	if !filepath.IsLocal(name) || name == "." || strings.ContainsAny(name, `/\:`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%s is %q: want a plain name, without a slash or a colon", what, name)
	}
	return nil
}

// name is the start of the call's file names.
func (c *call) name() string {
	if c.diagnostic {
		return c.feature + "-stage" + c.stage + "-diagnostic"
	}
	return c.feature + "-stage" + c.stage
}
