package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/pkg/change"
)

// Research is a checked brief.
type Research struct {
	OK       bool    `json:"ok"`
	Question string  `json:"question"`
	Findings []Claim `json:"findings"`
	// Recommendation is nil if the brief has none, or only a bare string.
	Recommendation *Recommendation  `json:"recommendation"`
	Violations     []BriefViolation `json:"violations"`
}

// Claim is one finding of a brief.
type Claim struct {
	ID       string `json:"id"`
	Claim    string `json:"claim"`
	Citation string `json:"citation"`
	// Kind is repo, web or, for an uncited claim, unknown.
	Kind string `json:"citationKind"`
}

// Recommendation is a brief's advice, and where that came from.
type Recommendation struct {
	Statement string   `json:"statement"`
	BasedOn   []string `json:"basedOn"`
	// Provenance is repo, web or mixed, or none if it rests on no finding.
	Provenance string `json:"provenance"`
}

// BriefViolation is a claim or a recommendation without a source.
type BriefViolation struct {
	Error     string `json:"error"`
	FindingID string `json:"findingId,omitempty"`
	Message   string `json:"message"`
}

const (
	citesRepo    = "repo"
	citesWeb     = "web"
	citesNothing = "unknown"
)

var repoCitation = lazy.Regexp(`^(.+):(\d+)(?:-(\d+))?$`)

// CheckBrief checks a research brief against the files on disk of the repository around dir.
func CheckBrief(ctx context.Context, dir string, data []byte) (*Research, error) {
	document, err := parseObject(data)
	if err != nil {
		return nil, malformedBrief.Refuse("the brief: %v", err)
	}
	brief := unwrap(document)
	r, err := readBrief(brief)
	if err != nil {
		return nil, err
	}
	lines, err := citedFiles(ctx, dir, r.Findings)
	if err != nil {
		return nil, err
	}
	for i := range r.Findings {
		claim := &r.Findings[i]
		var fault string
		claim.Kind, fault = classify(claim.Citation, lines)
		if fault != "" {
			r.Violations = append(r.Violations, BriefViolation{Error: "contract.uncited-claim", FindingID: claim.ID, Message: fault})
		}
	}
	if fault := r.recommend(brief["recommendation"]); fault != "" {
		r.Violations = append(r.Violations, BriefViolation{Error: "contract.unsourced-recommendation", Message: fault})
	}
	r.OK = len(r.Violations) == 0
	return r, nil
}

// readBrief takes a value of the wrong type as absent, which the checks then name.
func readBrief(brief object) (*Research, error) {
	r := &Research{Violations: []BriefViolation{}}
	_ = json.Unmarshal(brief["question"], &r.Question)
	_ = json.Unmarshal(brief["findings"], &r.Findings)
	if strings.TrimSpace(r.Question) == "" {
		return nil, malformedBrief.Refuse("the brief has no question")
	}
	if len(r.Findings) == 0 {
		return nil, malformedBrief.Refuse("the brief has no list of findings")
	}
	seen := map[string]bool{}
	for i := range r.Findings {
		claim := &r.Findings[i]
		claim.ID = cmp.Or(strings.TrimSpace(claim.ID), fmt.Sprintf("f%d", i+1))
		claim.Citation = strings.TrimSpace(claim.Citation)
		if seen[claim.ID] {
			return nil, duplicateFindingID.Refuse("two findings have the id %q", claim.ID)
		}
		seen[claim.ID] = true
	}
	return r, nil
}

// place is a citation of the form path:line or path:first-last.
type place struct {
	file        string
	first, last int
}

func parsePlace(citation string) (p place, ok bool) {
	match := repoCitation().FindStringSubmatch(citation)
	if match == nil {
		return p, false
	}
	p.file = path.Clean(strings.ReplaceAll(match[1], `\`, "/"))
	// A number too large to read becomes the largest, which is past any file's end.
	p.first, _ = strconv.Atoi(match[2])
	p.last, _ = strconv.Atoi(cmp.Or(match[3], match[2]))
	return p, true
}

// citedFiles returns the lines of those cited files that the repository has and does not ignore.
func citedFiles(ctx context.Context, dir string, claims []Claim) (map[string][]string, error) {
	cited := map[string]bool{}
	for _, claim := range claims {
		if p, ok := parsePlace(claim.Citation); ok && !isURL(claim.Citation) {
			cited[p.file] = true
		}
	}
	if len(cited) == 0 {
		return nil, nil
	}
	c, err := change.Open(ctx, change.Spec{Dir: dir, Comparison: change.Worktree, Untracked: func(file string) bool { return cited[file] }})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	entries, err := c.Head.Files(ctx)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if cited[entry.Path] {
			files = append(files, entry.Path)
		}
	}
	return c.Head.ReadLines(ctx, files)
}

func isURL(citation string) bool {
	u, err := url.Parse(citation)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && !strings.Contains(citation, " ")
}

// classify returns the kind of a citation, and what is wrong with it if it cites nothing.
func classify(citation string, files map[string][]string) (kind, fault string) {
	p, isPlace := parsePlace(citation)
	lines, exists := files[p.file]
	switch {
	case citation == "":
		return citesNothing, "it has no citation"
	case isURL(citation):
		return citesWeb, ""
	case !isPlace:
		return citesNothing, fmt.Sprintf("%q is neither path:line nor an http or https URL", citation)
	case !exists:
		return citesNothing, fmt.Sprintf("the repository has no text file %q", p.file)
	case p.first < 1 || p.first > p.last || p.last > len(lines):
		return citesNothing, fmt.Sprintf("%q is not in the file, whose last line is %d", citation, len(lines))
	}
	return citesRepo, ""
}

// recommend reads the recommendation, and says what is wrong with it if it is unsourced.
func (r *Research) recommend(data json.RawMessage) (fault string) {
	var given *struct {
		Statement string   `json:"statement"`
		BasedOn   []string `json:"based_on"`
	}
	if json.Unmarshal(data, &given) != nil || given == nil {
		return "a recommendation is an object with a statement and based_on, a list of the findings' ids"
	}
	kindByID := map[string]string{}
	for _, claim := range r.Findings {
		kindByID[claim.ID] = claim.Kind
	}
	var kinds, unknown []string
	for _, id := range given.BasedOn {
		kind, exists := kindByID[strings.TrimSpace(id)]
		if !exists {
			unknown = append(unknown, id)
		} else if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	r.Recommendation = &Recommendation{Statement: given.Statement, BasedOn: append([]string{}, given.BasedOn...), Provenance: "mixed"}
	if len(kinds) == 0 {
		r.Recommendation.Provenance = "none"
	} else if len(kinds) == 1 && kinds[0] != citesNothing {
		r.Recommendation.Provenance = kinds[0]
	}
	if len(given.BasedOn) == 0 {
		return "the recommendation names no finding in based_on"
	}
	if unknown != nil {
		return "the recommendation is based on findings that the brief lacks: " + strings.Join(unknown, ", ")
	}
	return ""
}
