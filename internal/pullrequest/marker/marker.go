// Package marker writes and reads the hidden last line of a Gatepost comment:
//
//	<!-- gatepost:KIND:ID v1 key=KEY DATA -->
//
// DATA is compressed JSON in base 64, so nothing in it can end the line or the HTML comment.
package marker

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/text/lazy"
)

// Version is the version of the markers that this package writes, and of the data in them.
const Version = 1

// maxUnpacked is far above any state that we write, and stops a decompression bomb.
const maxUnpacked = 64 << 20

// Kind says what a comment is.
type Kind string

// The kinds of comment, and what the ID is for each.
const (
	Finding Kind = "fp"      // the first comment of a thread: the fingerprint
	Summary Kind = "summary" // DIGEST.COUNT of the state, whose first part it holds
	Part    Kind = "part"    // DIGEST.INDEX of a further part
	Answer  Kind = "answer"  // a refusal: the command that it answers
	Retired Kind = "retired" // a duplicate, which counts for nothing: its former ID
)

// Marker is a parsed marker.
type Marker struct {
	Kind    Kind
	ID      string
	Version int
	Key     string
	Data    string
}

// Append returns a comment's body: its text, then the marker at the present Version.
func (m Marker) Append(text string) string {
	return fmt.Sprintf("%s\n\n<!-- gatepost:%s:%s v%d key=%s %s -->", text, m.Kind, m.ID, Version, url.QueryEscape(m.Key), m.Data)
}

var line = lazy.Regexp(`^<!-- gatepost:([a-z]+):(\S+) v(\d{1,4}) key=(\S*) (.*) -->$`)

// Cut splits a body into its text and its marker. A marker counts only as the whole last
// line: one that is quoted, indented or followed by anything is someone talking about it.
func Cut(body string) (text string, m Marker, found bool) {
	body = strings.TrimRight(body, " \t\r\n")
	start := strings.LastIndexByte(body, '\n') + 1
	fields := line().FindStringSubmatch(body[start:])
	if fields == nil {
		return body, Marker{}, false
	}
	key, err := url.QueryUnescape(fields[4])
	if err != nil {
		return body, Marker{}, false
	}
	version, _ := strconv.Atoi(fields[3])
	return strings.TrimRight(body[:start], "\r\n"), Marker{Kind(fields[1]), fields[2], version, key, fields[5]}, true
}

// Pack turns a value into a marker's data.
func Pack[V any](v V) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(w).Encode(v), w.Close()); err != nil {
		panic(err) // only a type that JSON cannot hold gets here
	}
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

// Unpack undoes Pack. The compression's checksum catches data that was cut or altered.
func Unpack[V any](data string) (v V, err error) {
	r, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	if err != nil {
		return v, err
	}
	unpacked, err := io.ReadAll(io.LimitReader(r, maxUnpacked))
	if err != nil {
		return v, err
	}
	err = json.Unmarshal(unpacked, &v)
	return v, err
}
