package ledger

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Two kinds of fault have no one place: an unformatted file, and an import cycle. The finding for
// one can move far from round to round, and a stored ledger may hold a row for each of its places.
// Such rows are tied to their finding by the file or the loop. One carries on, and the others are
// merged into it, which is not the same as being fixed.

const (
	formatSource = "format"
	cyclesSource = "cycles"
	cyclePrefix  = "import cycle: "
	mergedReason = "merged into another finding about the same fault"
)

// fault names an unformatted file and its formatter, or an import that lies on a cycle.
type fault struct{ formatter, file, importer, imported string }

func isUnformatted(f *finding.Finding) bool { return f.Source == formatSource && f.Format == "" }

// faultIndex finds the rows that are about the same fault as a finding.
type faultIndex struct {
	rows    []Row
	byFault map[fault][]int
	// loops holds the modules of each row about a cycle, by the names that they may have now.
	loops map[int][][]string
}

func indexFaults(rows []Row, places []finding.Place) faultIndex {
	index := faultIndex{rows: rows, byFault: map[fault][]int{}, loops: map[int][][]string{}}
	add := func(key fault, i int) { index.byFault[key] = append(index.byFault[key], i) }
	for i := range rows {
		row := &rows[i]
		loop := loopOf(&row.Finding)
		switch {
		case row.Merged():
		case isUnformatted(&row.Finding):
			add(fault{formatter: row.Rule, file: places[i].File}, i)
		case len(loop) > 1:
			index.loops[i] = [][]string{loop}
			if places[i].File != row.File {
				index.loops[i] = append(index.loops[i], movedAlong(loop, row.File, places[i].File))
			}
			for _, names := range index.loops[i] {
				add(fault{importer: names[0], imported: names[1]}, i)
			}
		}
	}
	return index
}

// movedAlong renames paths as if the folder that differs between from and to had been renamed.
func movedAlong(paths []string, from, to string) []string {
	for path.Base(from) == path.Base(to) && from != "." && to != "." {
		from = path.Dir(from)
		to = path.Dir(to)
	}
	moved := slices.Clone(paths)
	for i, name := range paths {
		if from == "." {
			moved[i] = path.Join(to, name)
		} else if name == from || strings.HasPrefix(name, from+"/") {
			moved[i] = path.Join(to, name[len(from):])
		}
	}
	return moved
}

// about returns the rows for f's file, or for an import on f's loop.
func (index faultIndex) about(f *finding.Finding) []int {
	if isUnformatted(f) {
		return slices.Clone(index.byFault[fault{formatter: f.Rule, file: f.File}])
	}
	var rows []int
	loop := loopOf(f)
	for i := 1; i < len(loop); i++ {
		rows = append(rows, index.byFault[fault{importer: loop[i-1], imported: loop[i]}]...)
	}
	return rows
}

var loopStep = lazy.Regexp(`(?m)^- .*:\d+ imports (.*?)(?: on the way to .*| for its types)?$`)

// loopOf returns the modules on a cycle, from the reported import back to its start, or nil for any
// other finding. The title of a long loop leaves some out, and a stored row has no body.
func loopOf(f *finding.Finding) []string {
	names, isCycle := strings.CutPrefix(f.Title, cyclePrefix)
	if f.Source != cyclesSource || !isCycle {
		return nil
	}
	loop := strings.Split(names, " → ")
	if !slices.ContainsFunc(loop, isAbridged) || f.Body == "" {
		return loop
	}
	loop = loop[:1]
	for _, step := range loopStep().FindAllStringSubmatch(f.Body, -1) {
		loop = append(loop, step[1])
	}
	return loop
}

func isAbridged(name string) bool { return strings.HasSuffix(name, "…") }

// sameFault reports whether a row that about gave for f describes all of f, and not only an
// import that two different loops share.
func (index faultIndex) sameFault(row int, f *finding.Finding) bool {
	if isUnformatted(f) {
		return true
	}
	now := loopOf(f)
	return slices.ContainsFunc(index.loops[row], func(was []string) bool {
		elsewhere := slices.ContainsFunc(was, func(name string) bool { return !isAbridged(name) && !slices.Contains(now, name) })
		return !elsewhere && (len(was) == len(now) || slices.ContainsFunc(was, isAbridged))
	})
}

// regroup corrects pairs, which holds each finding's row or -1, for the faults without one place.
// It returns the rows that are to be merged, each with the row that takes it in.
func (index faultIndex) regroup(findings []finding.Finding, pairs []int) map[int]int {
	taken := map[int]bool{}
	for _, i := range pairs {
		taken[i] = true
	}
	inFile := map[string]int{}
	for j := range findings {
		if isUnformatted(&findings[j]) {
			inFile[findings[j].File]++
		}
	}
	merged := map[int]int{}
	for j := range findings {
		f := &findings[j]
		if isUnformatted(f) && inFile[f.File] > 1 {
			continue // a saved result with a finding for each place
		}
		matched := pairs[j]
		rows := index.about(f)
		if matched >= 0 && isUnformatted(f) {
			// Only the matcher may have seen that the file has a new name.
			rows = append(rows, index.about(&index.rows[matched].Finding)...)
		}
		rows = slices.DeleteFunc(rows, func(i int) bool { return taken[i] })
		heir, ok := index.heir(f, matched, rows)
		if !ok {
			continue
		}
		pairs[j] = heir
		taken[heir] = true
		if matched >= 0 {
			rows = append(rows, matched)
		}
		for _, i := range rows {
			if i != heir && index.rows[i].Closure == nil {
				merged[i] = heir
				taken[i] = true
			}
		}
	}
	return merged
}

// heir chooses the row that carries on as f, from the one that matched it, or -1, and some others.
// An open row comes first, so that dismissing one place does not let the rest through.
func (index faultIndex) heir(f *finding.Finding, matched int, others []int) (row int, ok bool) {
	var candidates []int
	if matched >= 0 {
		candidates = append(candidates, matched)
	}
	for _, i := range others {
		hidesNothing := matched < 0 && index.rows[i].Status == finding.Open
		if hidesNothing || index.sameFault(i, f) {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 0 {
		return 0, false
	}
	statuses := []finding.Status{finding.Open, finding.Waived, finding.Resolved, finding.Dismissed}
	return slices.MinFunc(candidates, func(i, j int) int {
		a, b := &index.rows[i], &index.rows[j]
		return cmp.Or(
			prefer(a.Closure == nil, b.Closure == nil),
			slices.Index(statuses, a.Status)-slices.Index(statuses, b.Status),
			prefer(a.HasThread, b.HasThread),
			prefer(i == matched, j == matched),
			a.Line-b.Line,
		)
	}), true
}

// prefer orders true before false.
func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// setAside gives each row about the same fault as a suppressed finding that finding's status,
// unless statuses has one for it.
func (index faultIndex) setAside(suppressed []finding.Finding, statuses map[int]finding.Status) {
	for j := range suppressed {
		for _, i := range index.about(&suppressed[j]) {
			statuses[i] = cmp.Or(statuses[i], suppressed[j].Status)
		}
	}
}
