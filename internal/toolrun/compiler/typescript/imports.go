package typescript

import (
	"bytes"
	"path"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
)

// target is where an import may lead: a file with any ending, or anything in a folder.
type target struct {
	place string
	// isPackage is set if place is a workspace package that was imported by its name.
	isPackage bool
}

// scan finds where every script's imports may lead. It only decides which projects to check, so it
// errs towards too many: the compiler does the real resolving.
func (w *workspace) scan() error {
	if w.imports != nil {
		return nil
	}
	specs := make([][]string, len(w.scripts))
	err := w.Snapshot.Read(w.ctx, w.scripts, func(i int, c change.Content) error {
		specs[i] = specifiers(text.Decode(c.Data))
		return nil
	})
	w.imports = make(map[string][]target, len(w.scripts))
	for i, script := range w.scripts {
		if len(specs[i]) == 0 {
			continue
		}
		governing := append(w.owners(script.Path), w.nearest(script.Path)...)
		for _, spec := range specs[i] {
			w.imports[script.Path] = append(w.imports[script.Path], w.targets(path.Dir(script.Path), spec, governing)...)
		}
	}
	return err
}

func (w *workspace) targets(dir, spec string, governing []*project) (targets []target) {
	if strings.HasPrefix(spec, ".") {
		return []target{{place: path.Join(dir, spec)}}
	}
	aliased := false
	for _, p := range governing {
		places, pattern := p.Aliased(spec)
		if aliased = aliased || pattern != "" && pattern != "*"; p.BaseURL != "" {
			places = append(places, path.Join(p.Expand(p.BaseURL), spec))
		}
		for _, place := range places {
			targets = append(targets, target{place: place})
		}
	}
	if name, _ := splitPackage(spec); w.linked(dir, name) != "" {
		targets = append(targets, target{w.linked(dir, name), !aliased})
	}
	return targets
}

// specifiers lists the quoted strings that follow from, import, require or a reference's path or
// types, be it in code or in a comment.
func specifiers(source []byte) (specs []string) {
	for at := 0; ; {
		open := bytes.IndexAny(source[at:], `"'`)
		if open < 0 {
			return specs
		}
		open += at
		at = open + 1
		before := bytes.TrimRight(source[max(open-64, 0):open], "(= \t\r\n")
		for _, word := range [...]string{"from", "import", "require", "module", "reference path", "reference types"} {
			if !bytes.HasSuffix(before, []byte(word)) {
				continue
			}
			if length := bytes.IndexAny(source[at:], "\"'\n"); length > 0 && source[at+length] == source[open] {
				spec := string(source[at : at+length])
				if word == "reference path" {
					spec = "./" + spec
				}
				specs = append(specs, spec)
			}
		}
	}
}
