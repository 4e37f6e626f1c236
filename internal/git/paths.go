package git

import (
	"context"
	"slices"
	"strings"
)

// ChangedPaths compares two commits path by path: it pairs no renames.
func (r *Repo) ChangedPaths(ctx context.Context, base, head string) ([]Delta, error) {
	return r.unpaired(ctx, []string{"diff-tree", r.treeish(base), head})
}

func (r *Repo) unpaired(ctx context.Context, command []string, under ...string) ([]Delta, error) {
	flags := []string{"-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", "--"}
	fields, err := r.literal().fields(ctx, slices.Concat(command, flags, under)...)
	if err != nil {
		return nil, err
	}
	return parseRawDiff(fields)
}

// StagedFiles is Files for the commit that git is about to make.
func (r *Repo) StagedFiles(ctx context.Context, under ...string) ([]Entry, error) {
	index, err := r.IndexEntries(ctx, under...)
	if err != nil {
		return nil, err
	}
	files := make([]Entry, 0, len(index))
	needsDiff := slices.ContainsFunc(index, func(e IndexEntry) bool { return IsEmptyBlob(e.ID) || e.Conflict })
	if !needsDiff {
		for _, e := range index {
			files = append(files, e.Entry)
		}
		return files, nil
	}
	// Only the slower diff tells an empty file from a path of `git add -N`, which stays out of the commit.
	deltas, err := r.unpaired(ctx, []string{"diff-index", "--cached", "--ita-invisible-in-index", r.treeish("")}, under...)
	for _, d := range deltas {
		files = append(files, d.New)
	}
	return files, err
}

// NamesIn lists the paths directly in a commit's root and in the given folders of it.
func (r *Repo) NamesIn(ctx context.Context, commit string, folders []string) ([]string, error) {
	args := []string{"ls-tree", "-z", "-t", "--name-only", "--full-tree", commit, "--", "./"}
	for _, folder := range folders {
		args = append(args, folder+"/")
	}
	return r.literal().fields(ctx, args...)
}

// IgnoredOnDisk maps those of the paths that are on disk and match an ignore rule to the file that
// holds the rule.
func (r *Repo) IgnoredOnDisk(ctx context.Context, paths []string) (map[string]string, error) {
	kinds, err := r.DiskKinds(paths)
	var present []string
	for i, kind := range kinds {
		if kind == Regular || kind == Symlink {
			// The dot keeps git from reading a leading colon as pathspec magic.
			present = append(present, "./"+paths[i])
		}
	}
	if err != nil || len(present) == 0 {
		return nil, err
	}
	out, err := r.with("GIT_FLUSH=0").run(ctx, terminated(present), "check-ignore", "--no-index", "--verbose", "-z", "--stdin")
	if err != nil && !exitedWith(err, 1) {
		return nil, err
	}
	ignored := map[string]string{}
	// A record is the rule's file, line and pattern, then the path.
	for record := range slices.Chunk(strings.Split(string(out), "\x00"), 4) {
		if len(record) == 4 && !strings.HasPrefix(record[2], "!") {
			ignored[strings.TrimPrefix(record[3], "./")] = record[0]
		}
	}
	return ignored, nil
}

// LastChange returns the latest commit, from the given one back, that changed anything at or below
// a literal path, or "" if none did.
func (r *Repo) LastChange(ctx context.Context, commit, path string) (string, error) {
	return r.literal().line(ctx, "rev-list", "--max-count=1", commit, "--", path)
}

// Message is a commit's message.
type Message struct {
	Commit, Text string
}

// MessagesHolding returns, oldest first, the messages of the commits after base up to head that
// hold a word in any letter case.
func (r *Repo) MessagesHolding(ctx context.Context, base, head, word string) ([]Message, error) {
	fields, err := r.fields(ctx, "rev-list", "--reverse", "--encoding=UTF-8", "--fixed-strings", "--regexp-ignore-case",
		"--grep="+word, "--format=%x00%H%x00%B%x00", head, "^"+base, "--")
	var messages []Message
	for record := range slices.Chunk(fields, 3) {
		if len(record) == 3 {
			messages = append(messages, Message{record[1], record[2]})
		}
	}
	return messages, err
}
