package git

import (
	"context"
	"io"
	"slices"
	"strings"
)

// PackIndex makes a commit of the index on top of HEAD, and writes a pack of all that HEAD lacks of it.
// It adds objects, so r should be a Scratch's.
func (r *Repo) PackIndex(ctx context.Context, pack io.Writer) (commit string, err error) {
	tree, err := r.line(ctx, slices.Concat(scratchConfig, []string{"write-tree", "--missing-ok"})...)
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "The files on disk", tree}
	known := ""
	if r.Head != "" {
		args = append(args, "-p", r.Head)
		known = "^" + r.Head + "\n"
	}
	signed := r.with("GIT_AUTHOR_NAME=Gatepost", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=Gatepost", "GIT_COMMITTER_EMAIL=")
	commit, err = signed.line(ctx, slices.Concat(scratchConfig, args)...)
	if err != nil {
		return "", err
	}
	_, err = r.runTo(ctx, strings.NewReader(commit+"\n"+known), pack, "pack-objects", "--quiet", "--revs", "--stdout", "--window=0", "--compression=1")
	return commit, err
}

// Unpack adds the objects of a pack. r should be a Scratch's.
func (r *Repo) Unpack(ctx context.Context, pack io.Reader) error {
	_, err := r.run(ctx, pack, slices.Concat(scratchConfig, []string{"unpack-objects", "-q"})...)
	return err
}
