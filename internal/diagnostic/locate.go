package diagnostic

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Origin is where a tool ran.
type Origin struct {
	// Root is the absolute path of the top of the tree that the tool saw.
	Root string
	// Dir is the folder it ran in: from Root, or absolute.
	Dir string
	// Snapshot is what the tree held. Without it paths are taken at their word, and fixes are dropped.
	Snapshot *change.Snapshot
}

// Locate returns the run's findings with paths from the repository's root, columns in characters
// and fixes as suggestions. Those that the tool set aside have a Status. A finding in a file
// outside the repository has no place, and names the file in its body.
func (r *Run) Locate(ctx context.Context, origin Origin) ([]finding.Finding, error) {
	paths := newResolver(ctx, origin)
	findings := make([]finding.Finding, len(r.diagnostics))
	inFile := map[string][]int{}
	var identities finding.Fingerprints
	for i := range r.diagnostics {
		d, f := &r.diagnostics[i], &findings[i]
		if d.ready != nil {
			*f = *d.ready
			// An audit's reviewer may give absolute paths. A saved result has had them resolved.
			if r.Reviewer == finding.FormatAudit && r.Saved == nil {
				refile(f, paths.resolve(f.File))
			}
			continue
		}
		*f = d.finding(paths.relativise(d.message))
		f.File = paths.resolve(d.path)
		switch {
		case d.isInCell(f.File):
			f.Body = strings.TrimSpace(d.cellPlace() + "\n" + f.Body)
		case f.File != "":
			d.at.place(f)
			inFile[f.File] = append(inFile[f.File], i)
		case !paths.isRoot(d.path):
			f.Body = strings.TrimSpace(fmt.Sprintf("In %s, outside the repository.\n%s", d.at.in(d.path), f.Body))
			f.Subject = d.path + " " + f.Subject
		}
		if d.identity != "" {
			f.Fingerprint = identities.Claim(finding.Fingerprint(f.Kind, f.File, r.Source+"/"+f.Rule, d.identity))
		}
	}
	if paths.err != nil || origin.Snapshot == nil {
		return findings, paths.err
	}
	return findings, r.refine(ctx, origin, findings, inFile)
}

// isInCell reports whether d's line is one of a notebook's code, and so none of the file's own.
// Secret scanners read a notebook as the JSON that it is.
func (d *diagnostic) isInCell(file string) bool {
	return strings.EqualFold(path.Ext(file), ".ipynb") && !d.secret
}

// cellPlace says where in a notebook the tool put d.
func (d *diagnostic) cellPlace() string {
	switch {
	case d.at.start.line <= 0:
		return ""
	case d.cell > 0:
		return fmt.Sprintf("In cell %d, line %d.", d.cell, d.at.start.line)
	}
	return fmt.Sprintf("At line %d, as the tool counts in a notebook.", d.at.start.line)
}

// Unlinted lists the files on which the tool gave up because they do not parse or compile.
// "." stands for every file.
func (r *Run) Unlinted(ctx context.Context, origin Origin) []string {
	paths := newResolver(ctx, origin)
	var files []string
	for i := range r.diagnostics {
		switch d := &r.diagnostics[i]; d.stop {
		case stopsAll:
			return []string{"."}
		case stopsFile:
			files = append(files, cmp.Or(paths.resolve(d.path), d.path))
		case goesOn:
		}
	}
	return files
}

// needsText reports whether the file must be read to place d or to make its suggestion.
func (d *diagnostic) needsText() bool {
	start := d.at.start
	columnMayDiffer := start.column > 1 && d.at.unit != characters
	return d.fix != nil || start.byOffset || columnMayDiffer
}

// refine does the part of locating that needs the text of the files. inFile lists the indexes of
// each file's findings.
func (r *Run) refine(ctx context.Context, origin Origin, findings []finding.Finding, inFile map[string][]int) error {
	s := origin.Snapshot
	var entries []change.Entry
	for file, indexes := range inFile {
		needed := slices.ContainsFunc(indexes, func(i int) bool { return r.diagnostics[i].needsText() })
		if !needed {
			continue
		}
		entry, err := s.Lookup(ctx, file)
		if err != nil {
			return err
		}
		if entry.Mode.IsFile() {
			entries = append(entries, entry)
		}
	}
	return s.Read(ctx, entries, func(n int, content change.Content) error {
		if content.Truncated() {
			return nil
		}
		file := entries[n].Path
		data, isCurrent := r.textSeen(origin, file, content.Data, inFile[file])
		src := newSource(data)
		for _, i := range inFile[file] {
			src.place(&findings[i], r.diagnostics[i].at)
			if isCurrent {
				src.suggest(&findings[i], r.diagnostics[i].fix)
			}
		}
		return nil
	})
}

// textSeen returns a file as the tool read it. Git may store line feeds where the disk has CRLF,
// which moves every offset. isCurrent is false if the tool is known to have read other text.
func (r *Run) textSeen(origin Origin, file string, stored []byte, indexes []int) (seen []byte, isCurrent bool) {
	hasOffsets := false
	for _, i := range indexes {
		d := &r.diagnostics[i]
		hasOffsets = hasOffsets || d.at.start.byOffset
		for _, e := range d.fix {
			if e.madeFor != "" {
				seen = []byte(e.madeFor)
				return seen, sameButForLineEndings(seen, stored)
			}
			hasOffsets = hasOffsets || e.start.byOffset
		}
	}
	if !hasOffsets || origin.Root == "" {
		return stored, true
	}
	name := filepath.Join(origin.Root, file)
	info, err := os.Lstat(name)
	mayHaveCRLF := err == nil && info.Mode().IsRegular() && info.Size() > int64(len(stored)) && info.Size() <= 2*int64(len(stored))
	if !mayHaveCRLF {
		return stored, true
	}
	onDisk, err := os.ReadFile(name)
	if err != nil || !sameButForLineEndings(onDisk, stored) {
		return stored, true
	}
	return onDisk, true
}

func sameButForLineEndings(a, b []byte) bool {
	withLineFeeds := func(data []byte) []byte {
		return bytes.ReplaceAll(bytes.TrimPrefix(data, []byte(utf8Mark)), []byte("\r\n"), []byte("\n"))
	}
	return bytes.Equal(withLineFeeds(a), withLineFeeds(b))
}
