package pullrequest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/internal/pullrequest/marker"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

var histories = flag.Int("histories", 30, "how many pull request histories to simulate")

// TestSimulation plays random histories of pushes, commands and faults against a model that
// knows what each finding really is. The seed is the subtest's name.
func TestSimulation(t *testing.T) {
	t.Parallel()
	for seed := range *histories {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := newHistory(t, uint64(seed))
			for range 6 + h.IntN(14) {
				h.step()
			}
			h.settle()
		})
	}
}

// function is a function of the simulated project. Its name is its finding's title, which the
// matcher never sees.
type function struct {
	name, call string
	severity   finding.Severity
	broken     bool
	indent     string
	padding    int
	// decision, and the severity at which it was made.
	decision  finding.Status
	decidedAt finding.Severity
}

func (f *function) status() finding.Status {
	if f.decision == "" || f.severity.Rank() > f.decidedAt.Rank() {
		return finding.Open
	}
	return f.decision
}

type sourceFile struct {
	path      string
	functions []*function
}

type history struct {
	*pullRequest
	*rand.Rand
	sources   []*sourceFile
	functions map[string]*function
	serial    int
}

func newHistory(t *testing.T, seed uint64) *history {
	h := &history{Rand: rand.New(rand.NewPCG(seed, 6)), functions: map[string]*function{}}
	for range 1 + h.IntN(3) {
		h.sources = append(h.sources, &sourceFile{path: h.unique("file") + ".go"})
	}
	for range 3 + h.IntN(5) {
		h.addFunction()
	}
	h.pullRequest = open(t, h.render())
	h.options.MaxComments = pick(h, 2, 50, 50)
	return h
}

func pick[T any](h *history, from ...T) T { return from[h.IntN(len(from))] }

func (h *history) unique(prefix string) string {
	h.serial++
	return fmt.Sprint(prefix, h.serial)
}

func (h *history) addFunction() {
	f := &function{name: h.unique("fn"), broken: true, severity: pick(h, finding.Minor, finding.Major, finding.Major), indent: "\t"}
	f.call = pick(h, "bad(same)", "bad("+h.unique("arg")+")")
	file := pick(h, h.sources...)
	file.functions, h.functions[f.name] = slices.Insert(file.functions, h.IntN(len(file.functions)+1), f), f
}

func (h *history) render() files {
	all := files{"README": h.unique("revision")}
	for _, file := range h.sources {
		for _, f := range file.functions {
			call := "good()"
			if f.broken {
				call = fmt.Sprintf("%s // %s title=%s", f.call, f.severity, f.name)
			}
			all[file.path] += fmt.Sprintf("// about %s\nfunc %[1]s() {\n%s%s\n", f.name, f.indent, call)
			// The next line never changes. A decision follows a finding to another file only with code on
			// both sides of it, since the lines above alone can be boilerplate.
			all[file.path] += fmt.Sprintf("%sstart(%s)\n", f.indent, f.name)
			for n := range f.padding + 1 {
				all[file.path] += fmt.Sprintf("%swork(%s, %d)\n", f.indent, f.name, n+f.padding)
			}
			all[file.path] += "}\n"
		}
	}
	return all
}

func (h *history) edit() {
	file := pick(h, h.sources...)
	if len(file.functions) == 0 {
		h.addFunction()
		return
	}
	switch f := pick(h, file.functions...); h.IntN(9) {
	case 0:
		h.addFunction()
	case 1, 2:
		// Whether a waiver outlives a fix depends on whether a run saw the fix, so none is undone.
		f.broken = !f.broken && f.decision != finding.Waived
	case 3:
		f.padding = h.IntN(6)
	case 4:
		f.indent += "  "
	case 5:
		file.path = h.unique("renamed") + ".go"
	case 6:
		f.severity = finding.Critical
	case 7:
		h.Shuffle(len(file.functions), func(i, j int) { file.functions[i], file.functions[j] = file.functions[j], file.functions[i] })
	case 8:
		f.broken, file.functions = false, slices.DeleteFunc(file.functions, func(other *function) bool { return other == f })
	}
}

func (h *history) step() {
	switch n := h.IntN(10); {
	case n < 6:
		for range 1 + h.IntN(3) {
			h.edit()
		}
		pick(h, h.push, h.push, h.forcePush)(h.render())
		h.t.Log("push")
		if h.IntN(5) > 0 {
			h.faultyRun(h.scan())
		}
	case n < 9:
		h.command()
		h.t.Log("a command")
		if h.IntN(3) > 0 {
			h.faultyRun(nil)
		}
	default:
		h.settle()
		h.vandalize()
	}
}

func (h *history) faultyRun(r *verdict.Result) {
	fault := h.IntN(10)
	switch fault {
	case 0, 1: // killed
		h.Inject(githubtest.Fault{Failure: githubtest.BadGateway, WritesOnly: true, Skip: h.IntN(5)})
	case 2, 3:
		failure := pick(h, githubtest.SecondaryLimit, githubtest.TooManyRequests, githubtest.PrimaryLimit, githubtest.TooQuickly,
			githubtest.BadGateway, githubtest.BadGatewayAfterWrite, githubtest.BadGatewayAfterWrite, githubtest.EmptyAnswer)
		h.Inject(githubtest.Fault{Failure: failure, WritesOnly: h.IntN(2) == 0, Skip: h.IntN(6), Times: h.IntN(4), RetryAfter: h.IntN(2)})
	case 4:
		h.token = pick(h, githubtest.NoResolveToken, githubtest.ReadOnlyToken, githubtest.NoStatusToken)
	case 5:
		other := pick(h, nil, r)
		h.atWrite(h.IntN(4), func() { h.try(other) })
	case 6:
		h.atWrite(h.IntN(3), func() { h.forcePush(h.render()) })
	case 7:
		if r != nil && len(r.Findings) > 0 {
			f := pick(h, r.Findings...)
			h.RefuseAnchor(f.File, f.Line)
		}
	}
	out := h.try(r)
	h.Heal()
	h.token = githubtest.Token
	h.t.Logf("a run (with a result: %t, fault %d) wrote %q", r != nil, fault, out.Writes)
	if blocked := h.verdict() == verdict.Fail; blocked && (out.Result.Verdict.ExitCode() == 0 && r != nil) {
		h.t.Fatalf("a fault turned FAIL into %s", out.Result.Verdict)
	}
}

// command acts as a person who goes by what the pull request shows, stale or not.
func (h *history) command() {
	l, err := Recall(h.t.Context(), h.client(), 1, "")
	if err != nil {
		h.t.Fatal(err)
	}
	if len(l.Rows) == 0 || len(h.ours(marker.Summary)) == 0 {
		return
	}
	decide := func(row ledger.Row, status finding.Status) {
		h.functions[row.Title].decision, h.functions[row.Title].decidedAt = status, row.Severity
	}
	switch row := pick(h, l.Rows...); h.IntN(6) {
	case 0:
		h.Say(1, maintainer, "/gatepost waive in a hurry")
		for _, row := range l.Rows {
			if row.Blocks(finding.Major) {
				decide(row, finding.Waived)
			}
		}
	case 1:
		h.tell(row, maintainer, "reopen")
		decide(row, "")
	case 2:
		h.tell(row, stranger, "dismiss")
	default:
		h.tell(row, maintainer, "dismiss")
		decide(row, finding.Dismissed)
	}
}

func (h *history) tell(row ledger.Row, by, verb string) {
	h.t.Log(by, verb, row.Title)
	for _, c := range h.ours(marker.Finding) {
		if strings.Contains(c.Body, "gatepost:fp:"+row.Fingerprint) && h.IntN(4) > 0 {
			h.Reply(c.ID, by, "/gatepost "+verb+" because")
			return
		}
	}
	h.Say(1, by, fmt.Sprintf("/gatepost %s %s because", verb, row.Fingerprint))
}

func (h *history) vandalize() {
	threads := h.Threads(1)
	if len(threads) == 0 {
		return
	}
	thread := pick(h, threads...)
	if first := thread.Comments[0]; h.IntN(2) == 0 && strings.Contains(first.Body, "gatepost:fp:") {
		h.Edit(first.ID, author, pick(h, "gone", "edited\n"+first.Body))
		return
	}
	for _, c := range thread.Comments {
		h.Delete(c.ID)
	}
}

func (h *history) verdict() verdict.Verdict {
	var r verdict.Result
	for _, f := range h.functions {
		if f.broken {
			r.Findings = append(r.Findings, finding.Finding{Kind: finding.Defect, Severity: f.severity, Status: f.status()})
		}
	}
	return verdict.Compute(&r)
}

// settle makes one clean run and compares what the pull request shows with the model.
func (h *history) settle() {
	want := h.verdict()
	h.check(want)
	h.wantStatus(map[bool]string{true: "failure", false: "success"}[want == verdict.Fail])
	l, err := Recall(h.t.Context(), h.client(), 1, "")
	if err != nil {
		h.t.Fatal(err)
	}
	present, rows := map[string]finding.Status{}, map[string]ledger.Row{}
	for _, row := range l.Rows {
		if rows[row.Fingerprint] = row; row.Closure != nil {
			continue
		}
		if _, twice := present[row.Title]; twice || !h.functions[row.Title].broken {
			h.t.Errorf("%s is listed twice, or is listed and not there", row.Title)
		}
		present[row.Title] = row.Status
	}
	for name, f := range h.functions {
		if f.broken && present[name] != f.status() {
			h.t.Errorf("%s is %q, want %s", name, present[name], f.status())
		} else if f.broken {
			h.wantSummary(" " + name + " ")
		}
	}
	live := map[string]bool{}
	var openThreads, overLimit int
	for _, thread := range h.Threads(1) {
		text, m, _ := marker.Cut(thread.Comments[0].Body)
		row := rows[m.ID]
		counts := m.Kind == marker.Finding && row.Counts()
		waitsForRoom := counts && strings.HasPrefix(text, "↩️ Back in commit")
		wantOpen := counts && !waitsForRoom
		wrongBanner := m.Kind == marker.Finding && bannerLine().MatchString(text) == wantOpen
		if thread.Resolved == wantOpen || wrongBanner || counts && live[row.Title] {
			h.t.Errorf("%s is %s, and has a thread with resolved %t: %s", row.Title, row.Status, thread.Resolved, text)
		}
		live[row.Title] = live[row.Title] || counts
		if wantOpen {
			openThreads++
		} else if waitsForRoom {
			overLimit++
		}
	}
	if overLimit > 0 && openThreads < h.options.MaxComments {
		h.t.Errorf("%d threads wait for room, and only %d are open", overLimit, openThreads)
	}
}
