package diagnostic

import (
	"cmp"
	"context"
	"fmt"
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
		if f.File != "" {
			d.at.place(f)
			inFile[f.File] = append(inFile[f.File], i)
		} else if !paths.isRoot(d.path) {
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
	return findings, r.refine(ctx, origin.Snapshot, findings, inFile)
}

// Unlinted lists the files on which the tool gave up because they do not parse or compile.
// "." stands for every file.
func (r *Run) Unlinted(ctx context.Context, origin Origin) []string {
	paths := newResolver(ctx, origin)
	files := make([]string, len(r.stoppedAt))
	for i, spelled := range r.stoppedAt {
		files[i] = cmp.Or(paths.resolve(spelled), spelled)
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
func (r *Run) refine(ctx context.Context, s *change.Snapshot, findings []finding.Finding, inFile map[string][]int) error {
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
		src := newSource(content.Data)
		for _, i := range inFile[entries[n].Path] {
			src.place(&findings[i], r.diagnostics[i].at)
			src.suggest(&findings[i], r.diagnostics[i].fix)
		}
		return nil
	})
}
