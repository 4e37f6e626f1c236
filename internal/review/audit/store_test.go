package audit

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// The fingerprints of the fixtures' findings.
const (
	query = "99f591b1cc0ef2b4"
	twin  = "4b1919812a301415"
	token = "a6f3e2c8d6ba206b"
)

func readText(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func newProject(t *testing.T, files map[string]string) *Project {
	t.Helper()
	r := testenv.NewRepo(t)
	r.Write(files)
	p, err := Find(t.Context(), r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Release)
	return p
}

// standing spells each finding's fingerprint, status and what goes with it.
func standing(t *testing.T, p *Project) []string {
	t.Helper()
	h, err := p.read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range h.findings {
		got = append(got, strings.TrimSpace(fmt.Sprint(f.Fingerprint, " ", f.Status, " ", f.SameAs+f.Epic+f.Note)))
	}
	return got
}

func expect(t *testing.T, p *Project, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, standing(t, p)); diff != "" {
		t.Error(diff)
	}
}

func TestVersion1OpensHoweverItWasSaved(t *testing.T) {
	v1 := readText(t, "testdata/v1.jsonl")
	for _, content := range []string{v1, "\ufeff" + strings.ReplaceAll(v1, "\n", "\r\n\r\n"), strings.TrimSpace(v1), strings.ReplaceAll(v1, "accepted", "Accepted")} {
		p := newProject(t, map[string]string{storeFile: content, manifestFile: readText(t, "testdata/manifest-v1.json")})
		expect(t, p, query+" accepted E-1", token+" declined only in tests")
		if _, err := p.Resolve(t.Context(), "E-1"); err != nil {
			t.Fatal(err)
		}
		expect(t, p, query+" fixed E-1", token+" declined only in tests")
		if closed, err := p.Close(t.Context(), false); err != nil || closed.AuditID != "20260101-aaaaaaaa" || closed.Verified {
			t.Errorf("closed as %+v, %v", closed, err)
		}
	}
}

// A crash may stop an append after any byte, and so may the append that comes next.
func TestATornLineCostsNoOther(t *testing.T) {
	lines := strings.SplitAfter(readText(t, "testdata/v1.jsonl"), "\n")
	p := newProject(t, map[string]string{storeFile: ""})
	tails := []string{"\x00\x00\x00", lines[1][:40] + tornMark[:4], lines[1][:40] + tornMark}
	for cut := 1; cut < len(lines[1])-1; cut += 7 {
		tails = append(tails, lines[1][:cut])
	}
	for _, tail := range append(tails, lines[1][:strings.Index(lines[1], "…")+1]) {
		if err := os.WriteFile(p.path(storeFile), []byte(lines[0]+tail), 0o666); err != nil {
			t.Fatal(err)
		}
		expect(t, p, query+" raised")
		if _, err := p.Decide(t.Context(), Decision{Fingerprint: query, Verb: "accept"}); err != nil {
			t.Fatal(err)
		}
		expect(t, p, query+" accepted")
		if !strings.HasPrefix(readText(t, p.path(storeFile)), lines[0]+tail) || !cmp.Equal(p.Torn, []string{storeFile + ":2"}) {
			t.Fatalf("after %q, the store was rewritten or the torn lines are %q", tail, p.Torn)
		}
	}
}

func TestAnyOtherBadLineIsAnErrorWithItsNumber(t *testing.T) {
	lines := strings.SplitAfter(readText(t, "testdata/v1.jsonl"), "\n")
	for bad, want := range map[string]string{
		lines[1][:40] + "\n" + lines[3]:                   "no valid store line",
		strings.ReplaceAll(lines[1]+lines[2], "\n", "\r"): "no valid store line",
		"a note":               "no valid store line",
		"<<<<<<< HEAD\n":       "no valid store line",
		`{"status": "raised"}`: "no fingerprint",
		lines[2]:               "no earlier line raises " + token,
		strings.Replace(lines[3], "accepted", "done", 1):     `status "done"`,
		strings.Replace(lines[3], "accepted", "raised", 1):   "without evidence",
		strings.Replace(lines[3], `"ts"`, `"at"`, 1):         "no ts",
		strings.Replace(lines[3], ":1,", ":2,", 1):           "version 2",
		strings.Replace(lines[1], "S3-minor", "mild", 1):     `severity "mild"`,
		strings.Replace(lines[1], "security", "elegance", 1): "no axis",
	} {
		p := newProject(t, map[string]string{storeFile: lines[0] + bad})
		_, err := p.Decide(t.Context(), Decision{Fingerprint: query, Verb: "accept"})
		if err == nil || !strings.HasPrefix(err.Error(), storeFile+":2: ") || !strings.Contains(err.Error(), want) || errors.As(err, new(*evidence.Refusal)) {
			t.Errorf("%s: got %v, want an error with %q", bad, err, want)
		}
		if readText(t, p.path(storeFile)) != lines[0]+bad {
			t.Errorf("%s: the store changed", bad)
		}
	}
}

func TestAnotherToolsStoreIsReadAndNeverWritten(t *testing.T) {
	imported := readText(t, "testdata/imported.jsonl")
	p := newProject(t, map[string]string{importedFile: imported})
	expect(t, p, query+" declined", twin+" merged "+query)
	if _, err := p.Decide(t.Context(), Decision{Fingerprint: query, Verb: "accept"}); err != nil {
		t.Fatal(err)
	}
	expect(t, p, query+" accepted", twin+" merged "+query)
	if readText(t, p.path(importedFile)) != imported {
		t.Error("the imported store changed")
	}
	if err := os.Remove(p.path(importedFile)); err != nil {
		t.Fatal(err)
	}
	expect(t, p, query+" accepted")
}

// raise stores findings given as "FILE SEVERITY AXIS CONFIDENCE", with fingerprints that count up.
func raise(t *testing.T, findings ...string) *Project {
	p := newProject(t, map[string]string{lockFile: ""})
	var lines []line
	for i, f := range findings {
		l := line{Fingerprint: fmt.Sprintf("%016d", i), Status: Raised, Time: time.Unix(1, 0), Item: &evidence.Item{
			Summary: "x", Scenario: evidence.Scenario{Inputs: "i", Expected: "e", Actual: "a"},
		}}
		if _, err := fmt.Sscan(f, &l.File, &l.Severity, &l.Axis, &l.Confidence); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, l)
	}
	if err := appendLines(p.path(storeFile), "", lines); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestRanking(t *testing.T) {
	c, err := raise(t,
		"nit S4-nit security 1", "nit S4-nit performance 1", "nit S4-nit architecture 1",
		"unsure S2-major security 0.2", "unsure S2-major security 0.3", "unsure S2-major security 0.1",
		"sure S2-major security 0.9",
		"agreed S2-major security 0.1", "agreed S4-nit performance 0.1",
		"worst S3-minor security 0.1", "worst S1-stop-the-line security 0",
	).Consolidate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, cluster := range c.Clusters {
		got = append(got, cluster.File)
	}
	if diff := cmp.Diff([]string{"worst", "agreed", "sure", "unsure", "nit"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnAmbiguousPrefixIsRefused(t *testing.T) {
	_, err := raise(t, "a S4-nit security 1", "b S4-nit security 1").Decide(t.Context(), Decision{Fingerprint: "000", Verb: "accept"})
	var refusal *evidence.Refusal
	if !errors.As(err, &refusal) || refusal.Code != unknownFinding || !strings.Contains(refusal.Message, "0000000000000001") {
		t.Errorf("got %v", err)
	}
}

func FuzzStore(f *testing.F) {
	f.Add([]byte(readText(f, "testdata/v1.jsonl")))
	f.Add([]byte(readText(f, "testdata/imported.jsonl")))
	f.Fuzz(func(t *testing.T, data []byte) {
		h, again := newHistory(), newHistory()
		if h.read(storeFile, data) != nil {
			return
		}
		// Whatever reads can be appended to, and loses nothing by it.
		if err := again.read(storeFile, []byte(string(data)+h.ending)); err != nil || len(again.findings) != len(h.findings) || again.ending != "" {
			t.Fatalf("after its ending %q: %v", h.ending, err)
		}
	})
}
