package movecmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/internal/treegate/moves"
)

// Gate verifies a move whose folders are as the user typed them, prints the report in a --format,
// and returns the exit code as an error.
func Gate(ctx context.Context, streams terminal.Streams, request moves.Request, format string, diff bool) error {
	// Nearly all that is allocated lives to the end, so collecting early frees little.
	debug.SetGCPercent(800)
	repo, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	defer repo.Close()
	for _, folder := range []*string{&request.Old, &request.New} {
		*folder, err = fromRoot(repo, *folder)
		if err != nil {
			return err
		}
	}
	report, err := moves.Verify(ctx, repo, request)
	if err == nil && diff {
		report.Diff, err = moves.Diff(ctx, repo, request, report)
	}
	if err != nil {
		return err
	}
	for _, warning := range report.Warnings {
		streams.Warnf("warning: %s\n", text.Printable(warning))
	}
	if format == "json" {
		err = terminal.WriteJSON(streams.Out, report)
	} else {
		err = printReport(streams, request.Move, report)
	}
	if err == nil && len(report.Findings) > 0 {
		return terminal.Exit(1)
	}
	return err
}

// fromRoot turns a folder as the user typed it into a path from the repository's root.
func fromRoot(repo *git.Repo, folder string) (string, error) {
	switch {
	case folder == "":
		// An unset variable in a script must not stand for the current folder.
		return "", errors.New(`a folder's name is empty: write "." for the current one`)
	case repo.Root != "":
		return git.RepositoryPath(repo.Root, folder)
	case !filepath.IsLocal(folder):
		return "", fmt.Errorf("%s is outside the repository", folder)
	}
	return path.Clean(filepath.ToSlash(folder)), nil
}

func printReport(streams terminal.Streams, m moves.Move, r *moves.Report) error {
	if len(r.Findings) == 0 {
		streams.Printf("move-integrity: %s byte-identical\n", text.Count(r.Checked, "file"))
	}
	for _, f := range r.Excused {
		streams.Printf("allowed: %s\n", text.Printable(f.String()))
	}
	if len(r.Findings) == 0 {
		return nil
	}
	printDiff(streams, r.Diff)
	out := bufio.NewWriter(streams.Err)
	streams.Err = out
	for _, f := range r.Findings {
		streams.Warnf("%s\n", text.Printable(f.String()))
	}
	streams.Warnf("move-integrity: %s in a move of %s\n", text.Count(len(r.Findings), "fault"), text.Count(r.Checked, "file"))
	for _, hint := range hints(m, r) {
		streams.Warnf("hint: %s\n", text.Printable(hint))
	}
	return out.Flush()
}

// hints says what to do about a report's findings.
func hints(m moves.Move, r *moves.Report) []string {
	counts := map[moves.Kind]int{}
	for _, f := range r.Findings {
		counts[f.Kind]++
	}
	hints := []string{"excuse an intended edit with --allow GLOB, matched inside the moved folder; --diff shows what changed"}
	nothingArrived := counts[moves.Missing] == r.Checked && len(r.Excused) == 0
	restore := m.RestoreCommand(r.Commit, r.Findings, r.Allowed)
	switch {
	case nothingArrived: // The restore command needs the new folder to exist.
		hints = append(hints, "no file arrived at "+m.New+": check its spelling, and that the move has reached what --to names")
	case restore != "":
		hints = append(hints, "to restore the files: "+restore)
	}
	if counts[moves.Ignored] > 0 {
		hints = append(hints, "git ignores some files at the new place: `git check-ignore -v FILE` names the rule, and `git add --force FILE` overrides it")
	}
	if counts[moves.Leftover] > 0 {
		hints = append(hints, "some files are still at the old place: `git rm` them")
	}
	if counts[moves.CaseClash] > 0 {
		hints = append(hints, "two names differ only in letter case, which most disks on macOS and Windows cannot hold: settle on one")
	}
	return hints
}

// printDiff escapes control characters for a terminal. Anywhere else, such as a pager or a log, it
// keeps the tabs and line endings that a patch needs. The JSON has the exact text.
func printDiff(streams terminal.Streams, diff string) {
	if !terminal.IsTerminal(streams.Out) {
		streams.Printf("%s", text.Inert(diff))
		return
	}
	for line := range strings.Lines(diff) {
		streams.Printf("%s\n", text.Printable(strings.TrimSuffix(line, "\n")))
	}
}
