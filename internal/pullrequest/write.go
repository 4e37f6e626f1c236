package pullrequest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/text"
)

const (
	// maxTries bounds how often one run makes the same write, whether it failed or another run undid it.
	maxTries = 3
	// maxAnswers keeps a flood of bad commands from using up the rate limit.
	maxAnswers = 10
	// maxRejections bounds the search for the anchors that GitHub objects to.
	maxRejections = 16
	// reviewSize is the threads of one review. Larger ones have been seen to fail halfway.
	reviewSize = 30
)

// Names for the requests that are tried as a group.
const (
	summaryWrites = "summary"
	reviewWrites  = "review"
	toggleWrites  = "toggles"
	statusWrites  = "status"
	readDiff      = "diff"
)

// writer makes a run's writes, and remembers between passes which are not worth trying again.
type writer struct {
	client *github.Client
	number int
	dryRun bool
	out    Outcome

	tries    map[string]int
	failures map[string]error
	// halted means that no comment can be written for the rest of the run.
	halted, mayNotToggle, statusInPlace bool
	answers, rejections                 int
	// rejected holds the fingerprints whose anchor GitHub refused, and rejection its last words.
	rejected  map[string]bool
	rejection error
	// created holds the new comments, and the fingerprints of the new threads, that GitHub has
	// confirmed. They are not sent again, even if a read that lags behind does not show them.
	created map[string]bool
	// posted is the last status that GitHub confirmed or showed.
	posted github.Status
	// toggled holds the threads that were resolved or unresolved.
	toggled   map[string]bool
	toggleErr error
}

func newWriter(client *github.Client, number int, dryRun bool) *writer {
	return &writer{
		client: client, number: number, dryRun: dryRun, tries: map[string]int{}, failures: map[string]error{},
		created: map[string]bool{}, rejected: map[string]bool{}, toggled: map[string]bool{},
	}
}

func (w *writer) outcome() Outcome {
	errs := []error{w.out.Err}
	for _, name := range slices.Sorted(maps.Keys(w.failures)) {
		err := w.failures[name]
		if err != nil && !slices.ContainsFunc(errs, func(seen error) bool { return seen != nil && seen.Error() == err.Error() }) {
			errs = append(errs, err)
		}
	}
	w.out.Err = errors.Join(errs...)
	return w.out
}

func (w *writer) may(name string) bool { return !w.halted && w.tries[name] < maxTries }

// writable drops what the run has given up on. A write that is no longer planned has landed,
// whatever the answer to it was.
func (w *writer) writable(p plan) plan {
	p.posts = slices.DeleteFunc(p.posts, func(post post) bool { return w.created[post.fingerprint] })
	planned := map[string]bool{summaryWrites: true, reviewWrites: len(p.posts) > 0, readDiff: true}
	p.writes = slices.DeleteFunc(p.writes, func(write write) bool {
		planned[write.what] = true
		if write.edit == nil && w.tries[write.what] == 0 {
			w.answers++
			if w.answers > maxAnswers {
				return true
			}
		}
		return !w.may(write.what) || w.created[write.what]
	})
	maps.DeleteFunc(w.failures, func(name string, _ error) bool { return !planned[name] })
	if !w.may(reviewWrites) {
		p.posts = nil
	}
	if !w.may(toggleWrites) || w.mayNotToggle || errors.Is(w.toggleErr, github.ErrRateLimited) {
		p.toggles = nil
	}
	return p
}

// do makes one request, or in a dry run only notes it.
func (w *writer) do(what string, request func() error) error {
	var err error
	if !w.dryRun {
		err = request()
	}
	if err == nil {
		w.out.Writes = append(w.out.Writes, what)
	}
	return err
}

// note records how a comment's write went.
func (w *writer) note(name string, err error) {
	w.failures[name] = err
	if errors.Is(err, github.ErrForbidden) {
		w.out.ReadOnly = true
		w.halted = true
		delete(w.failures, name)
	}
	w.halted = w.halted || errors.Is(err, github.ErrRateLimited) || errors.Is(err, context.Canceled)
}

func (w *writer) comment(ctx context.Context, write write) error {
	err := w.do(write.what, func() error {
		switch {
		case write.edit != nil:
			return w.client.Edit(ctx, *write.edit, write.body)
		case write.replyTo != 0:
			return w.client.Reply(ctx, w.number, write.replyTo, write.body)
		default:
			return w.client.Say(ctx, w.number, write.body)
		}
	})
	if err == nil && write.edit == nil {
		w.created[write.what] = true
	}
	if write.edit == nil && write.replyTo == 0 {
		return notFoundAsForbidden(err)
	}
	return err
}

// notFoundAsForbidden reads a 404 for a pull request that was just read as the refusal that it is.
func notFoundAsForbidden(err error) error {
	if errors.Is(err, github.ErrNotFound) {
		return errors.Join(github.ErrForbidden, err)
	}
	return err
}

func (w *writer) applyThreads(ctx context.Context, p plan, snap *snapshot) {
	if len(p.posts) > 0 {
		w.tries[reviewWrites]++
		w.note(reviewWrites, w.startThreads(ctx, p.posts, snap))
	}
	for _, write := range p.writes {
		if !w.halted {
			w.tries[write.what]++
			w.note(write.what, w.comment(ctx, write))
		}
	}
	if len(p.toggles) > 0 && !w.halted {
		w.tries[toggleWrites]++
		w.toggle(ctx, p.toggles)
	}
}

// startThreads posts the threads on lines in reviews, and those on whole files one by one.
func (w *writer) startThreads(ctx context.Context, posts []post, snap *snapshot) error {
	onLines := slices.DeleteFunc(slices.Clone(posts), post.onWholeFile)
	for batch := range slices.Chunk(onLines, reviewSize) {
		if err := w.review(ctx, batch, snap); err != nil {
			return err
		}
	}
	for _, p := range posts {
		if !p.onWholeFile() {
			continue
		}
		err := w.do("post a thread on "+p.Path, func() error { return w.client.CommentOnFile(ctx, w.number, snap.Pull.Head, p.Draft) })
		w.created[p.fingerprint] = err == nil
		if errors.Is(err, github.ErrRejected) {
			w.reject([]post{p}, err)
		} else if err != nil {
			return notFoundAsForbidden(err)
		}
	}
	return nil
}

// reject leaves findings to the summary, since GitHub takes no thread at their place.
func (w *writer) reject(posts []post, err error) {
	w.rejection = err
	for _, p := range posts {
		w.rejected[p.fingerprint] = true
	}
}

// review posts a batch. GitHub does not say which anchor it refuses, so a refused batch is halved.
func (w *writer) review(ctx context.Context, batch []post, snap *snapshot) error {
	var drafts []github.Draft
	for _, p := range batch {
		drafts = append(drafts, p.Draft)
	}
	what := "post " + text.Count(len(batch), "thread")
	if w.dryRun {
		var places []string
		for _, p := range batch {
			places = append(places, fmt.Sprintf("%s:%d", p.Path, p.To))
		}
		what += ": " + strings.Join(places, ", ")
	}
	err := w.do(what, func() error { return w.client.Review(ctx, w.number, snap.Pull.Head, reviewText, drafts) })
	if !errors.Is(err, github.ErrRejected) {
		for _, p := range batch {
			w.created[p.fingerprint] = err == nil
		}
		return notFoundAsForbidden(err)
	}
	w.rejections++
	if len(batch) == 1 || w.rejections > maxRejections {
		w.reject(batch, err)
		return nil
	}
	// A push is refused the same way, and a refusal has been seen to leave something behind.
	pull, pullErr := w.client.Pull(ctx, w.number)
	inline, inlineErr := w.client.Inline(ctx, w.number)
	if pullErr != nil || inlineErr != nil || pull.Head != snap.Pull.Head {
		return err
	}
	batch = slices.DeleteFunc(slices.Clone(batch), func(p post) bool {
		return slices.ContainsFunc(inline, func(c github.Comment) bool { return c.Author == snap.login && c.Body == p.Body })
	})
	for half := range slices.Chunk(batch, len(drafts)-len(drafts)/2) {
		if err := w.review(ctx, half, snap); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) toggle(ctx context.Context, toggles []toggle) {
	var threads []github.Thread
	for _, t := range toggles {
		if w.failures[t.after] == nil {
			threads = append(threads, t.Thread)
			w.toggled[t.ID] = true
		}
	}
	if len(threads) == 0 {
		return
	}
	err := w.do("resolve or reopen "+text.Count(len(threads), "thread"), func() error { return w.client.Toggle(ctx, threads) })
	// The edit is the record, and GraphQL has a rate limit of its own, so no failure here stops the run.
	w.mayNotToggle = errors.Is(err, github.ErrForbidden)
	if !w.mayNotToggle {
		w.toggleErr = err
	}
}

// applySummary stops at the first failure: the summary must not point at a part that is missing.
func (w *writer) applySummary(ctx context.Context, writes []write) {
	w.tries[summaryWrites]++
	for _, write := range writes {
		err := w.comment(ctx, write)
		w.note(summaryWrites, err)
		if err != nil {
			return
		}
	}
}
