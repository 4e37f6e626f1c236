// Package pullrequest keeps a pull request's threads, summary and status in step with its findings.
//
// The comments are the only store: each ends in a hidden marker that holds part of the state. A run
// repeats one pass until there is nothing left to write:
//
//   - read the pull request into a snapshot (read.go, snapshot.go);
//   - reconcile the stored state with people's commands and the run's result (reconcile.go);
//   - plan the threads, edits and summary that would show that state (plan.go, store.go);
//   - write them, unless the head or the summary has changed meanwhile (write.go).
//
// No step depends on an earlier one having happened, so a lost answer, a kill or a second run at
// the same time costs one more pass and nothing else.
package pullrequest

import (
	"context"
	"errors"
	"fmt"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// DefaultMaxComments is how many open threads a pull request gets unless the user says otherwise.
const DefaultMaxComments = 50

// Options says how to publish.
type Options struct {
	// Key tells apart several Gateposts on one pull request.
	Key string
	// MaxComments limits the open threads.
	MaxComments int
	// Expect names sources that the result must hold.
	Expect []string
	Job    Job
	// Configured means that the config alone decides which sources the job has. One that the job
	// had before and now lacks has then been removed.
	Configured bool
	// Reported names the sources that come from a file that a fork wrote.
	Reported []string
	DryRun   bool
}

// Job identifies who publishes, where several share a key.
type Job struct {
	// Name is the same on every push. The status waits for each job that published before.
	Name string `json:"name,omitempty"`
	// Task stands for what the job was asked to check. A rerun replaces that task's failures.
	Task string `json:"task,omitempty"`
}

// Outcome is what came of a run. Its Result is valid whatever else went wrong.
type Outcome struct {
	// Result is the verdict with earlier findings and people's decisions taken into account.
	Result *verdict.Result
	Counts Counts
	// Summary is Markdown that lists every finding, for a job's summary page.
	Summary string
	// Writes describes each change that was made, or that a dry run would make.
	Writes   []string
	Warnings []string
	// Stale means that the pull request has a newer head than the result.
	Stale bool
	// Unchecked means that no result is known for the head, so there is no status to post.
	Unchecked bool
	// ReadOnly means that the token may not comment.
	ReadOnly bool
	// StatusErr says why the commit does not have the status that it should.
	StatusErr error
	// Err is any other failure to read or to write.
	Err error
}

// Publish enters a result into a pull request, and honours the commands that it finds there.
func Publish(ctx context.Context, client *github.Client, number int, result *verdict.Result, o Options) Outcome {
	return newRun(client, number, prepare(result, o.Expect), o).converge(ctx)
}

// Refresh honours a pull request's commands from its comments alone.
func Refresh(ctx context.Context, client *github.Client, number int, o Options) Outcome {
	return newRun(client, number, nil, o).converge(ctx)
}

// Recall returns a pull request's ledger with every command applied. It writes nothing.
func Recall(ctx context.Context, client *github.Client, number int, key string) (ledger.Ledger, error) {
	st, _, err := recall(ctx, client, number, key)
	if err != nil {
		return ledger.Ledger{}, err
	}
	return st.ledger(), nil
}

func recall(ctx context.Context, client *github.Client, number int, key string) (*state, *snapshot, error) {
	snap, err := newReader(client, number, key).read(ctx)
	if err == nil {
		err = snap.damage
	}
	if err != nil {
		return nil, nil, err
	}
	st := snap.earlier()
	if snap.stored != nil { // without a summary nobody knows who may decide
		st.obey(snap)
	}
	return st, snap, nil
}

// Alone is the outcome of a result that no pull request knows of.
func Alone(result *verdict.Result, o Options) Outcome {
	result = prepare(result, o.Expect)
	st := &state{}
	st.adopt(result)
	st.record(result, o, position{}, nil)
	var out Outcome
	out.show(page{state: st, key: o.Key}, result)
	return out
}

func (out *Outcome) show(view page, result *verdict.Result) {
	out.Result = view.judge(result)
	out.Counts = view.counts()
	out.Summary = view.render(stepSummaryBudget)
}

// CheckKey refuses a key that would not fit a status or a marker.
func CheckKey(key string) error {
	if len(key) > 100 || text.Printable(key) != key {
		return fmt.Errorf("key %q: want at most 100 bytes of printable text", text.Clip(key, 40))
	}
	return nil
}

var errNewer = errors.New("a newer Gatepost wrote this pull request's comments: upgrade Gatepost")
