package weakening

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/pkg/finding"
)

// plainClass matches the first line of a Python class that inherits nothing.
var plainClass = lazy.Regexp(`^class (\w+)(?:\((?:object)?\))?:`)

// hiddenTests reports the Python tests that stay as they were while their file or class takes a name
// that the runner passes over.
func hiddenTests(e *edit, tests *pairedTests) []finding.Finding {
	if e.now.ecosystem != project.PyPI {
		return nil
	}
	hidden := slices.DeleteFunc(slices.Clone(tests.in[e.now]), func(t *test) bool {
		return t.was == nil || t.was.edit != e || t.isCollected() || !t.was.isCollected()
	})
	if len(hidden) == 0 {
		return nil
	}
	first := hidden[0]
	title := "the runner no longer finds " + text.Count(len(hidden), "test")
	return []finding.Finding{weakened(ruleTestRemoved, e, first.line(), title, first.was.place(), first.place())}
}

// isCollected follows the default names of pytest and unittest. A class that is named twice may be
// inherited by one that they collect.
func (t *test) isCollected() bool {
	name := path.Base(t.version.Path)
	if !strings.HasPrefix(name, "test") && !strings.HasSuffix(name, "_test.py") {
		return false
	}
	class := t.plainClass()
	return class == "" || strings.HasPrefix(class, "Test") || bytes.Count(t.version.code(), []byte(class)) > 1
}

// plainClass returns the name of the class that holds a test, if that inherits nothing.
func (t *test) plainClass() string {
	code := t.version.code()
	start, end := lineAround(code, t.opening)
	for start > 0 && (start == end || code[start] == ' ' || code[start] == '\t') {
		start, end = lineAround(code, start-1)
	}
	match := plainClass().FindSubmatch(code[start:end])
	if match == nil {
		return ""
	}
	return string(match[1])
}

func (t *test) place() string { return t.version.Path + " " + t.plainClass() }
