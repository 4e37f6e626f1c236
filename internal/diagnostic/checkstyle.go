package diagnostic

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

type checkstyleReport struct {
	XMLName xml.Name `xml:"checkstyle"`
	Files   []struct {
		Name   string `xml:"name,attr"`
		Errors []struct {
			// Some tools write "undefined" for a number that they lack.
			Line     string `xml:"line,attr"`
			Column   string `xml:"column,attr"`
			Severity string `xml:"severity,attr"`
			Message  string `xml:"message,attr"`
			Source   string `xml:"source,attr"`
		} `xml:"error"`
		Exceptions []string `xml:"exception"`
	} `xml:"file"`
}

func parseCheckstyle(data []byte) ([]*Run, error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	// The bytes are UTF-8 by now, whatever the declaration still says.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var report checkstyleReport
	err := decoder.Decode(&report)
	_, isSyntaxError := errors.AsType[*xml.SyntaxError](err)
	rest := data[decoder.InputOffset():]
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("it has no <checkstyle> element")
	case isSyntaxError && len(rest) == 0 && !bytes.Contains(data, []byte("</checkstyle>")):
		return nil, fmt.Errorf("%w: its XML ends early", errCutOff)
	case err != nil:
		return nil, err
	case bytes.Contains(rest, []byte("<checkstyle")):
		return nil, errors.New("it holds several reports: give each its own file")
	}
	run := &Run{}
	for _, file := range report.Files {
		if len(file.Exceptions) > 0 {
			run.Failure = fmt.Errorf("the tool failed on %s: %s", file.Name, firstLine(file.Exceptions[0]))
		}
		for _, e := range file.Errors {
			run.add(diagnostic{
				path: file.Name, at: lineSpan(number(e.Line), number(e.Column), 0, 0, characters),
				level: e.Severity, rule: e.Source, message: e.Message,
			})
		}
	}
	return []*Run{run}, nil
}

// number reads a line or a column. Anything else is 0: none.
func number(s string) int {
	n, err := strconv.ParseInt(strings.TrimSpace(s), 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}
