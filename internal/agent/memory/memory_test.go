package memory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var today = time.Date(2026, 3, 15, 0, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// withFixture returns a repository on the branch feat/auth-otp, with the stored files in .harness.
func withFixture(t *testing.T) *testenv.Repo {
	r := testenv.NewRepo(t)
	r.Commit(nil)
	r.Git("switch", "--quiet", "--create", "feat/auth-otp")
	if err := os.CopyFS(filepath.Join(r.Dir, ".harness"), os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	return r
}

func open(t *testing.T, r *testenv.Repo) *Memory {
	repo := must(git.Open(t.Context(), r.Dir))
	t.Cleanup(repo.Close)
	m := must(Open(t.Context(), repo))
	m.Now = today
	return m
}

func summaries(entries []Entry) string {
	var all []string
	for _, e := range entries {
		all = append(all, e.Summary+e.Focus)
	}
	return strings.Join(all, "; ")
}

func TestRecapListsThisFeatureFirstAndNoBody(t *testing.T) {
	recap := must(open(t, withFixture(t)).Recap(t.Context()))
	const manifest = `[OBS-20260310aaaaaa] feature=auth kind=decision date=2026-03-10 focus="Codes expire after five minutes"
[OBS-20260311bbbbbb] feature=none kind=observation date=2026-03-11 focus="Totals are in cents"
[SS-20260309cccccc] feature=cart kind=session-snapshot date=2026-03-09 focus="Split the checkout"
[DEC-20250601eeeeee] feature=none kind=decision date=2025-06-01 focus="No floats for money"
`
	_, fenced, _ := strings.Cut(recap, "<!-- BEGIN UNTRUSTED")
	if !strings.Contains(fenced, manifest) || !strings.Contains(fenced, "Lock an account") || strings.Contains(recap, "replayed") || strings.Contains(recap, "logout") {
		t.Error(recap)
	}
}

func TestRecapIsBounded(t *testing.T) {
	r := withFixture(t)
	entry := `{"ts":"2026-03-14T00:00:00Z","summary":"` + strings.Repeat("<!--", 50) + "\"}\nbroken\n"
	r.Write(map[string]string{".harness/" + observationsFile: strings.Repeat(entry, 2000), ".harness/" + scratchpadFile: strings.Repeat("--> é", 9000)})
	recap := must(open(t, r).Recap(t.Context()))
	if len(recap) >= maxRecap || strings.Count(recap, "-->") != 2 || !strings.Contains(recap, "observations.jsonl:2") {
		t.Errorf("%d bytes:\n%s", len(recap), recap)
	}
}

func TestRecall(t *testing.T) {
	r := withFixture(t)
	for key, want := range map[string]string{
		"AUTH": "Codes expire after five minutes; The cache outlived a logout", "money": "No floats for money",
		"OBS-20251102dddddd": "Café orders skip the queue", "cart": "Split the checkout", "queue": "",
	} {
		if got := summaries(must(open(t, r).Recall(t.Context(), key))); got != want {
			t.Errorf("%s: got %q, want %q", key, got, want)
		}
	}
	for wanted, want := range map[string]string{"CAFÉ": "Café orders skip the queue", "one total": "Split the checkout", "summary": ""} {
		if got := summaries(must(open(t, r).Search(t.Context(), wanted))); got != want {
			t.Errorf("deep %s: got %q, want %q", wanted, got, want)
		}
	}
}

func TestArchivingLosesNothing(t *testing.T) {
	r := withFixture(t)
	m := open(t, r)
	before := string(must(m.readFile(observationsFile)))
	old, recent, _ := strings.Cut(before, "\n")
	const damaged = "{\"ts\":\"2020-01-01T00:00:00Z\",\"summ\xff\n"
	// The second time is as after a kill between the two writes.
	for range 2 {
		r.Write(map[string]string{".harness/" + observationsFile: damaged + before})
		if err := m.Archive(t.Context()); err != nil {
			t.Fatal(err)
		}
		archived := string(must(m.readFile(archiveDir + "/2026-01.jsonl")))
		if left := string(must(m.readFile(observationsFile))); left != damaged+recent || archived != old+"\n" {
			t.Fatalf("left %q, archived %q", left, archived)
		}
	}
	found := must(m.Search(t.Context(), "logout"))
	if len(found) != 1 || !slices.Equal(m.Damaged, []string{".harness/" + observationsFile + ":1"}) {
		t.Fatalf("found %v, skipped %v", found, m.Damaged)
	}
	if byID := must(m.Recall(t.Context(), found[0].ID)); len(byID) != 1 {
		t.Errorf("an entry stored without an id is not found by %s", found[0].ID)
	}
}

func TestAFileSavedOnWindowsReadsTheSame(t *testing.T) {
	r := withFixture(t)
	clean := string(must(open(t, r).readFile(observationsFile)))
	r.Write(map[string]string{".harness/" + observationsFile: "\ufeff" + strings.TrimSpace(strings.ReplaceAll(clean, "\n", "\r\n"))})
	m := open(t, r)
	must(m.Remember(t.Context(), Note{Text: "Third", Feature: "auth"}))
	if found := must(m.Recall(t.Context(), "auth")); len(found) != 3 || m.Damaged != nil {
		t.Errorf("found %q, skipped %v", summaries(found), m.Damaged)
	}
}

func TestAgentsAtOnceLoseNothing(t *testing.T) {
	r := withFixture(t)
	var agents sync.WaitGroup
	for i := range 8 {
		m := open(t, r)
		agents.Go(func() {
			must(m.Remember(t.Context(), Note{Text: fmt.Sprint("note ", i), Tags: []string{"race"}}))
			must(m.Recap(t.Context()))
		})
	}
	agents.Wait()
	if found := must(open(t, r).Recall(t.Context(), "race")); len(found) != 8 {
		t.Errorf("found %q", summaries(found))
	}
}

func TestOnlySharedNotesShowInGit(t *testing.T) {
	r := testenv.NewRepo(t)
	m := open(t, r)
	long := strings.Repeat("word ", 60) + "\nend"
	entry := must(m.Remember(t.Context(), Note{Text: long}))
	if utf8.RuneCountInString(entry.Summary) != maxSummary || !strings.Contains(string(entry.Line), `\nend"`) {
		t.Errorf("a long note is stored as %s", entry.Line)
	}
	must(m.Remember(t.Context(), Note{Text: "Ours", Shared: true}))
	must(m.Recap(t.Context()))
	r.Write(map[string]string{m.ScratchpadPath(): "note\n"})
	if status := r.Git("status", "--porcelain", "--untracked-files=all"); status != "?? .gatepost/"+decisionsFile {
		t.Errorf("git sees %q", status)
	}
}

func TestNoSecretIsStored(t *testing.T) {
	r := withFixture(t)
	m := open(t, r)
	token := "ghp_" + "R8kq2Lw9Zx4Vb7Nm1Tc5Yh3Jd6Fs0Gp2Ua8E"
	for _, note := range []Note{{Text: "use " + token}, {Text: "a", Tags: []string{token}}, {Text: "-----BEGIN RSA PRIVATE" + " KEY-----\nMIIE"}} {
		if _, err := m.Remember(t.Context(), note); !errors.Is(err, ErrSecret) || strings.Contains(err.Error(), token) {
			t.Errorf("%+v: %v", note, err)
		}
	}
	r.Write(map[string]string{m.ScratchpadPath(): "Objective: rotate " + token + "\nNext: tell the team\n", "a.txt": "a\n"})
	saved := string(must(m.Snapshot(t.Context(), Handoff{})).Line)
	for _, want := range []string{`"focus":"rotate [secret withheld]"`, `"next_intent":"tell the team"`, `{"path":"a.txt","why":"untracked"}`} {
		if !strings.Contains(saved, want) || strings.Contains(saved, token) {
			t.Errorf("want %s in %s", want, saved)
		}
	}
}

func FuzzParseEntry(f *testing.F) {
	f.Add([]byte(`{"id":7,"ts":"2026-01-01","summary":"a\nb","tags":"x"}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		e, ok := parseEntry(line)
		if ok && (!e.mentions(e.ID) || strings.Contains(e.manifestLine(), "\n")) {
			t.Errorf("%q is listed as %q", line, e.manifestLine())
		}
	})
}
