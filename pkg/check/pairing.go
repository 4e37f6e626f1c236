package check

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/gatepost/gatepost/internal/text/code"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// pairing works out which of the head's findings the base had. finding.Subtract does most of it by
// hashes. A pairing has the files too, so it can see that code was only reformatted, that a message
// was only reworded, and that code did not move.
type pairing struct {
	base, head           []finding.Finding
	baseLines, headLines map[string][]string
	renames              map[string]string

	lineMaps map[string]change.LineMap
	versions map[[2]string]*versions
}

// match returns, for each of the head's findings, the index of the base's that it is, or -1.
func (p *pairing) match() []int {
	p.lineMaps = map[string]change.LineMap{}
	p.versions = map[[2]string]*versions{}
	matches := p.subtract(p.base, p.head)
	byCode := p.matchByCode(matches)
	for j, i := range byCode {
		if i >= 0 && matches[j] < 0 {
			// The code is the better witness, so the hashes only get what it leaves.
			return p.subtractRest(byCode)
		}
	}
	return matches
}

func (p *pairing) subtract(base, head []finding.Finding) []int {
	matches := finding.Subtract(base, head, func(i int) finding.Place { return p.place(&base[i]) })
	for j, i := range matches {
		if i >= 0 && p.isLookalike(&base[i], &head[j]) {
			matches[j] = -1
		}
	}
	return matches
}

// subtractRest fills in the matches that are -1, from the base's findings that none has.
func (p *pairing) subtractRest(matches []int) []int {
	taken := make([]bool, len(p.base))
	var base, head []finding.Finding
	var baseIndexes, headIndexes []int
	for j, i := range matches {
		if i >= 0 {
			taken[i] = true
			continue
		}
		head = append(head, p.head[j])
		headIndexes = append(headIndexes, j)
	}
	for i := range p.base {
		if !taken[i] {
			base = append(base, p.base[i])
			baseIndexes = append(baseIndexes, i)
		}
	}
	for j, i := range p.subtract(base, head) {
		if i >= 0 {
			matches[headIndexes[j]] = baseIndexes[i]
		}
	}
	return matches
}

func (p *pairing) headPath(was *finding.Finding) string { return cmp.Or(p.renames[was.File], was.File) }

// place follows a finding of the base through renames and a line diff in which indentation does not count.
func (p *pairing) place(was *finding.Finding) finding.Place {
	place := finding.Place{File: p.headPath(was)}
	if was.Line > 0 && p.headLines[place.File] != nil {
		place.From, place.To = p.lineMap(was).Carry(was.Line)
	}
	return place
}

func (p *pairing) lineMap(was *finding.Finding) change.LineMap {
	lineMap, ok := p.lineMaps[was.File]
	if !ok {
		old, now := p.baseLines[was.File], p.headLines[p.headPath(was)]
		lineMap = change.MapLines(mapLines(old, strings.TrimSpace), mapLines(now, strings.TrimSpace))
		p.lineMaps[was.File] = lineMap
	}
	return lineMap
}

// isLookalike reports whether two equal findings, in different files or functions, only have the
// same boilerplate around them.
func (p *pairing) isLookalike(was, now *finding.Finding) bool {
	if !onALine(was, p.baseLines) || !onALine(now, p.headLines) {
		return false
	}
	a, b := was.Hashes, now.Hashes
	place := p.place(was)
	inPlace := place.File == now.File && (a.Scope == b.Scope || place.From <= now.Line && now.Line <= place.To)
	if inPlace || a.Lead == b.Lead && a.Trail == b.Trail {
		return false
	}
	lines := p.baseLines[was.File]
	above, below := nearestCode(lines, was.Line, -1), nearestCode(lines, was.LastLine(), +1)
	sharesLineAboveAtMost := a.Before != b.Before && a.After != b.After && a.Lead != b.Lead
	if sharesLineAboveAtMost && above > 0 && code.IsControl(lines[above-1]) {
		return true
	}
	return above+below > 0 && p.stayed(was, above) && p.stayed(was, below)
}

// stayed reports whether a line of was's file, or with 0 its edge, is still there.
func (p *pairing) stayed(was *finding.Finding, line int) bool {
	now := p.headLines[p.headPath(was)]
	if line == 0 || now == nil {
		return line == 0
	}
	from, to := p.lineMap(was).Carry(line)
	return from > 0 && from == to && strings.TrimSpace(now[from-1]) == strings.TrimSpace(p.baseLines[was.File][line-1])
}

// nearestCode returns the closest line in one direction that is more than brackets, or 0.
func nearestCode(lines []string, from, step int) int {
	const reach = 50
	for n := 1; n <= reach; n++ {
		line := from + n*step
		if line < 1 || line > len(lines) {
			break
		}
		if strings.Trim(lines[line-1], " \t(){}[];,") != "" {
			return line
		}
	}
	return 0
}

func onALine(f *finding.Finding, lines map[string][]string) bool {
	return f.Line > 0 && f.Line <= len(lines[f.File])
}

func (p *pairing) versionsOf(was, now *finding.Finding) *versions {
	files := [2]string{was.File, now.File}
	if p.versions[files] == nil {
		p.versions[files] = compareVersions(p.baseLines[was.File], p.headLines[now.File])
	}
	return p.versions[files]
}

// wrappedAwayFromAllow reports whether a finding lost its allow comment only because a formatter put
// the two on different lines.
func (p *pairing) wrappedAwayFromAllow(was, now *finding.Finding) bool {
	lostAllow := was.Status == finding.Allowed && now.Status == finding.Open && !bool(now.Unwaivable)
	if !lostAllow || !onALine(was, p.baseLines) || !onALine(now, p.headLines) {
		return false
	}
	withComment := *was
	if !strings.Contains(p.baseLines[was.File][was.Line-1], allowWord) {
		withComment.Line--
		withComment.OwnLines = 2
	}
	v := p.versionsOf(was, now)
	shift, ok := v.shift(now)
	return ok && v.lineDiffers(was, now) && v.unchanged(&withComment, now, shift)
}

// ruleInFile names the findings of one rule in one of the head's files.
type ruleInFile struct{ rule, file string }

// maxTries bounds the base's findings that one of the head's is compared with, which keeps the work
// linear on a line with thousands.
const maxTries = 16

// matchByCode pairs findings that stand on the same code. It looks only where the hashes left one
// of the head's over, and returns matches like those that it is given.
func (p *pairing) matchByCode(byHashes []int) []int {
	head := map[ruleInFile][]int{}
	for j, i := range byHashes {
		now := &p.head[j]
		if i < 0 && now.Format == "" && onALine(now, p.headLines) {
			head[ruleInFile{now.Rule, now.File}] = nil
		}
	}
	if len(head) == 0 {
		return nil
	}
	for j := range p.head {
		key := ruleInFile{p.head[j].Rule, p.head[j].File}
		if _, disputed := head[key]; disputed && onALine(&p.head[j], p.headLines) {
			head[key] = append(head[key], j)
		}
	}
	base := map[ruleInFile][]int{}
	for i := range p.base {
		key := ruleInFile{p.base[i].Rule, p.headPath(&p.base[i])}
		if head[key] != nil && onALine(&p.base[i], p.baseLines) {
			base[key] = append(base[key], i)
		}
	}
	m := codeMatch{p, slices.Repeat([]int{-1}, len(p.head)), make([]bool, len(p.base))}
	for key, earlier := range base {
		m.pairInFile(earlier, head[key])
	}
	m.pairMoved(byHashes)
	return m.matches
}

// codeMatch is the state of matchByCode.
type codeMatch struct {
	*pairing
	matches []int
	taken   []bool
}

func (m codeMatch) join(i, j int) {
	m.matches[j] = i
	m.taken[i] = true
}

// pairInFile pairs the findings of one rule in two versions of a file: first those that point at
// the same token, and then those on the same lines.
func (m codeMatch) pairInFile(earlier, present []int) {
	first := &m.base[earlier[0]]
	// A file may have taken the name of one that is gone.
	earlier = slices.DeleteFunc(earlier, func(i int) bool { return m.base[i].File != first.File })
	v := m.versionsOf(first, &m.head[present[0]])
	atToken := map[int][]int{}
	for _, i := range earlier {
		at := v.base.at(&m.base[i])
		atToken[at] = append(atToken[at], i)
	}
	for _, j := range present {
		now := &m.head[j]
		if shift, ok := v.shift(now); ok {
			at := v.head.at(now) + shift
			atToken[at] = m.pairFirst(atToken[at], j, func(was *finding.Finding) bool { return v.sameFault(was, now, shift) })
		}
	}

	slices.SortStableFunc(earlier, func(a, b int) int { return m.base[a].Line - m.base[b].Line })
	// next skips the findings that are taken, from where a line's start.
	next := map[int][]int{}
	for _, j := range present {
		now := &m.head[j]
		shift, ok := v.shift(now)
		start := v.head.extent(now).from + shift
		if !ok || m.matches[j] >= 0 || start >= len(v.base.tokens) {
			continue
		}
		line := int(v.base.tokens[start].Line)
		fromLine := earlier[sort.Search(len(earlier), func(n int) bool { return m.base[earlier[n]].Line >= line }):]
		if _, seen := next[line]; !seen {
			next[line] = fromLine
		}
		next[line] = m.pairFirst(next[line], j, func(was *finding.Finding) bool {
			// On a line that is as it was, another column is another fault.
			columnMayDiffer := was.Column == 0 || now.Column == 0 || v.lineDiffers(was, now)
			return columnMayDiffer && v.sameFault(was, now, shift)
		})
		// A finding about a whole line stands for each of the lines that it was split into.
		wasSplit := m.matches[j] < 0 && len(fromLine) > 0 && v.head.quotesLine(now)
		if wasSplit && m.isSplitFrom(v, &m.base[fromLine[0]], now, shift) {
			m.join(fromLine[0], j)
		}
	}
}

func (m codeMatch) isSplitFrom(v *versions, was, now *finding.Finding, shift int) bool {
	return v.base.quotesLine(was) && v.lineDiffers(was, now) && v.unchanged(was, now, shift)
}

// pairMoved pairs what was reformatted and moved at once. The hashes of the code around it say where to look.
func (m codeMatch) pairMoved(byHashes []int) {
	type flow struct{ rule, lead, trail string }
	flowOf := func(f *finding.Finding) flow { return flow{f.Rule, f.Hashes.Lead, f.Hashes.Trail} }
	spoken := slices.Clone(m.taken)
	for j, i := range byHashes {
		if i >= 0 && m.matches[j] < 0 {
			spoken[i] = true
		}
	}
	gone := map[flow][]int{}
	for i := range m.base {
		was := &m.base[i]
		if !spoken[i] && was.Hashes.Trail != "" && onALine(was, m.baseLines) {
			gone[flowOf(was)] = append(gone[flowOf(was)], i)
		}
	}
	for j := range m.head {
		now := &m.head[j]
		key := flowOf(now)
		if byHashes[j] >= 0 || m.matches[j] >= 0 || gone[key] == nil || !onALine(now, m.headLines) {
			continue
		}
		gone[key] = m.pairFirst(gone[key], j, func(was *finding.Finding) bool {
			v := m.versionsOf(was, now)
			return v.sameFault(was, now, v.base.at(was)-v.head.at(now))
		})
	}
}

// pairFirst pairs the head's finding j with the first of the candidates that is free and fits. It
// returns the candidates without the taken ones at their start.
func (m codeMatch) pairFirst(candidates []int, j int, fits func(was *finding.Finding) bool) []int {
	for len(candidates) > 0 && m.taken[candidates[0]] {
		candidates = candidates[1:]
	}
	for _, i := range candidates[:min(len(candidates), maxTries)] {
		if !m.taken[i] && fits(&m.base[i]) {
			m.join(i, j)
			break
		}
	}
	return candidates
}
