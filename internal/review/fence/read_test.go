package fence

import (
	"fmt"
	"strings"
	"testing"
)

func TestReadGivesPlainText(t *testing.T) {
	for _, saved := range []string{"a\nb\n", "\ufeffa\r\nb\r\n", "\xff\xfea\x00\r\x00\n\x00b\x00\n\x00"} {
		got, err := Read("notes", strings.NewReader(saved))
		if got != "a\nb\n" || err != nil {
			t.Errorf("%q reads as %q, %v", saved, got, err)
		}
	}
}

func TestReadRefusesWhatNoPromptTakes(t *testing.T) {
	for want, content := range map[string]string{
		"notes is binary: a prompt takes text": "a\x00b",
		"notes is over the limit of 16 MiB":    strings.Repeat("a", maxSize+1),
	} {
		_, err := Read("notes", strings.NewReader(content))
		if fmt.Sprint(err) != want {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}
