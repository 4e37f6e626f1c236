package workflow

import (
	"fmt"

	"github.com/gatepost/gatepost/internal/agent/workflow/lane"
)

// The stages that have rules of their own.
const (
	draftStage  = 1
	planStage   = 4
	testsStage  = 6
	commitStage = 8
	lastStage   = 9
)

// stage is one step of the workflow.
type stage struct {
	number int
	name   string
	// task says what to do.
	task string
	// key is where the checkpoint records the stage's file, below artifacts.
	key string
	// isCode is set if the artifact is the feature's change. A file is then optional.
	isCode bool
	// focus is what to ask the auditor, or empty if it is not due.
	focus string
}

var stages = [lastStage]stage{
	{number: 1, name: "draft the spec", key: "spec", task: "Write down what the feature is to do."},
	{
		number: 2, name: "finalize the spec", key: "spec", task: "Settle the spec's open questions.",
		focus: "Is this spec complete and consistent?",
	},
	{
		number: 3, name: "schema", key: "schema", task: "Write the schema change. If there is none, a person skips this stage.",
		focus: "Is this schema change safe for existing data?",
	},
	{
		number: 4, name: "plan", key: "plan", task: "Write the plan: which files change, and how.",
		focus: "Will this plan work, and what does it miss?",
	},
	{
		number: 5, name: "implement", key: "implementation", isCode: true, task: "Make the change.",
		focus: "Is this change correct?",
	},
	{
		number: 6, name: "tests", key: "tests", isCode: true, task: "Test the change.",
		focus: "Would these tests catch a fault in this change?",
	},
	{number: 7, name: "smoke test", key: "smoke_test", task: "Have a person try the change, and note what they saw in a file."},
	{
		number: 8, name: "commit", key: "commit", isCode: true, task: "Commit the whole change.",
		focus: "Is this change fit to ship?",
	},
	{number: 9, name: "watch", key: "watch", task: "Watch the release for new errors, and note what you saw in a file."},
}

func (s stage) String() string { return fmt.Sprintf("stage %d (%s)", s.number, s.name) }

func (c *Checkpoint) stage() stage { return stages[c.Stage()-1] }

// firstStageOf returns where a lane begins. The short ones have no spec and no schema.
func firstStageOf(l lane.Lane) int {
	if l == lane.Full {
		return draftStage
	}
	return planStage
}

// task says what to do at the present stage, on this lane and in this mode.
func (c *Checkpoint) task() string {
	switch {
	case c.Stage() == draftStage && c.Mode == "audit":
		return "Write down what the existing code does, and where that differs from what it should."
	case c.Stage() == testsStage && c.Lane == lane.StabilityFix:
		return "Write a test that fails without the fix. `gatepost workflow prove --worktree` tries it."
	}
	return c.stage().task
}
