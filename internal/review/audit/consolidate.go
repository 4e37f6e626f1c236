package audit

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
)

// Consolidated is the outcome of Consolidate.
type Consolidated struct {
	// Counts covers every finding in the store.
	Counts   map[Status]int `json:"counts"`
	Clusters []*Cluster     `json:"clusters"`

	project string
	decided []*Finding
}

// Cluster is the undecided findings of one file, the most serious first.
type Cluster struct {
	File string `json:"file_path"`
	// Severity and Confidence are the highest among its findings.
	Severity   evidence.Severity `json:"severity"`
	Axes       []evidence.Axis   `json:"axes"`
	Confidence float64           `json:"confidence"`
	Findings   []*Finding        `json:"findings"`
	Merges     []Merge           `json:"suggested_merges"`

	// rank is Severity as a number, for sorting.
	rank int
}

// Merge suggests that two findings are one fault.
type Merge struct {
	Fingerprint string `json:"fingerprint"`
	SameAs      string `json:"same_as"`
}

// Consolidate ranks the undecided findings. It writes nothing.
func (p *Project) Consolidate(ctx context.Context) (*Consolidated, error) {
	h, err := p.read(ctx)
	if err != nil {
		return nil, err
	}
	c := &Consolidated{Counts: h.counts(), Clusters: []*Cluster{}, project: filepath.Base(p.repo.Root)}
	byFile := map[string]*Cluster{}
	for _, f := range h.findings {
		if f.Status != Raised {
			c.decided = append(c.decided, f)
			continue
		}
		if byFile[f.File] == nil {
			byFile[f.File] = &Cluster{File: f.File}
			c.Clusters = append(c.Clusters, byFile[f.File])
		}
		byFile[f.File].Findings = append(byFile[f.File].Findings, f)
	}
	for _, cluster := range c.Clusters {
		cluster.summarise()
	}
	slices.SortFunc(c.Clusters, compareClusters)
	return c, nil
}

// compareClusters puts first the most severe, then those that more axes found, then the most certain.
func compareClusters(a, b *Cluster) int {
	return cmp.Or(
		b.rank-a.rank,
		len(b.Axes)-len(a.Axes),
		cmp.Compare(b.Confidence, a.Confidence),
		cmp.Compare(a.File, b.File),
	)
}

// sortBySeverity puts first the most severe findings, then the most certain.
func sortBySeverity(findings []*Finding) {
	slices.SortFunc(findings, func(a, b *Finding) int {
		if a.Severity != b.Severity {
			return b.Severity.Level().Rank() - a.Severity.Level().Rank()
		}
		return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
}

func (c *Cluster) summarise() {
	sortBySeverity(c.Findings)
	c.Severity = c.Findings[0].Severity
	c.Merges = suggestMerges(c.Findings)
	c.rank = c.Severity.Level().Rank()
	for _, f := range c.Findings {
		c.Confidence = max(c.Confidence, f.Confidence)
		if !slices.Contains(c.Axes, f.Axis) {
			c.Axes = append(c.Axes, f.Axis)
		}
	}
	slices.Sort(c.Axes)
}

// maxSurvivors is how many of a file's most serious findings the others are compared with. It keeps
// the work linear.
const maxSurvivors = 20

// suggestMerges pairs each finding with a more serious one whose summary shares half of its words.
func suggestMerges(findings []*Finding) []Merge {
	type survivor struct {
		fingerprint string
		words       []string
	}
	merges := []Merge{}
	if len(findings) == 1 {
		return merges
	}
	var survivors []survivor
	for _, f := range findings {
		words := keywords(f.Summary)
		i := slices.IndexFunc(survivors, func(s survivor) bool { return similar(s.words, words) })
		if i >= 0 {
			merges = append(merges, Merge{f.Fingerprint, survivors[i].fingerprint})
		} else if len(survivors) < maxSurvivors {
			survivors = append(survivors, survivor{f.Fingerprint, words})
		}
	}
	return merges
}

// keywords returns a text's distinct words, sorted, without those that say nothing.
func keywords(s string) []string {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	words = slices.DeleteFunc(words, func(word string) bool {
		return len(word) < 3 || slices.Contains([]string{"the", "and", "are", "for", "from", "that", "this", "when", "with"}, word)
	})
	slices.Sort(words)
	return slices.Compact(words)
}

// similar reports whether two sorted lists share at least half of their mean number of words.
func similar(a, b []string) bool {
	shared := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			shared++
		}
	}
	return shared > 0 && 4*shared >= len(a)+len(b)
}
