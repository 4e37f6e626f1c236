package config

import (
	"reflect"
	"slices"

	"github.com/goccy/go-yaml/ast"
)

// decodeTuned reads the key of a check. Its value is on or off, or a mapping of the keys of Tuning
// and the check's own. Where the check's settings are a list, the list may stand alone, or in the
// mapping under the key that the field's list tag gives.
func (d *decoder) decodeTuned(node ast.Node, into reflect.Value, f field) error {
	if into.Type() == reflect.TypeFor[Linters]() {
		return d.decodeLinters(node, into, f)
	}
	node, err := d.resolve(node)
	if err != nil || node.Type() == ast.NullType {
		return err
	}
	var tuning Tuning
	value, _ := scalar(node)
	on, err := parseBool(value)
	isSwitch := err == nil
	_, isMapping := node.(ast.MapNode)
	switch {
	case isSwitch:
		tuning.Off = !on
	case isMapping:
		err = d.decodeKeys(node, slices.Concat(ownSlots(into, f), slotsOf(reflect.ValueOf(&tuning).Elem())), f)
	case into.Kind() == reflect.Slice:
		err = d.decode(node, into, f)
	case f.tag.Get("short") != "":
		own := slotsOf(into)
		short := own[slices.IndexFunc(own, func(s slot) bool { return s.name == f.tag.Get("short") })]
		err = d.decode(node, short.value, field{f.key, short.field.tag})
	default:
		err = d.errorf(node, "%s takes on, off, or keys and values such as `severity: minor`", f.key)
	}
	if err != nil {
		return err
	}
	if into.Kind() == reflect.Struct {
		if err := d.checkEntry(into, f); err != nil {
			return d.errorf(node, "%w", err)
		}
	}
	d.record(f, tuning)
	return nil
}

// ownSlots lists the keys that a check has beside those of Tuning.
func ownSlots(settings reflect.Value, f field) []slot {
	if settings.Kind() == reflect.Slice {
		return []slot{{f.tag.Get("list"), settings, f}}
	}
	return slotsOf(settings)
}

func (d *decoder) record(f field, tuning Tuning) {
	cfg := d.config
	check := f.tag.Get("tunes")
	if f.tag.Get("optin") != "" || !reflect.ValueOf(tuning).IsZero() {
		if cfg.Tunings == nil {
			cfg.Tunings = map[string]Tuning{}
		}
		cfg.Tunings[check] = tuning
	}
	// These two fields tell on from off themselves, and programs read them.
	switch {
	case check == "typecheck" && tuning.Off:
		cfg.Typecheck = []Tool{}
	case check == "format" && tuning.Off:
		cfg.Format = []Formatter{{Paths: []string{"**"}, Use: "none"}}
	case check == "format" && cfg.Format == nil:
		cfg.Format = []Formatter{}
	}
}
