package marker

import (
	"strings"
	"testing"
)

func TestOnlyAWholeLastLineIsAMarker(t *testing.T) {
	body := Marker{Kind: Finding, ID: "0123456789abcdef", Data: Pack("row")}.Append("Text.")
	line := body[strings.Index(body, "<!--"):]
	if !strings.HasPrefix(line, "<!-- gatepost:fp:0123456789abcdef v1 ") {
		t.Errorf("the marker is %s", line)
	}
	for body, want := range map[string]bool{
		body: true, strings.ReplaceAll(body+"\n", "\n", "\r\n"): true,
		"> " + line: false, "    " + line: false, "See " + line: false, line + "\nIs this yours?": false, "```\n" + line + "\n```": false,
	} {
		if _, _, found := Cut(body); found != want {
			t.Errorf("found is %t for %q", found, body)
		}
	}
}

func TestUnpackNoticesDamage(t *testing.T) {
	data := Pack([]string{"one", "two", "three"})
	for i := 4; i < len(data)-4; i++ {
		if _, err := Unpack[[]string](data[:i] + data[i+1:]); err == nil {
			t.Errorf("no error without byte %d", i)
		}
	}
}

func FuzzMarker(f *testing.F) {
	f.Add("Text.", "a key -->\n", "<!-- gatepost:fp:0 v1 key=%zz eJw= -->")
	f.Fuzz(func(t *testing.T, text, key, value string) {
		_, stray, _ := Cut(value)
		_, _ = Unpack[[]string](stray.Data)

		want := Marker{Summary, "id", Version, key, Pack([]byte(value))}
		body := want.Append(text)
		gotText, got, _ := Cut(body)
		unpacked, err := Unpack[[]byte](got.Data)
		if got != want || gotText != strings.TrimRight(text, "\r\n") || err != nil || string(unpacked) != value || strings.Count(body[len(text):], "-->") != 1 {
			t.Errorf("%q read back as %q, %+v, %v", body, gotText, got, err)
		}
	})
}
