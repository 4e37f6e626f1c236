package pullrequest

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/pullrequest/marker"
)

// The summary's comment is shared between what people read and the first part of the state.
const (
	summaryBudget = 30_000
	firstPartSize = github.MaxBody - summaryBudget - 1000
	partSize      = github.MaxBody - 1000
	// maxParts is several times what the largest ordinary state takes. It keeps a fork's result
	// from filling a pull request with comments.
	maxParts = 20
)

const postSummary = "post the summary"

const partText = "<sub>Gatepost keeps part of its records for this pull request in this comment. Please leave it as it is.</sub>"

// save returns the writes that store a state, the summary last.
//
// Further parts never overwrite those that the present summary points at. The write to the
// summary therefore switches from one whole state to the next, wherever a run is killed.
func (snap *snapshot) save(st *state, text string) ([]write, error) {
	data := marker.Pack(st)
	if len(data) > maxParts*partSize {
		return nil, fmt.Errorf("the summary's records would take more than %d comments: report fewer findings", maxParts)
	}
	digest := fmt.Sprintf("%.6x", sha256.Sum256([]byte(data)))
	first := data[:min(len(data), firstPartSize)]
	spare := slices.DeleteFunc(slices.Clone(snap.parts), func(p marked) bool {
		return digestOf(p.marker) == digest || snap.summary != nil && digestOf(p.marker) == digestOf(snap.summary.marker)
	})
	var writes []write
	count := 1
	for chunk := range slices.Chunk([]byte(data[len(first):]), partSize) {
		m := marker.Marker{Kind: marker.Part, ID: fmt.Sprint(digest, ".", count), Key: snap.key, Data: string(chunk)}
		count++
		w := write{what: fmt.Sprint("store part ", count, " of the summary's records"), body: m.Append(partText)}
		i := slices.IndexFunc(snap.parts, func(p marked) bool { return p.marker.ID == m.ID })
		if i >= 0 {
			if snap.parts[i].Body == w.body {
				continue
			}
			w.edit = &snap.parts[i].Comment
		} else if len(spare) > 0 {
			w.edit = &spare[0].Comment
			spare = spare[1:]
		}
		writes = append(writes, w)
	}
	m := marker.Marker{Kind: marker.Summary, ID: fmt.Sprint(digest, ".", count), Key: snap.key, Data: first}
	body := m.Append(text)
	switch {
	case snap.summary == nil:
		return append(writes, write{what: postSummary, body: body}), nil
	case snap.summary.Body != body:
		return append(writes, write{what: "update the summary", body: body, edit: &snap.summary.Comment}), nil
	}
	return writes, nil
}

func digestOf(m marker.Marker) string {
	digest, _, _ := strings.Cut(m.ID, ".")
	return digest
}

func load(summary marker.Marker, parts []marked) (*state, error) {
	digest, total, _ := strings.Cut(summary.ID, ".")
	count, err := strconv.Atoi(total)
	if err != nil {
		return nil, err
	}
	data := []string{summary.Data}
	for n := 1; n < count; n++ {
		i := slices.IndexFunc(parts, func(p marked) bool { return p.marker.ID == fmt.Sprint(digest, ".", n) })
		if i < 0 {
			return nil, fmt.Errorf("part %d is missing", n+1)
		}
		data = append(data, parts[i].marker.Data)
	}
	st, err := marker.Unpack[state](strings.Join(data, ""))
	if err != nil {
		return nil, err
	}
	return &st, nil
}
