package git

import (
	"context"
	"fmt"
	"slices"
)

// Environ is the environment in which another process sees the scratch index as the repository's.
func (s *Scratch) Environ() []string { return slices.Clone(s.env) }

// Add runs `git add` with a user's arguments, from a folder of the working tree.
func (s *Scratch) Add(ctx context.Context, dir string, args []string) error {
	_, err := s.from(dir).run(ctx, nil, slices.Concat(scratchConfig, []string{"add"}, args)...)
	return err
}

// Remove is Add for `git rm`. It leaves the files on disk.
func (s *Scratch) Remove(ctx context.Context, dir string, args []string) error {
	// Given last, --cached outranks anything in the user's options.
	end := slices.IndexFunc(args, func(arg string) bool { return arg == "--" || arg == "--end-of-options" })
	if end < 0 {
		end = len(args)
	}
	_, err := s.from(dir).run(ctx, nil, slices.Concat(scratchConfig, []string{"rm", "--cached"}, args[:end], []string{"--cached", "--force"}, args[end:])...)
	return err
}

// KeepOnly unstages every change that the pathspecs do not match, as `git commit --only` does.
func (s *Scratch) KeepOnly(ctx context.Context, dir string, pathspecs []string) error {
	diff := []string{"diff-index", "--cached", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", s.treeish(s.Head), "--"}
	kept := map[string]bool{}
	if len(pathspecs) > 0 {
		fields, err := s.from(dir).fields(ctx, append(diff, pathspecs...)...)
		if err != nil {
			return err
		}
		for record := range slices.Chunk(fields, 2) {
			kept[record[1]] = true
		}
	}
	fields, err := s.fields(ctx, diff...)
	if err != nil {
		return err
	}
	deltas, err := parseRawDiff(fields)
	if err != nil {
		return err
	}
	var restored []string
	for _, d := range deltas {
		switch {
		case kept[d.Old.Path] || kept[d.New.Path]:
		case d.Old.Path == "":
			restored = append(restored, fmt.Sprintf("0 %s\t%s", d.New.ID, d.New.Path))
		default:
			restored = append(restored, fmt.Sprintf("%o %s\t%s", d.Old.Mode, d.Old.ID, d.Old.Path))
		}
	}
	if len(restored) > 0 {
		_, err = s.run(ctx, terminated(restored), slices.Concat(scratchConfig, []string{"update-index", "-z", "--index-info"})...)
	}
	return err
}

// from returns the repository with its commands run in dir, from where git reads pathspecs.
func (r *Repo) from(dir string) *Repo {
	derived := *r
	derived.Root = dir
	return &derived
}
