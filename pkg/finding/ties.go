package finding

import "strconv"

// clue is one kind of evidence that two findings are at the same place. It is empty for a
// finding that offers none.
type clue func(*spot) string

func carriedLine(s *spot) string {
	if s.From == 0 || s.From != s.To {
		return ""
	}
	return strconv.Itoa(s.From)
}

func rewrittenLines(s *spot) string {
	if s.hunk == 0 {
		return ""
	}
	return strconv.Itoa(s.hunk)
}

// flow is the code on both sides, in any layout.
func flow(s *spot) string {
	if s.Hashes.Trail == "" {
		return ""
	}
	return s.Hashes.Lead + "|" + s.Hashes.Trail
}

func anyContext(s *spot) string   { return s.Hashes.Before + s.Hashes.After }
func surroundings(s *spot) string { return s.Hashes.Before + "|" + s.Hashes.After }
func neighbours(s *spot) string   { return nearest(s.Hashes.Before) + "|" + nearest(s.Hashes.After) }
func linesAbove(s *spot) string   { return s.Hashes.Before }
func linesBelow(s *spot) string   { return s.Hashes.After }
func lineAbove(s *spot) string    { return nearest(s.Hashes.Before) }
func lineBelow(s *spot) string    { return nearest(s.Hashes.After) }
func secondAbove(s *spot) string  { return farther(s.Hashes.Before) }
func secondBelow(s *spot) string  { return farther(s.Hashes.After) }
func lead(s *spot) string         { return s.Hashes.Lead }
func trail(s *spot) string        { return s.Hashes.Trail }
func scope(s *spot) string        { return s.Hashes.Scope }
func lineNumber(s *spot) string   { return strconv.Itoa(s.Line) }

// tie is a set of clues that together are enough to pair two equal findings.
type tie struct {
	clues []clue
	terms terms
}

// terms widen or narrow the findings that a tie holds for.
type terms int

const (
	// sameScope wants both in the same function. A finding without that hash is in any.
	sameScope terms = 1 << iota
	// anyFile lets them be in different files.
	anyFile
	// weak is evidence that boilerplate could give. It never carries a person's decision.
	weak
	// confirmed leaves it to dismissedElsewhere whether a decision is carried.
	confirmed
)

func (t tie) has(term terms) bool { return t.terms&term != 0 }

func by(terms terms, clues ...clue) tie { return tie{clues, terms} }

// unchangedTies hold where nothing around a finding changed but the layout.
func unchangedTies() []tie {
	return []tie{by(sameScope, surroundings), by(0, flow)}
}

// renamedTies are unchangedTies for code that is now under another file's name.
func renamedTies() []tie {
	return []tie{by(anyFile, flow), by(anyFile|sameScope, surroundings, anyContext)}
}

// editedTies hold where the code around a finding was edited, strongest first.
func editedTies() []tie {
	return []tie{
		by(sameScope, carriedLine),
		by(confirmed, carriedLine),
		by(sameScope|weak, neighbours),
		by(sameScope, linesAbove),
		by(sameScope, linesBelow),
		by(sameScope, lead),
		by(sameScope, lineAbove, secondBelow),
		by(sameScope, secondAbove, lineBelow),
		by(sameScope|weak, lineAbove),
		by(sameScope|weak, lineBelow),
		by(sameScope|weak, secondAbove),
		by(sameScope|weak, secondBelow),
	}
}

// travelledTies hold where so much code came along that it outweighs a like finding in the old place.
func travelledTies() []tie {
	return []tie{by(anyFile, flow), by(anyFile|sameScope, lead, lineBelow), by(anyFile|sameScope, linesAbove, lineBelow)}
}

// movedTies hold for a finding that moved: alone within its function, or anywhere along with the
// code around it.
func movedTies() []tie {
	return []tie{
		by(sameScope|confirmed, lineNumber),
		by(confirmed, lineNumber, lead),
		by(confirmed, lineNumber, trail, linesBelow),
		by(sameScope | weak),
		by(weak, rewrittenLines),
		by(anyFile|sameScope, surroundings),
		by(anyFile|weak, lead),
		by(anyFile|weak, trail, linesBelow),
		by(anyFile|sameScope|weak, linesAbove),
		by(anyFile|sameScope|weak, linesBelow),
	}
}

// extractedTies hold for the least code that can move to another function or file. Boilerplate
// can look the same, so they are for a caller who has the files and can see that it really moved.
func extractedTies() []tie {
	return []tie{
		by(anyFile|weak, surroundings),
		by(anyFile|weak, linesAbove, lineBelow),
		by(anyFile|weak, lineAbove, linesBelow),
		by(anyFile|weak, scope, lineAbove),
	}
}
