package strictjson

import (
	"errors"
	"fmt"
	"strings"
)

// shownProblems bounds an error, which may be quoted in a prompt or a comment.
const shownProblems = 12

// Problems collects what is wrong with a document, so that one retry can mend it all.
type Problems struct {
	shown []string
	count int
}

// Addf records a problem. It should start with the path of the field.
func (p *Problems) Addf(format string, args ...any) {
	p.count++
	if p.count <= shownProblems {
		p.shown = append(p.shown, fmt.Sprintf(format, args...))
	}
}

// Err returns the problems, one to a line, or nil if there is none.
func (p *Problems) Err() error {
	if p.count == 0 {
		return nil
	}
	message := strings.Join(p.shown, "\n")
	if p.count > shownProblems {
		message += fmt.Sprintf("\nand %d more", p.count-shownProblems)
	}
	return errors.New(message)
}
