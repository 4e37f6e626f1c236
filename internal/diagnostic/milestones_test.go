package diagnostic

import (
	"strings"
	"testing"

	"github.com/gatepost/gatepost/pkg/finding"
)

func TestColumnsFarAlongALine(t *testing.T) {
	src := newSource([]byte("é\n" + strings.Repeat("a😀é", 500) + "\nend\n"))
	for repeats := range 500 {
		for u, width := range map[unit]int{characters: 3, utf16Units: 4, utf8Bytes: 7} {
			f := finding.Finding{Line: 2}
			src.place(&f, lineSpan(2, repeats*width+1, 0, 0, u))
			if repeats > 0 && f.Column != repeats*3+1 {
				t.Fatalf("unit %d, after %d repeats: column %d", u, repeats, f.Column)
			}
		}
	}
}

func TestAFixDoesNotLengthenTheFindingItself(t *testing.T) {
	f := finding.Finding{Line: 1}
	newSource([]byte("a\nb\nc\n")).suggest(&f, []edit{replaceLines(1, 3, []string{"x"})})
	if f.EndLine != 3 || f.LastLine() != 1 {
		t.Errorf("EndLine = %d, LastLine = %d", f.EndLine, f.LastLine())
	}
}
