package check

import (
	"reflect"
	"sync"
)

// Shared returns the one value of type T that the checks of a run have in common, such as a pool
// of workers. The first to ask makes it with create. Outside Run, each call makes its own.
func Shared[T any](pass *Pass, create func() T) T {
	if pass.shared == nil {
		return create()
	}
	stored, _ := pass.shared.LoadOrStore(reflect.TypeFor[T](), sync.OnceValue(create))
	get, _ := stored.(func() T)
	return get()
}
