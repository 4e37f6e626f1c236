// Package html writes a result as one web page that needs no network. It stands apart from
// package report so that the hook binaries do not link it.
package html

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"time"

	"github.com/gatepost/gatepost/pkg/verdict"
)

// Page is a result and, optionally, more about how it came to be.
type Page struct {
	// Result may list findings that earlier rounds resolved among its Suppressed. One without a
	// Verdict is shown as a survey, such as an audit, which judges no change.
	Result *verdict.Result
	// Title names what was judged, such as a branch or an audit.
	Title string
	// Rounds are the review's rounds so far, oldest first.
	Rounds   []Round
	Coverage []Coverage
	// Lines holds the text of the findings' files, as change.Snapshot.ReadLines gives it. No code
	// is shown from a file that has a secret finding, or that has changed around a finding.
	Lines map[string][]string
	// Timeline, if not nil, shows how the work was dispatched.
	Timeline *Timeline
}

// Round is one round of a review.
type Round struct {
	Number     int
	Base, Head string
	Verdict    string
	At         time.Time
	Note       string
}

// Coverage says what became of one file, hunk, rule or axis.
type Coverage struct {
	Subject string
	// Status is a word or two, such as "reviewed" or "skipped".
	Status string
	Note   string
}

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Write writes the page. Every finding is in the markup, so it reads without scripts too.
func Write(w io.Writer, p Page) error {
	t, err := template.New("page").Parse(layout)
	if err != nil {
		return fmt.Errorf("read the page's layout: %w", err)
	}
	v := newView(&p)
	v.Style = template.CSS(style)
	v.Script = template.JS(script)
	// The browser runs our own script and style, and loads nothing.
	v.Policy = fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'; base-uri 'none'; form-action 'none'", digest(style), digest(script))
	buffered := bufio.NewWriter(w)
	if err := t.Execute(buffered, v); err != nil {
		return fmt.Errorf("write the page: %w", err)
	}
	return buffered.Flush()
}

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
