package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/pkg/finding"
)

// reservedNames are the sources that Gatepost itself provides, and the word for no check.
var reservedNames = []string{"bans", "typecheck", "tools", "cycles", "move", "format", "none"}

// formatters are the values of a format entry's `use`.
var formatters = []string{"gofmt", "prettier", "biome", "ruff", "black", "rustfmt", "none"}

// presets are the built-in bans. Those that Default lacks run only where they are named.
var presets = []string{"conflict-markers", "private-keys", "focused-tests", "debuggers", "secrets"}

// regions are the values of a ban's `in`.
var regions = []string{"code", "comments", "strings"}

// checkValue applies the rule that a field's check tag names.
func checkValue(rule, value string) error {
	switch rule {
	case "glob":
		return cmp.Or(glob.Validate(value), checkReach(value))
	case "version":
		if value != "1" {
			return fmt.Errorf("this Gatepost reads version 1, not %s: upgrade it", value)
		}
	case "preset":
		if !slices.Contains(presets, value) {
			return fmt.Errorf("unknown preset %q: choose from %s, or write [] for none", value, strings.Join(presets, ", "))
		}
	case "formatter":
		if !slices.Contains(formatters, value) {
			return fmt.Errorf("unknown formatter %q: choose from %s, or give a command as `run`", value, strings.Join(formatters, ", "))
		}
	case "stage":
		if !slices.Contains(stages, Stage(strings.ToLower(value))) {
			return fmt.Errorf("unknown stage %q: choose from commit, push, ci", value)
		}
	case "scope":
		if !slices.Contains(scopes, Scope(strings.ToLower(value))) {
			return fmt.Errorf("unknown scope %q: choose from file, package, project", value)
		}
	case "in":
		if !slices.Contains(regions, value) {
			return fmt.Errorf("%q is no part of a file: choose from %s", value, strings.Join(regions, ", "))
		}
	case "hygiene-rule":
		if !slices.Contains(hygieneRules, value) {
			return fmt.Errorf("unknown rule %q: choose from %s", value, strings.Join(hygieneRules, ", "))
		}
	case "size":
		if parseSize(value) == 0 {
			return fmt.Errorf("%q is no size: write a number and a unit, such as 500KiB or 10MiB", value)
		}
	case "weakening-mode":
		if !strings.EqualFold(value, "report") && !strings.EqualFold(value, "block") {
			return fmt.Errorf("unknown mode %q: choose report or block", value)
		}
	case "role-kind":
		return checkChoice("kind", value, roleKinds)
	case "tier":
		return checkChoice("tier", value, modelTiers)
	case "syntax":
		return checkSyntax(value)
	case "severity":
		if strings.EqualFold(value, string(finding.None)) {
			return errors.New("a finding is critical, major, minor or trivial")
		}
	case "name":
		if strings.ContainsFunc(value, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./@", r)
		}) {
			return fmt.Errorf("%q may hold only letters, digits and - _ . / @", value)
		}
	case "dir":
		if !filepath.IsLocal(value) {
			return fmt.Errorf("%q is not a folder inside the repository", value)
		}
	case "regexp":
		if strings.Contains(value, "\b") {
			return errors.New(`in double quotes YAML reads \b as a backspace: use single quotes`)
		}
		if _, err := syntax.Parse(value, syntax.Perl); err != nil {
			return fmt.Errorf("%w (the syntax is RE2, without look-around; `text:` takes a literal)", err)
		}
		fallthrough
	case "line":
		if value == "" || strings.Contains(value, "\n") {
			return errors.New("it is matched against one line at a time, so it cannot be empty or hold a line break")
		}
	}
	return nil
}

// checkReach refuses a glob that would switch its rule off in silence, since it matches no path.
func checkReach(pattern string) error {
	for part := range strings.SplitSeq(glob.Clean(pattern), "/") {
		if part == "" || part == "." || part == ".." {
			return fmt.Errorf(`glob %q matches nothing: write it from the root, without "." or ".."; "**" means every file`, pattern)
		}
	}
	for _, escaped := range strings.Split(pattern, `\`)[1:] {
		if strings.IndexAny(escaped, "[]{}()?,!") != 0 {
			return fmt.Errorf("glob `%s`: separate folders with forward slashes", pattern)
		}
	}
	return nil
}

// checkReplace refuses a reference to a group that the pattern lacks, which would expand to
// nothing and make the suggestion delete code.
func checkReplace(ban Ban) error {
	re, err := regexp.Compile(ban.Pattern)
	if err != nil || re.NumSubexp() == 0 {
		return err
	}
	for _, match := range regexp.MustCompile(`\$(?:\$|\{([\pL\pN_]+)\}|([\pL\pN_]+))`).FindAllStringSubmatch(*ban.Replace, -1) {
		group := match[1] + match[2]
		number, err := strconv.Atoi(group)
		if group != "" && re.SubexpIndex(group) < 0 && (err != nil || number > re.NumSubexp()) {
			return fmt.Errorf("ban %q: %s in `replace` is no group of the pattern: write ${1} for the first, and $$ for a dollar sign", ban.ID, match[0])
		}
	}
	return nil
}

// checkSyntax refuses the slips that ast-grep takes for a pattern that never matches.
func checkSyntax(pattern string) error {
	if strings.TrimSpace(pattern) == "" {
		return errors.New("it cannot be empty")
	}
	code := regexp.MustCompile(`"(?:\\.|[^"])*"|'(?:\\.|[^'])*'`).ReplaceAllString(pattern, "")
	for _, pair := range []string{"()", "[]", "{}"} {
		if strings.Count(code, pair[:1]) != strings.Count(code, pair[1:]) {
			return fmt.Errorf("its %s do not pair up: write whole code, such as console.log($$$ARGS)", pair)
		}
	}
	return nil
}

// checkMetavariables is checkReplace for a ban by syntax.
func checkMetavariables(ban Ban) error {
	metavariable := regexp.MustCompile(`\$+[A-Z][A-Z0-9_]*`)
	captured := metavariable.FindAllString(ban.Syntax, -1)
	for _, used := range metavariable.FindAllString(*ban.Replace, -1) {
		if !slices.Contains(captured, used) {
			return fmt.Errorf("ban %q: %s in `replace` is not in `syntax`", ban.ID, used)
		}
	}
	return nil
}

// checkEntry applies the rules that span the keys of one entry.
func (d *decoder) checkEntry(entry reflect.Value, f field) error {
	var name string
	switch e := entry.Interface().(type) {
	case Ban:
		name = e.ID
		byLine := e.Pattern != "" || e.Text != ""
		content := byLine || e.Syntax != ""
		switch {
		case e.ID == "":
			return errors.New("a ban needs an `id`")
		case e.Pattern != "" && e.Text != "":
			return fmt.Errorf("ban %q has both `pattern` and `text`: keep one", e.ID)
		case byLine && e.Syntax != "":
			return fmt.Errorf("ban %q has `syntax` beside `pattern` or `text`: keep one", e.ID)
		case !byLine && len(e.In) > 0:
			return fmt.Errorf("ban %q has `in` but no `pattern` or `text` to look for there", e.ID)
		case !content && len(e.Paths) == 0:
			return fmt.Errorf("ban %q bans nothing: give it `pattern`, `text`, `syntax` or `paths`", e.ID)
		case !content && e.Replace != nil:
			return fmt.Errorf("ban %q has `replace` but no `pattern` or `text` to replace", e.ID)
		case e.Replace != nil && e.Syntax != "":
			if err := checkMetavariables(e); err != nil {
				return err
			}
		case e.Replace != nil:
			if err := checkReplace(e); err != nil {
				return err
			}
		}
	case Tool:
		name = e.Name
		switch {
		case e.Name == "" || e.Run == "":
			return fmt.Errorf("an entry of %s needs `name` and `run`", f.key)
		case f.key == "tools" && slices.Contains(reservedNames, e.Name):
			return fmt.Errorf("the name %q is Gatepost's own: choose another", e.Name)
		}
	case completer:
		return e.checkComplete()
	case Generator:
		name = e.Name
		if e.Name == "" || e.Run == "" || len(e.Inputs) == 0 || len(e.Outputs) == 0 {
			return errors.New("an entry of generated needs `name`, `run`, `inputs` and `outputs`")
		}
	case Formatter:
		switch {
		case (e.Use == "") == (e.Run == ""):
			return errors.New("an entry of format needs either `use` or `run`")
		case len(e.Paths) == 0 && (e.Run != "" || e.Use == "none"):
			return errors.New("this entry of format needs `paths` to say which files it takes")
		}
		return nil
	default:
		return nil
	}
	if d.names[f.key+" "+name] {
		return fmt.Errorf("%q stands twice in %s: give each entry its own name", name, f.key)
	}
	d.names[f.key+" "+name] = true
	return nil
}
