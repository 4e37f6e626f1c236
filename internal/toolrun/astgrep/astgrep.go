// Package astgrep matches syntax patterns against texts, with the ast-grep program.
//
// The texts are written to a temporary folder under made-up names, so that no ignore file, sgconfig.yml
// or suppression comment of the repository has a say. One process matches all patterns in all languages.
package astgrep

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text"
)

// Pattern is code with metavariables, and what may take its place.
type Pattern struct {
	// Name is for messages.
	Name, Code string
	Replace    *string
}

// File is a decoded text, whose Path gives its language, and the indexes of the patterns to look for.
type File struct {
	Path     string
	Content  []byte
	Patterns []int
}

// Match is one place where a pattern matches, by their indexes. Start and End are byte offsets, and
// Line and Column count from 1.
type Match struct {
	File, Pattern            int
	Start, End, Line, Column int
	Replacement              *string
}

// Result is all matches, and the files with a pattern that is not code of their language.
type Result struct {
	Matches []Match
	Foreign map[int][]string
}

// Program is an installed ast-grep.
type Program struct{ path string }

// Find looks for ast-grep among the packages installed at a repository's root, and then on PATH.
func Find(root string) (Program, error) {
	path, err := proc.LookInProject(root, ".", "ast-grep")
	if err != nil {
		return Program{}, errors.New("bans by `syntax` need ast-grep, which is not installed: `npm install --save-dev @ast-grep/cli` or `pip install ast-grep-cli`")
	}
	return Program{path}, nil
}

// query is one pattern in one language.
type query struct {
	pattern  int
	language string
}

// search is one call of Search.
type search struct {
	Program
	dir      string
	patterns []Pattern
	files    []File
}

// errPattern is wrapped when ast-grep cannot parse a pattern.
var errPattern = errors.New("ast-grep cannot parse it")

// Search matches the patterns against files for which Reads is true. A pattern that is code in no
// language is an error.
func (p Program) Search(ctx context.Context, patterns []Pattern, files []File) (Result, error) {
	dir, err := os.MkdirTemp("", "gatepost-syntax-")
	if err != nil {
		return Result{}, fmt.Errorf("make a folder for ast-grep: %w", err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	s := search{p, dir, patterns, files}
	queries, err := s.layOut()
	if err != nil {
		return Result{}, err
	}
	matches, err := s.scan(ctx, queries, "files")
	if !errors.Is(err, errPattern) {
		return Result{Matches: matches}, err
	}
	result := Result{Foreign: map[int][]string{}}
	var valid []query
	for _, q := range queries {
		_, err := s.scan(ctx, []query{q}, "empty")
		if err == nil {
			valid = append(valid, q)
			continue
		}
		if !errors.Is(err, errPattern) || !s.parsesAnywhere(ctx, q.pattern) {
			return Result{}, fmt.Errorf("%s: %w", patterns[q.pattern].Name, err)
		}
		for _, f := range files {
			if slices.Contains(f.Patterns, q.pattern) && slices.Contains(languagesOf(f.Path), q.language) {
				result.Foreign[q.pattern] = append(result.Foreign[q.pattern], f.Path)
			}
		}
	}
	result.Matches, err = s.scan(ctx, valid, "files")
	return result, err
}

func (s search) parsesAnywhere(ctx context.Context, pattern int) bool {
	return slices.ContainsFunc(languages, func(l language) bool {
		_, err := s.scan(ctx, []query{{pattern, l.name}}, "empty")
		return err == nil
	})
}

// layOut writes the files, each named by its index, and returns the queries that they need.
func (s search) layOut() ([]query, error) {
	// A config of our own keeps ast-grep from looking for one in the folders above.
	err := errors.Join(
		os.WriteFile(filepath.Join(s.dir, "sgconfig.yml"), []byte("ruleDirs: []\n"), 0o600),
		os.Mkdir(filepath.Join(s.dir, "files"), 0o700), os.Mkdir(filepath.Join(s.dir, "empty"), 0o700))
	var queries []query
	for i, f := range s.files {
		if isTooLong(f.Content) {
			return nil, fmt.Errorf("%s is too long for ast-grep: list it under `exclude` to let it through", f.Path)
		}
		for ending, content := range copiesOf(f.Path, legible(f.Content)) {
			err = errors.Join(err, os.WriteFile(filepath.Join(s.dir, "files", strconv.Itoa(i)+ending), content, 0o600))
		}
		for _, pattern := range f.Patterns {
			for _, name := range languagesOf(f.Path) {
				if !slices.Contains(queries, query{pattern, name}) {
					queries = append(queries, query{pattern, name})
				}
			}
		}
	}
	if err != nil {
		return nil, fmt.Errorf("write the files for ast-grep: %w", err)
	}
	return queries, nil
}

// isTooLong is true of the files that ast-grep passes over without a word.
func isTooLong(content []byte) bool {
	return len(content) > 3_000_000 && bytes.Count(content, []byte("\n")) >= 200_000
}

// A comment with the first word would hide a match. The second has its length, and means nothing.
const (
	suppression = "ast-grep-ignore"
	disarmed    = "ast-grep-ignorE"
)

// legible keeps every offset, but has nothing that would make ast-grep skip the file or a line.
func legible(content []byte) []byte {
	out := bytes.ReplaceAll(content, []byte(suppression), []byte(disarmed))
	for at, r := range string(out) {
		isInvalid := r == '\uFFFD' && !bytes.HasPrefix(out[at:], []byte("\uFFFD"))
		if r == 0 || isInvalid {
			out[at] = '_'
		}
	}
	return out
}

func (s search) scan(ctx context.Context, queries []query, folder string) ([]Match, error) {
	if len(queries) == 0 {
		return nil, nil
	}
	var rules [][]byte
	for _, q := range queries {
		data, err := json.Marshal(ruleFor(q, s.patterns[q.pattern]))
		if err != nil {
			return nil, fmt.Errorf("write a rule for ast-grep: %w", err)
		}
		rules = append(rules, data)
	}
	if err := os.WriteFile(filepath.Join(s.dir, "rules.yml"), bytes.Join(rules, []byte("\n---\n")), 0o600); err != nil {
		return nil, fmt.Errorf("write the rules for ast-grep: %w", err)
	}
	out, err := proc.Run(ctx, proc.Command{
		Args: []string{s.path, "scan", "--rule", "rules.yml", "--json=stream", "--no-ignore=parent", "--no-ignore=vcs", "--no-ignore=global", folder},
		Dir:  s.dir, Timeout: 5 * time.Minute, MaxOutput: 512 << 20,
	})
	const badRule = 8
	complaints := strings.Split(strings.TrimSpace(string(out.Stderr)), "\n")
	cause := text.Clip(strings.TrimLeft(complaints[len(complaints)-1], "╰▻ "), 300)
	switch {
	case err != nil:
		return nil, err
	case out.Code == badRule:
		return nil, fmt.Errorf("%w: %s", errPattern, cause)
	case out.Code != 0:
		return nil, fmt.Errorf("ast-grep exited with code %d: %s", out.Code, cause)
	}
	return s.read(out.Stdout)
}

// reported is a match as ast-grep prints it.
type reported struct {
	File, RuleID string
	Replacement  *string
	Range        struct {
		ByteOffset struct{ Start, End int }
		Start      struct{ Line, Column int }
	}
}

func (s search) read(output []byte) ([]Match, error) {
	var matches []Match
	for line := range bytes.Lines(output) {
		var r reported
		if err := json.Unmarshal(line, &r); err != nil {
			return nil, fmt.Errorf("read ast-grep's output: %w", err)
		}
		m := Match{Start: r.Range.ByteOffset.Start, End: r.Range.ByteOffset.End, Line: r.Range.Start.Line + 1, Column: r.Range.Start.Column + 1}
		_, err := fmt.Sscanf(filepath.Base(r.File)+" "+r.RuleID, "%d%s %d", &m.File, new(string), &m.Pattern)
		inFile := err == nil && m.File >= 0 && m.File < len(s.files) && 0 <= m.Start && m.Start <= m.End && m.End <= len(s.files[m.File].Content)
		if !inFile {
			return nil, fmt.Errorf("ast-grep reported a match that is in none of its files: %s", text.Clip(r.File, 100))
		}
		if r.Replacement != nil {
			m.Replacement = new(strings.ReplaceAll(*r.Replacement, disarmed, suppression))
		}
		if slices.Contains(s.files[m.File].Patterns, m.Pattern) {
			matches = append(matches, m)
		}
	}
	return matches, nil
}
