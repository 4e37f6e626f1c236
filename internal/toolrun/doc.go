// Package toolrun is the one engine that runs other people's programs on exactly a change's head
// or base: compilers, linters and formatters.
//
// All checks of a run share one session, which looks at the disk once and has one mirror and one
// pool of workers. A View is one snapshot of the change, and a Checkout is that snapshot as real
// files: the mirror, or the working tree if that equals it and the program is known to write nothing.
//
// Most checks give a Planner to Check. It answers the planned Jobs from the cache or runs them, runs
// the base if the head has findings, and refuses a subtraction that could hide something.
//
// Anything else, such as running a generator and reading what it wrote, takes the parts directly:
//
//	head, done := toolrun.Open(ctx, pass)
//	defer done()
//	err := head.InMirror(ctx, toolrun.Step{Name: "protoc", Writes: true}, func(ctx context.Context, c *toolrun.Checkout) error {
//		if _, err := c.Shell(ctx, ".", "make proto"); err != nil {
//			return err
//		}
//		changed, err := c.Changed(ctx)
//		...
//	})
//
// View.Key, View.Recall and View.Remember keep a result for the next run.
package toolrun
