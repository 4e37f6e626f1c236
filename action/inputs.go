package action

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gatepost/gatepost/internal/pullrequest"
	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/pkg/finding"
)

// inputs are those of action.yml. A test holds the two lists and their defaults together.
type inputs struct {
	token, config, key string
	workingDirectory   string
	checks, expect     []string
	results            []string
	findings, baseline []string
	failOn             finding.Severity // empty leaves it to the config
	maxComments        int
	reviewer           modelcli.Reviewer
	// statusGate means that the commit status carries the verdict, and not the job.
	statusGate bool
	publish    publishing
}

// publishing is a value of the input publish.
type publishing string

const (
	publishNow publishing = "true"
	// publishNever calls no API. The step still annotates, and exits by the verdict.
	publishNever publishing = "false"
	// publishLater only saves the result. The job that publishes it annotates and gives the verdict.
	publishLater publishing = "later"
)

func readInputs(get func(name string) string) (inputs, error) {
	var errs []error
	check := func(name string, err error) {
		if err != nil {
			errs = append(errs, fmt.Errorf("input %s: %w", name, err))
		}
	}
	// choice returns one of the choices, the first of which is the default.
	choice := func(name string, choices ...string) string {
		value := strings.ToLower(cmp.Or(get(name), choices[0]))
		if !slices.Contains(choices, value) {
			check(name, fmt.Errorf("%q: want %s", value, strings.Join(choices, " or ")))
		}
		return value
	}
	in := inputs{
		token: get("token"), config: get("config"), key: get("key"), workingDirectory: get("working-directory"),
		checks: names(get("checks")), expect: names(get("expect")), results: lines(get("result")),
		findings: lines(get("findings")), baseline: lines(get("baseline")),
		statusGate: choice("gate", "job", "status") == "status",
		publish:    publishing(choice("publish", string(publishNow), string(publishNever), string(publishLater))),
	}
	check("key", pullrequest.CheckKey(in.key))
	var err error
	in.reviewer, err = readReviewer(get)
	check("reviewer", err)
	if value := get("fail-on"); value != "" {
		in.failOn, err = finding.ParseSeverity(value)
		check("fail-on", err)
	}
	value := cmp.Or(get("max-comments"), strconv.Itoa(pullrequest.DefaultMaxComments))
	in.maxComments, err = strconv.Atoi(value)
	if err != nil || in.maxComments < 0 {
		check("max-comments", fmt.Errorf("%q: want a number, 0 or more", value))
	}
	if in.statusGate && in.publish != publishNow {
		check("gate", errors.New("status needs publish: true"))
	}
	return in, errors.Join(errs...)
}

// names splits a list that has commas, spaces or line breaks between its items.
func names(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// lines splits a list of paths, which may hold commas and spaces.
func lines(list string) []string {
	var items []string
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		if line != "" {
			items = append(items, line)
		}
	}
	return items
}

// runsChecks is false for a job that only publishes saved results, which needs no checkout.
func (in inputs) runsChecks() bool {
	namesChecks := slices.ContainsFunc(in.checks, func(name string) bool { return !strings.EqualFold(name, "none") })
	return len(in.results) == 0 || namesChecks || len(in.findings) > 0 || in.reviewer.CLI != ""
}
