package command

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/gatepost/gatepost/internal/project/jsonc"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
)

// fixFlags make the common linters and formatters mend files in place.
var fixFlags = []string{"--fix", "--fix-only", "--write", "--apply", "--autocorrect", "--autocorrect-all", "--in-place"}

// fixes reports whether the command, or a package.json script that it names, asks a tool to mend files.
func (e entry) fixes(ctx context.Context, v *toolrun.View) bool {
	words := e.words()
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, word) }) {
		// A manifest that cannot be read makes the package manager fail, with its own message.
		data, _ := v.Text(ctx, v.Nearest(ctx, e.Dir, "package.json"))
		manifest, _ := jsonc.Decode[struct{ Scripts map[string]string }](string(data))
		for i := 0; i < len(words); i++ {
			script := manifest.Scripts[words[i]]
			delete(manifest.Scripts, words[i])
			words = append(words, wordsOf(script)...)
		}
	}
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(fixFlags, word) })
}

// watch notes how the change's files stand in the mirror. The function that it returns fails if one
// of them no longer holds the head's content, since a tool does not report what it has mended.
// In the working tree there is nothing to note: the runner repeats in the mirror a run that altered it.
func watch(checkout *toolrun.Checkout) func(context.Context) error {
	var versions []string
	if !checkout.InPlace() && checkout.Snapshot == checkout.Change.Head {
		for _, file := range checkout.Touched {
			versions = append(versions, toolrun.FileVersion(checkout.Path(file)))
		}
	}
	return func(ctx context.Context) error {
		var rewritten []string
		for i, version := range versions {
			file := checkout.Touched[i]
			if toolrun.FileVersion(checkout.Path(file)) == version || checkout.Config.Excludes(file) {
				continue
			}
			// A symbolic link stands for its target, which is looked at if the change touches it.
			if info, err := os.Lstat(checkout.Path(file)); !checkout.Has(ctx, file) || err == nil && !info.Mode().IsRegular() {
				continue
			}
			was, err := checkout.Snapshot.ReadFile(ctx, file)
			if err != nil {
				return err
			}
			if now, err := os.ReadFile(checkout.Path(file)); err != nil || !bytes.Equal(was, now) {
				rewritten = append(rewritten, file)
			}
		}
		if len(rewritten) == 0 {
			return nil
		}
		return fmt.Errorf("it rewrites %s, so its report is not about what is being committed: make the command only check, without --fix or the like",
			text.List(rewritten, 3))
	}
}
