package move

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/treegate/moves"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
)

const trailerKey = "Move-Allow"

// allow is one statement that an edit is intended.
type allow struct {
	glob string
	// origin says where it was stated.
	origin    string
	isTrailer bool
	// invalid says why the glob cannot be used.
	invalid error
	// excused collects the new paths of the files that it excused.
	excused []string
}

type allowList []*allow

// loadAllows lists the config's globs first, so that a trailer counts as used only if it is needed.
func loadAllows(ctx context.Context, pass *check.Pass, message string) (allows allowList, err error) {
	for _, pattern := range pass.Config.Moves.Allow {
		allows = append(allows, &allow{glob: pattern, origin: "moves.allow: " + pattern})
	}
	messages := []git.Message{{Text: message}}
	c := pass.Change
	if c.Comparison == change.Commits {
		messages, err = git.From(c.Git).MessagesHolding(ctx, c.Base.Commit, c.Head.Commit, trailerKey)
		if err != nil {
			return nil, fmt.Errorf("read the %s trailers: %w", trailerKey, err)
		}
	}
	for _, m := range messages {
		for _, pattern := range trailers(m.Text) {
			origin := trailerKey + ": " + pattern
			if m.Commit != "" {
				origin += fmt.Sprintf(" (commit %.7s)", m.Commit)
			}
			allows = append(allows, &allow{glob: pattern, origin: origin, isTrailer: true, invalid: glob.Validate(pattern)})
		}
	}
	return allows, nil
}

// trailers returns the globs that a commit message allows. They may be in any paragraph, since a
// squash leaves them in the middle, and indented, as `git merge --squash` quotes them.
func trailers(message string) (globs []string) {
	for _, line := range text.Lines(text.Decode([]byte(message))) {
		// Below this line of `git commit --verbose` is the diff, which git cuts off.
		if strings.HasSuffix(line, " ------------------------ >8 ------------------------") {
			break
		}
		key, value, found := strings.Cut(line, ":")
		if !found || !strings.EqualFold(strings.TrimSpace(key), trailerKey) {
			continue
		}
		globs = append(globs, unquote(strings.TrimSpace(value)))
	}
	return globs
}

// unquote drops a pair of quotes or backticks around a value.
func unquote(value string) string {
	last := len(value) - 1
	isQuoted := last > 1 && value[0] == value[last] && strings.Contains("'\"`", value[:1])
	if isQuoted {
		return value[1:last]
	}
	return value
}

// excuse returns the origin of the first glob that matches a fault's path inside the moved folder,
// or its whole old or new path; or "" if none does.
func (l allowList) excuse(f moves.Fault) string {
	for _, a := range l {
		if a.invalid == nil && (glob.Match(a.glob, f.Inside) || glob.Match(a.glob, f.Path) || glob.Match(a.glob, f.NewPath)) {
			a.excused = append(a.excused, f.NewPath)
			return a.origin
		}
	}
	return ""
}

// notes says what each trailer did, and what the config excused.
func (l allowList) notes() (notes []string) {
	for _, a := range l {
		files := slices.Compact(a.excused)
		switch {
		case a.invalid != nil:
			notes = append(notes, fmt.Sprintf("%s does not count: %v", a.origin, a.invalid))
		case len(files) > 0:
			notes = append(notes, fmt.Sprintf("%s excused %s: %s", a.origin, text.Count(len(files), "file"), text.List(files, 10)))
		case a.isTrailer:
			notes = append(notes, a.origin+" excused nothing")
		}
	}
	return notes
}
