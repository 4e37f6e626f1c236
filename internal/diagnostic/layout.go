package diagnostic

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// layout describes a JSON format that has one record for each diagnostic. The records are a list,
// a list under a key, or one object after another.
type layout struct {
	// list is the key that holds the records, if the report can be an object around them.
	list field

	path, level, rule, message, detail, url field
	at                                      spanFields
	// rulePrefix goes before a rule that is only a number.
	rulePrefix string
	// edits is a list of the edits of one fix. editText and editAt are read from each of them.
	edits, editText field
	editAt          spanFields
	// stops says how much is left unchecked after a diagnostic of a rule that stopOf does not know.
	stops map[string]stop

	// adjust does what the fields above cannot say.
	adjust func(record node, d *diagnostic)
	// failure returns an error if the object around the records says that they are not all.
	failure func(report node) error
}

// spanFields says where a record keeps a span, and how it counts.
type spanFields struct {
	line, column, endLine, endColumn field
	linesFromZero, columnsFromZero   bool
	unit                             unit
}

// field is a path of keys and list indexes, as in "location.start.line". A bar separates paths
// that are tried in turn.
type field string

// node is a decoded JSON value. The zero node stands for one that is missing or null.
type node struct{ value any }

func (n *node) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &n.value) }

func (n node) get(f field) node {
	if f == "" {
		return node{}
	}
	for path := range strings.SplitSeq(string(f), "|") {
		found := n
		for key := range strings.SplitSeq(path, ".") {
			found = found.child(key)
		}
		if found.value != nil {
			return found
		}
	}
	return node{}
}

func (n node) child(key string) node {
	switch v := n.value.(type) {
	case map[string]any:
		return node{v[key]}
	case []any:
		index, err := strconv.Atoi(key)
		if err == nil && index >= 0 && index < len(v) {
			return node{v[index]}
		}
	}
	return node{}
}

// text spells a string or a number. Anything else is empty.
func (n node) text(f field) string {
	switch v := n.get(f).value.(type) {
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return ""
}

func (n node) number(f field) int { return number(n.text(f)) }

// items returns the elements of a list, and whether the node is one.
func (n node) items() ([]node, bool) {
	list, ok := n.value.([]any)
	items := make([]node, len(list))
	for i, value := range list {
		items[i] = node{value}
	}
	return items, ok
}

func (s spanFields) read(record node) span {
	fromOne := func(f field, fromZero bool) int {
		if fromZero && record.text(f) != "" {
			return record.number(f) + 1
		}
		return record.number(f)
	}
	return lineSpan(
		fromOne(s.line, s.linesFromZero), fromOne(s.column, s.columnsFromZero),
		fromOne(s.endLine, s.linesFromZero), fromOne(s.endColumn, s.columnsFromZero), s.unit)
}

func (l layout) parse(data []byte) ([]*Run, error) {
	run := &Run{}
	isStream := l.list == "" && !startsWith(data, "[")
	if isStream {
		run.Failure = eachValue(data, func(record *node, _ []byte) error { return l.add(run, *record) })
		return []*Run{run}, nil
	}
	var report node
	if err := decode(data, &report); err != nil {
		return nil, err
	}
	records, isList := report.items()
	if !isList {
		records, isList = report.get(l.list).items()
	}
	if !isList {
		return nil, fmt.Errorf("it has no list %q", l.list)
	}
	for i, record := range records {
		if err := l.add(run, record); err != nil {
			return nil, fmt.Errorf("record %d: %w", i+1, err)
		}
	}
	if l.failure != nil {
		run.Failure = l.failure(report)
	}
	return []*Run{run}, nil
}

func (l layout) add(run *Run, record node) error {
	if record.get(l.message).value == nil {
		return fmt.Errorf("it has no %q", l.message)
	}
	d := diagnostic{
		path: record.text(l.path), at: l.at.read(record), level: record.text(l.level), rule: record.text(l.rule),
		message: record.text(l.message), detail: record.text(l.detail), url: record.text(l.url),
	}
	if d.path == "" && !record.hasKeyOf(l.path) {
		return fmt.Errorf("it has no %q", l.path)
	}
	if d.rule != "" {
		d.rule = l.rulePrefix + d.rule
	}
	d.stop = max(l.stops[d.rule], stopOf(&d))
	edits, _ := record.get(l.edits).items()
	for _, e := range edits {
		d.fix = append(d.fix, edit{span: l.editAt.read(e), text: e.text(l.editText)})
	}
	if l.adjust != nil {
		l.adjust(record, &d)
	}
	run.add(d)
	return nil
}

// hasKeyOf reports whether an object has the first key of a field, even if its value is null.
func (n node) hasKeyOf(f field) bool {
	object, _ := n.value.(map[string]any)
	first, _, _ := strings.Cut(string(f), "|")
	key, _, _ := strings.Cut(first, ".")
	_, ok := object[key]
	return ok
}

// eachValue decodes JSON values that follow one another, and gives each to use with its bytes.
func eachValue[T any](data []byte, use func(value *T, raw []byte) error) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	end := int64(len(bytes.TrimRight(data, " \t\r\n")))
	for count := 1; decoder.InputOffset() < end; count++ {
		start := decoder.InputOffset()
		var value T
		err := decoder.Decode(&value)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return explainJSON(data, err)
		}
		if err == nil {
			err = use(&value, data[start:decoder.InputOffset()])
		}
		if err != nil {
			return fmt.Errorf("record %d: %w", count, err)
		}
	}
	return nil
}
