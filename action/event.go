package action

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// event is the part of a workflow's event that the action uses.
type event struct {
	name string

	// Number is the pull request's, as is PullRequest.Number.
	Number      int
	PullRequest struct {
		Number     int
		Base, Head struct{ SHA, Ref string }
	} `json:"pull_request"`
	Issue struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}
	WorkflowRun struct {
		Event          string
		HeadSHA        string                                 `json:"head_sha"`
		HeadBranch     string                                 `json:"head_branch"`
		HeadRepository struct{ Owner struct{ Login string } } `json:"head_repository"`
	} `json:"workflow_run"`
	MergeGroup struct {
		BaseSHA string `json:"base_sha"`
		BaseRef string `json:"base_ref"`
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`
	// Those of a push.
	Ref, Before, After string
	HeadCommit         struct{ ID string } `json:"head_commit"`
	Repository         struct {
		FullName      string `json:"full_name"`
		DefaultBranch string `json:"default_branch"`
	}
}

func readEvent(getenv func(string) string) (*event, error) {
	e := &event{name: getenv("GITHUB_EVENT_NAME")}
	path := getenv("GITHUB_EVENT_PATH")
	if e.name == "" || path == "" {
		return nil, errors.New("GITHUB_EVENT_NAME and GITHUB_EVENT_PATH are not both set: outside a workflow, use `gatepost check` and `gatepost publish`")
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text.Decode(data), e)
	}
	if err != nil {
		return nil, fmt.Errorf("read the event: %w", err)
	}
	return e, nil
}

// pull is the number of the pull request that the event is about, or 0.
func (e *event) pull() int {
	if e.Issue.PullRequest != nil {
		return e.Issue.Number
	}
	return cmp.Or(e.PullRequest.Number, e.Number)
}

// privileged events hand a write token and secrets to a run that a stranger can start.
func (e *event) privileged() bool { return e.name == "workflow_run" || e.name == "pull_request_target" }

var queueRef = lazy.Regexp(`gh-readonly-queue/.*/pr-(\d+)-[0-9a-f]+$`)

// queued is the number of the pull request at the end of a merge queue, or 0.
func (e *event) queued() int {
	match := queueRef().FindStringSubmatch(e.MergeGroup.HeadRef)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}

// isNull reports whether id is the zeros that stand for a branch that did not, or does not, exist.
func isNull(id string) bool { return id != "" && strings.Trim(id, "0") == "" }
