package managers

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/proc"
)

// lefthookJob is a hook, a group, a job or a command: the keys that matter here are alike in all.
type lefthookJob struct {
	Name     string                 `json:"name"`
	Run      string                 `json:"run"`
	UseStdin bool                   `json:"use_stdin"`
	Tags     []string               `json:"tags"`
	Excluded []string               `json:"exclude_tags"`
	Commands map[string]lefthookJob `json:"commands"`
	Jobs     []lefthookJob          `json:"jobs"`
	Group    *lefthookJob           `json:"group"`

	Skip      json.RawMessage `json:"skip"`
	Only      json.RawMessage `json:"only"`
	Glob      json.RawMessage `json:"glob"`
	Root      json.RawMessage `json:"root"`
	Exclude   json.RawMessage `json:"exclude"`
	FileTypes json.RawMessage `json:"file_types"`
}

func (s site) lefthook(ctx context.Context) Status {
	if value := os.Getenv("LEFTHOOK"); value == "0" || value == "false" {
		return problem("LEFTHOOK="+value+" switches lefthook off", "unset LEFTHOOK")
	}
	// The hook's own launcher finds lefthook as a commit would, and lefthook merges its own
	// configs: local, extended and remote ones, in any of its formats.
	launcher := s.script[:strings.LastIndex(s.script, "call_lefthook run")]
	dump, err := proc.Run(ctx, proc.Command{
		Args: proc.Shell(launcher + "call_lefthook dump --format json"), Dir: s.root, Timeout: 20 * time.Second,
	})
	if bytes.Contains(dump.Stdout, []byte("Can't find lefthook")) {
		return problem("the hook cannot find lefthook, so nothing is checked", "install lefthook, then run `lefthook install`")
	}
	var config map[string]json.RawMessage
	var hook lefthookJob
	if err == nil {
		err = json.Unmarshal(dump.Stdout, &config)
	}
	if raw := config[s.hook]; err == nil && raw != nil {
		err = json.Unmarshal(raw, &hook)
	}
	if err != nil {
		return problem("lefthook cannot read its config", "lefthook validate")
	}
	excluded := append(strings.Split(os.Getenv("LEFTHOOK_EXCLUDE"), ","), hook.Excluded...)
	return combine(s.lefthookRuns(hook, "", excluded), "lefthook's "+s.hook)
}

// lefthookRuns judges each command in or below job that names Gatepost. limit is a key above it
// that makes lefthook pass over some commits.
func (s site) lefthookRuns(job lefthookJob, limit string, excluded []string) (found []Status) {
	limit = cmp.Or(limit, job.limit(excluded))
	if strings.Contains(job.Run, "gatepost") {
		status := s.shell("lefthook's "+s.hook, job.Run, false)
		switch {
		case !status.Runs():
		case limit != "":
			status = problem("lefthook may skip gatepost because of `"+limit+"`", "remove `"+limit+"` from what runs gatepost")
		case s.hook == "pre-push" && strings.Contains(job.Run, "--hook") && !job.UseStdin:
			status = problem("lefthook does not tell gatepost what is pushed", "add `use_stdin: true` to its command")
		}
		found = append(found, status)
	}
	children := slices.Clone(job.Jobs)
	for _, name := range slices.Sorted(maps.Keys(job.Commands)) {
		command := job.Commands[name]
		command.Name = name
		children = append(children, command)
	}
	if job.Group != nil {
		children = append(children, *job.Group)
	}
	for _, child := range children {
		found = append(found, s.lefthookRuns(child, limit, excluded)...)
	}
	return found
}

func (j lefthookJob) limit(excluded []string) string {
	if slices.ContainsFunc(excluded, func(tag string) bool { return tag != "" && (tag == j.Name || slices.Contains(j.Tags, tag)) }) {
		return "exclude_tags or LEFTHOOK_EXCLUDE"
	}
	keys := map[string]json.RawMessage{
		"skip": j.Skip, "only": j.Only, "glob": j.Glob, "root": j.Root, "exclude": j.Exclude, "file_types": j.FileTypes,
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if value := keys[key]; value != nil && string(value) != "false" && (key != "skip" || !skipsOnlyReplays(value)) {
			return key
		}
	}
	return ""
}

// skipsOnlyReplays reports whether a skip names only merges and rebases, and so no ordinary commit.
func skipsOnlyReplays(skip json.RawMessage) bool {
	states := make([]string, 1)
	if json.Unmarshal(skip, &states[0]) != nil && json.Unmarshal(skip, &states) != nil {
		return false
	}
	return !slices.ContainsFunc(states, func(state string) bool { return state != "merge" && state != "rebase" })
}
