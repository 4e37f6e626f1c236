package typescript

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/finding"
)

var (
	// diagnostic matches "a.ts(1,2): error TS1: text", its --pretty form and one without a place.
	diagnostic = lazy.Regexp(`^(?:(\S.*?)(?:\((\d+),(\d+)\):|:(\d+):(\d+) -) )?error (TS\d+): (.*)$`)
	colours    = lazy.Regexp("\x1b\\[[0-9;]*m")
)

// parse reads errors, each with the indented lines beneath it.
func parse(checkout toolrun.Locator, dir string, output []byte) []finding.Finding {
	var found []finding.Finding
	continues := false
	for _, line := range text.Lines(colours().ReplaceAll(output, nil)) {
		continues = continues && strings.HasPrefix(line, "  ")
		if continues {
			last := &found[len(found)-1]
			last.Body = strings.TrimPrefix(last.Body+"\n"+checkout.Scrub(line[2:]), "\n")
		} else if match := diagnostic().FindStringSubmatch(line); match != nil {
			f := finding.Finding{Rule: match[6], Title: checkout.Scrub(match[7])}
			f.Subject = withSortedUnions(f.Title)
			f.Line, _ = strconv.Atoi(cmp.Or(match[2], match[4]))
			f.Column, _ = strconv.Atoi(cmp.Or(match[3], match[5]))
			found = append(found, toolrun.Place(checkout, dir, match[1], f))
			continues = true
		}
	}
	return found
}

// withSortedUnions spells a message the same whichever member of a union the compiler met first,
// which an edit anywhere can change.
func withSortedUnions(message string) string {
	parts := strings.Split(message, "'")
	for i := 1; i < len(parts); i += 2 {
		parts[i] = strings.Join(slices.Sorted(strings.SplitSeq(parts[i], " | ")), " | ")
	}
	return strings.Join(parts, "'")
}

// parserCodes are the errors outside TS1xxx, TS8xxx, TS17xxx and TS18xxx that can come from the parser.
var parserCodes = []int{2427, 2457, 2657, 2754, 2809, 2819, 6188, 6189}

// isFromChecker reports whether an error proves that the compiler got as far as checking types.
func isFromChecker(f finding.Finding) bool {
	code := codeOf(f)
	switch code / 1000 {
	case 1, 8, 17:
		return false
	case 18:
		return isScript(f.File) && code >= 18046
	}
	return isScript(f.File) && !slices.Contains(parserCodes, code)
}

// unresolvedPackage returns the package that an error says was not found, if it does.
func unresolvedPackage(f finding.Finding) string {
	if !slices.Contains([]string{"TS2307", "TS2792", "TS2688", "TS2875", "TS2882", "TS6053"}, f.Rule) {
		return ""
	}
	_, spec, _ := strings.Cut(f.Title, "'")
	spec, _, _ = strings.Cut(spec, "'")
	if name, _ := project.SplitPackage(spec); !strings.HasPrefix(name, ".") {
		return name
	}
	return ""
}

// stopsDeclarations reports whether a file with this error gets no declaration file, so that all
// that another project imports from it is any.
func stopsDeclarations(f finding.Finding) bool {
	code := codeOf(f)
	return code >= 4000 && code <= 4094 || code/1000 == 9 || slices.Contains([]int{2527, 2742, 2883, 4118, 5088, 7056}, code)
}

func codeOf(f finding.Finding) int {
	code, _ := strconv.Atoi(strings.TrimPrefix(f.Rule, "TS"))
	return code
}
