package golang

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/finding"
)

// listed is a package as go list prints it. Export is set if it compiled.
type listed struct {
	ImportPath, Name, Dir, Export     string
	Standard, DepOnly                 bool
	Imports                           []string
	GoFiles, CgoFiles, IgnoredGoFiles []string
	SFiles                            []string
	Error                             *listError
	DepsErrors                        []*listError
}

var mainFunc = lazy.Regexp(`(?m)(?:^|;|\*/)\s*func\s+main\b`)

// lacksMain reports whether a command that compiles has no main on any platform, which only the
// linker would notice.
func (p *listed) lacksMain() bool {
	files := slices.Concat(p.GoFiles, p.CgoFiles)
	isForTests := strings.HasSuffix(p.ImportPath, ".test") || strings.HasSuffix(p.ImportPath, "]")
	if p.Name != "main" || p.Export == "" || isForTests || len(files) == 0 {
		return false
	}
	return !slices.ContainsFunc(append(files, p.IgnoredGoFiles...), func(name string) bool {
		code, err := os.ReadFile(filepath.Join(p.Dir, name))
		return err != nil || mainFunc().Match(code)
	})
}

type listError struct {
	ImportStack []string
	Pos, Err    string
}

// build turns the packages that go list printed in dir into a report.
type build struct {
	ctx      context.Context
	checkout *toolrun.Checkout
	dir      string
	// tags are the build tags that were added for changed files.
	tags     string
	packages []*listed
	byPath   map[string]*listed

	// read holds the findings in each error. Every dependant of a package repeats its error.
	read     map[[2]string][]finding.Finding
	findings []finding.Finding
	failures []error
}

func newBuild(ctx context.Context, checkout *toolrun.Checkout, dir string, packages []*listed, tags string) *build {
	b := &build{
		ctx: ctx, checkout: checkout, dir: dir, tags: tags, packages: packages,
		byPath: map[string]*listed{}, read: map[[2]string][]finding.Finding{},
	}
	if tags != "" {
		b.packages = slices.DeleteFunc(slices.Clone(packages), (*listed).isNeverBuilt)
	}
	for _, p := range packages {
		b.byPath[p.ImportPath] = p
	}
	return b
}

func (b *build) report() (toolrun.Report, error) {
	var report toolrun.Report
	for _, p := range b.packages {
		if p.DepOnly {
			continue
		}
		own := b.findingsIn(p, p.Error)
		var inherited []finding.Finding
		for _, e := range p.DepsErrors {
			inherited = append(inherited, b.findingsIn(p, e)...)
		}
		// A tag often marks a program whose main a tool supplies, as mage does.
		if b.tags == "" && p.lacksMain() {
			b.findingsIn(p, &listError{ImportStack: []string{p.ImportPath}, Err: "function main is undeclared in the main package"})
		}
		// The generated main of a test adds nothing to check.
		if p.Export != "" || strings.HasSuffix(p.ImportPath, ".test") {
			continue
		}
		stoppedEarly := slices.ContainsFunc(own, func(f finding.Finding) bool { return f.Rule != ruleCompile })
		if len(own) > 0 && !stoppedEarly {
			continue
		}
		causes := slices.Concat(inherited, own)
		if len(causes) > 0 {
			name, _, _ := strings.Cut(p.ImportPath, " ")
			gap := toolrun.GapOf(fmt.Sprintf("%s was not checked because of an old error in %s: fix that first", name, toolrun.Where(causes[0])), causes)[0]
			gap.Dirs = b.reach(p)
			report.Gaps = append(report.Gaps, gap)
		}
	}
	if len(b.failures) > 0 {
		// What follows from a missing dependency says nothing about the change.
		return toolrun.Report{Findings: slices.DeleteFunc(b.findings, func(f finding.Finding) bool { return f.Rule == ruleImport })},
			errors.Join(b.failures[:min(len(b.failures), 3)]...)
	}
	report.Findings = b.findings
	return report, nil
}

// markRead adds the files of the packages, by their paths from the root.
func (b *build) markRead(read map[string]bool) {
	for _, p := range b.packages {
		if dir, inside := b.checkout.Locate(b.dir, p.Dir); inside {
			for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
				read[path.Join(dir, name)] = true
			}
		}
	}
}

// reach lists the repository's folders that hold a package and all that it imports.
func (b *build) reach(p *listed) []string {
	var dirs []string
	seen := map[*listed]bool{p: true}
	for queue := []*listed{p}; len(queue) > 0; queue = queue[1:] {
		dir, inside := b.checkout.Locate(b.dir, queue[0].Dir)
		if !inside || queue[0].Dir == "" {
			continue
		}
		dirs = append(dirs, dir)
		for _, name := range queue[0].Imports {
			next := b.byPath[name]
			if next != nil && !seen[next] && !next.Standard {
				seen[next] = true
				queue = append(queue, next)
			}
		}
	}
	return dirs
}

// findingsIn reads an error that p has or inherits. One that is no fault of the code is a failure.
func (b *build) findingsIn(p *listed, e *listError) []finding.Finding {
	if e == nil {
		return nil
	}
	key := [2]string{e.Pos, e.Err}
	if e.Pos == "" && len(e.ImportStack) > 0 {
		key[0] = e.ImportStack[len(e.ImportStack)-1]
	}
	found, known := b.read[key]
	if known {
		return found
	}
	switch {
	case isUnavailable(e.Err):
		b.failures = append(b.failures, fmt.Errorf("dependencies are not installed (run `go mod download`): %s", b.checkout.Scrub(e.Err)))
	case e.Pos != "":
		found = b.parse(p, e, e.Pos+": "+e.Err)
		for i := range found {
			// The package did not get as far as the type checker.
			if found[i].Rule == ruleCompile {
				found[i].Rule = rulePackage
			}
		}
	default:
		found = b.parse(p, e, e.Err)
	}
	if len(found) == 0 && !isUnavailable(e.Err) {
		if f, ok := b.unplaced(p, e); ok {
			found = append(found, f)
		} else {
			b.failures = append(b.failures, errors.New(b.checkout.Scrub(strings.TrimSpace(e.Err))))
		}
	}
	for i := range found {
		if b.tags != "" {
			found[i].Body = strings.TrimSpace(found[i].Body + "\nwith -tags " + b.tags)
		}
	}
	b.read[key] = found
	b.findings = append(b.findings, found...)
	return found
}

// isUnavailable recognises a module that could not be downloaded.
func isUnavailable(message string) bool {
	if strings.HasPrefix(message, "# ") || strings.HasPrefix(message, "cannot find module providing package") {
		return false
	}
	return slices.ContainsFunc([]string{"module lookup disabled", `Get "`, "reading http", "reading file:", "git ls-remote", "verifying module"},
		func(sign string) bool { return strings.Contains(message, sign) })
}

// unplaced puts a fault of a whole package, such as an import cycle, on the package's first file.
func (b *build) unplaced(p *listed, e *listError) (finding.Finding, bool) {
	p = b.culprit(p, e)
	dir, inside := b.checkout.Locate(b.dir, p.Dir)
	// What starts with "#" is the output of a compiler that broke down.
	if !inside || p.Dir == "" || strings.HasPrefix(e.Err, "# ") {
		return finding.Finding{}, false
	}
	title, body, _ := strings.Cut(b.checkout.Scrub(e.Err), "\n")
	if strings.Contains(title, "import cycle") {
		body = strings.Join(e.ImportStack, " imports ")
	}
	f := finding.Finding{Rule: rulePackage, File: dir, Title: title, Body: body}
	if files := slices.Concat(p.GoFiles, p.CgoFiles); len(files) > 0 {
		f.File = path.Join(dir, files[0])
	}
	return f, true
}

// culprit returns the package that has an error, which p may only inherit.
func (b *build) culprit(p *listed, e *listError) *listed {
	first, _, _ := strings.Cut(e.Err, "\n")
	if name, isCompilers := strings.CutPrefix(first, "# "); isCompilers {
		return cmp.Or(b.byPath[name], p)
	}
	if len(e.ImportStack) > 0 {
		return cmp.Or(b.byPath[e.ImportStack[len(e.ImportStack)-1]], p)
	}
	return p
}
