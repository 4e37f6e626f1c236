package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MergeText makes in ours the edits that lead from base to theirs. It reports false if they collide
// with those that lead to ours, or if the texts are binary.
func (r *Repo) MergeText(ctx context.Context, ours, base, theirs []byte) (merged []byte, ok bool, err error) {
	err = withFiles([][]byte{ours, base, theirs}, func(names []string) (err error) {
		merged, err = r.run(ctx, nil, append([]string{"merge-file", "--stdout", "--quiet"}, names...)...)
		return err
	})
	// The exit code counts the conflicts, and is 255 for binary files.
	var refusal *Error
	if errors.As(err, &refusal) && refusal.Code > 0 {
		return nil, false, nil
	}
	return merged, err == nil, err
}

// AsCheckedOut returns the bytes that a checkout would write for each file, after its line endings
// and filters. The files must be sorted by path.
func (r *Repo) AsCheckedOut(ctx context.Context, files []Entry) (map[string][]byte, error) {
	contents := make(map[string][]byte, len(files))
	err := withFolder(func(dir string) error {
		_, err := r.fieldsIn(ctx, r.Root, files, "checkout-index", "--all", "--prefix="+filepath.ToSlash(dir)+"/")
		if err != nil {
			return err
		}
		for _, file := range files {
			contents[file.Path], err = os.ReadFile(filepath.Join(dir, file.Path))
			if err != nil {
				return err
			}
		}
		return nil
	})
	return contents, err
}

// StoresLineFeeds reports, for each path, whether git turns its CRLF into LF when it is added.
func (r *Repo) StoresLineFeeds(ctx context.Context, paths []string) (map[string]bool, error) {
	autocrlf, _, err := r.Setting(ctx, "core.autocrlf")
	if err != nil {
		return nil, err
	}
	byDefault := slices.Contains([]string{"true", "yes", "on", "1", "input"}, strings.ToLower(autocrlf))
	out, err := r.run(ctx, terminated(paths), "check-attr", "-z", "--stdin", "text", "eol")
	converts := map[string]bool{}
	// Each path has two records of a path, a name and a value.
	for record := range slices.Chunk(strings.Split(string(out), "\x00"), 6) {
		if len(record) == 6 {
			text, eol := record[2], record[5]
			converts[record[0]] = text != "unset" && (text != "unspecified" || eol == "lf" || eol == "crlf" || byDefault)
		}
	}
	return converts, err
}

// PatchedPaths lists the files that the patch in a file would change.
func (r *Repo) PatchedPaths(ctx context.Context, patch string) ([]string, error) {
	records, err := r.fields(ctx, "apply", "--numstat", "-z", "--whitespace=nowarn", "--", patch)
	var paths []string
	for _, record := range records {
		// The counts of added and removed lines come first.
		parts := strings.SplitN(record, "\t", 3)
		paths = append(paths, parts[len(parts)-1])
	}
	return paths, err
}

// StashedEdits returns the unstaged edits in the latest stash, if that was made on HEAD. Old is
// what was staged then, and New what was on disk.
func (r *Repo) StashedEdits(ctx context.Context) ([]Delta, error) {
	answer, err := r.line(ctx, "rev-list", "--ignore-missing", "--no-walk", "--parents", "refs/stash", "--")
	ids := strings.Fields(answer)
	if err != nil || len(ids) < 3 || ids[1] != r.Head {
		return nil, err
	}
	disk, index := ids[0], ids[2]
	return r.ChangedPaths(ctx, index, disk)
}
