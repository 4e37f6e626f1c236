package pullrequest

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/internal/pullrequest/marker"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// manyFindings has count findings in each of 400 files. The last of every tenth file is critical.
func manyFindings(count int, header string) files {
	all := files{}
	for n := range 400 {
		bodies := make([]string, count)
		for i := range bodies {
			bodies[i] = fmt.Sprintf("before(%d, %d)\n\tbad(%[1]d, %d)", n, i)
		}
		if n%10 == 0 {
			bodies[count-1] += " // critical"
		}
		all[fmt.Sprintf("src/file%d.go", n)] = header + code(bodies...)
	}
	return all
}

// The fake refuses a body past GitHub's limit, so a run without an error has kept to it.
func TestTwoThousandFindings(t *testing.T) {
	t.Parallel()
	p := open(t, manyFindings(5, ""))
	p.options.MaxComments = 100
	out := p.check(verdict.Fail)
	critical := 0
	for _, thread := range p.Threads(1) {
		critical += strings.Count(thread.Comments[0].Body, "**critical**")
	}
	if len(p.Threads(1)) != 100 || critical != 40 || len(out.Result.Findings) != 2000 || strings.Count(out.Summary, "Do not call") != 2000 {
		t.Fatalf("%d threads, %d critical, %d findings", len(p.Threads(1)), critical, len(out.Result.Findings))
	}
	shown := strings.Count(p.ours(marker.Summary)[0].Body, "Do not call")
	p.wantSummary("Blocking (2000)", fmt.Sprintf("and %d more", 2000-shown))

	p.try(p.scan())
	if requests := p.Exchanges(); len(requests) > 3 {
		t.Errorf("a rerun took %d requests", len(requests))
	}

	// The last finding is in no thread and on no list.
	p.Say(1, maintainer, "/gatepost dismiss "+out.Result.Findings[1999].Fingerprint+" unlisted")
	p.Say(1, maintainer, "/gatepost waive a migration")
	p.onComment(verdict.Waived)
	p.wantSummary("Dismissed (1)", "unlisted")

	p.forcePush(manyFindings(5, "// a header\n"))
	for writes := range 3 {
		p.Inject(githubtest.Fault{Failure: githubtest.BadGateway, WritesOnly: true, Skip: writes})
		if out := p.try(p.scan()); out.Result.Verdict != verdict.Waived {
			t.Fatalf("killed after %d writes: %s", writes, out.Result.Verdict)
		}
		p.Heal()
	}
	if out := p.check(verdict.Waived); len(out.Result.Findings) != 1999 || len(p.ours(marker.Part)) > 4 {
		t.Errorf("%d findings, %d comments of records", len(out.Result.Findings), len(p.ours(marker.Part)))
	}
}

func TestFindingsBeyondMemoryStillBlock(t *testing.T) {
	t.Parallel()
	p := open(t, manyFindings(13, ""))
	p.options.MaxComments = 0
	if out := p.check(verdict.Fail); out.Counts.Open != 5200 {
		t.Errorf("counts: %+v", out.Counts)
	}
	p.Say(1, maintainer, "/gatepost waive all of it")
	if out := p.onComment(verdict.Fail); out.Counts.Open != 5200 {
		t.Errorf("counts: %+v", out.Counts)
	}
}

func TestStateBeyondTheLimitIsRefusedAndTheStatusStillPosted(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	r := p.scan()
	noise := make([]byte, 2<<20)
	_, _ = rand.Read(noise)
	r.Checks[0].Floor = verdict.Verdict(fmt.Sprintf("%x", noise))
	if out := p.try(r); !strings.Contains(fmt.Sprint(out.Err), "20 comments") || len(p.Comments(1)) != 0 {
		t.Errorf("got %v and %d comments", out.Err, len(p.Comments(1)))
	}
	p.wantStatus("failure")
}

// Ten times the findings in one file should cost about ten times as much.
func BenchmarkFindingsInOneFile(b *testing.B) {
	for _, count := range []int{200, 2000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			bodies := make([]string, count)
			for i := range bodies {
				bodies[i] = fmt.Sprintf("bad(%d)", i)
			}
			p := open(b, files{"a.go": code(bodies...)})
			p.options.MaxComments = 1
			p.try(p.scan())
			p.push(files{"a.go": "// shifted\n" + code(bodies...)})
			r := p.scan()
			p.options = Options{MaxComments: DefaultMaxComments, DryRun: true}
			for b.Loop() {
				p.try(r)
			}
		})
	}
}
