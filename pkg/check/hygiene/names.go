package hygiene

import (
	"context"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// windowsName returns a finding if Windows cannot create the file or a folder on the way to it.
func windowsName(file string) []finding.Finding {
	for name := range strings.SplitSeq(file, "/") {
		cause := whyNotOnWindows(name)
		if cause != "" {
			return []finding.Finding{{
				Rule: ruleWindowsName, File: file, Subject: name,
				Title: fmt.Sprintf("%q cannot exist on Windows: %s", name, cause),
				Hint:  "rename it with `git mv`, or no one on Windows can check this commit out",
			}}
		}
	}
	return nil
}

func whyNotOnWindows(name string) string {
	forbidden := strings.IndexFunc(name, func(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"\|?*`, r) })
	stem, _, _ := strings.Cut(name, ".")
	stem = strings.ToUpper(strings.TrimRight(stem, " "))
	isPort := len(stem) == 4 && (stem[:3] == "COM" || stem[:3] == "LPT") && '1' <= stem[3] && stem[3] <= '9'
	switch {
	case forbidden >= 0:
		return fmt.Sprintf("it holds %q", name[forbidden])
	case strings.HasSuffix(name, ".") || strings.HasSuffix(name, " "):
		return "it ends in a dot or a space"
	case isPort || slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, stem):
		return stem + " is the name of a device"
	}
	return ""
}

// prefixes yields the folders on the way to a file, outermost first, and then the file.
func prefixes(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(file) {
			if file[i] == '/' && !yield(file[:i]) {
				return
			}
		}
		yield(file)
	}
}

func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// caseClashes finds the added files and folders that differ from another only by letter case.
func caseClashes(ctx context.Context, c *change.Change, added []string) ([]finding.Finding, error) {
	suspected, err := mayClash(ctx, c, added)
	if err != nil || !suspected {
		return nil, err
	}
	files, err := c.Head.Files(ctx)
	if err != nil {
		return nil, err
	}
	isAdded := make(map[string]bool, len(added))
	for _, file := range added {
		isAdded[file] = true
	}
	// seen holds the paths that are old or have been judged, and spelling one of them for each folded path.
	seen := map[string]bool{}
	spelling := map[string]string{}
	for _, file := range files {
		if isAdded[file.Path] {
			continue
		}
		for prefix := range prefixes(file.Path) {
			seen[prefix] = true
			spelling[fold(prefix)] = prefix
		}
	}
	var findings []finding.Finding
	for _, file := range added {
		for prefix := range prefixes(file) {
			other, taken := spelling[fold(prefix)]
			if taken && !seen[prefix] {
				findings = append(findings, finding.Finding{
					Rule: ruleCaseClash, File: file, Subject: prefix,
					Title: fmt.Sprintf("%q and %q differ only by letter case", prefix, other),
					Hint:  "rename one with `git mv`: on macOS and Windows they are one name",
				})
			}
			if !taken {
				spelling[fold(prefix)] = prefix
			}
			seen[prefix] = true
		}
	}
	return findings, nil
}

// mayClash looks only at the base's folders on the way to the added paths, which spares nearly every
// commit a listing of the whole tree.
func mayClash(ctx context.Context, c *change.Change, added []string) (bool, error) {
	spelling := map[string]string{}
	for _, file := range added {
		for prefix := range prefixes(file) {
			other, taken := spelling[fold(prefix)]
			if taken && other != prefix {
				return true, nil
			}
			spelling[fold(prefix)] = prefix
		}
	}
	if len(added) == 0 || c.Base.Commit == "" {
		return false, nil
	}
	for queue := []git.Entry{{Path: ".", ID: c.Base.Commit}}; len(queue) > 0; queue = queue[1:] {
		children, err := git.From(c.Git).Children(ctx, queue[0].ID)
		if err != nil {
			return false, err
		}
		for _, child := range children {
			child.Path = path.Join(queue[0].Path, child.Path)
			wanted, onTheWay := spelling[fold(child.Path)]
			if onTheWay && wanted != child.Path {
				return true, nil
			}
			if onTheWay && child.Mode == git.Folder {
				queue = append(queue, child)
			}
		}
	}
	return false, nil
}
