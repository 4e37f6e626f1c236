// Package lazy keeps work out of start-up, which every commit pays for.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a valid expression when it is first used.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
