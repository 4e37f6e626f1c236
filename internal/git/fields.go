package git

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
)

// fields runs a command whose answer is NUL-terminated fields.
func (r *Repo) fields(ctx context.Context, args ...string) ([]string, error) {
	var out fieldWriter
	if _, err := r.runTo(ctx, nil, &out, args...); err != nil {
		return nil, err
	}
	return out.fields(), nil
}

// fieldWriter keeps output in pieces of whole fields. One growing buffer would take four times the
// memory, which for a long listing costs more than parsing it.
type fieldWriter struct {
	// pieces lack their last NUL, and rest is the start of the next field.
	pieces []string
	rest   []byte
	count  int
}

func (w *fieldWriter) Write(p []byte) (int, error) {
	end := bytes.LastIndexByte(p, 0)
	if end >= 0 {
		w.pieces = append(w.pieces, string(w.rest)+string(p[:end]))
		w.rest = w.rest[:0]
		w.count += bytes.Count(p, []byte{0})
	}
	w.rest = append(w.rest, p[end+1:]...)
	return len(p), nil
}

func (w *fieldWriter) fields() (fields []string) {
	fields = slices.Grow(fields, w.count)
	for _, piece := range w.pieces {
		fields = slices.AppendSeq(fields, strings.SplitSeq(piece, "\x00"))
	}
	if len(w.rest) > 0 {
		fields = append(fields, string(w.rest))
	}
	return fields
}

// terminated is the input of a command that takes NUL-terminated fields.
func terminated(fields []string) io.Reader {
	return strings.NewReader(strings.Join(fields, "\x00") + "\x00")
}
