package text

import "testing"

func TestInert(t *testing.T) {
	got := Inert("\tcaf\xe9\r\n\x1b[31m\rb\u202e\n")
	if want := "\tcaf\xe9\r\n\\x1b[31m\\rb\\u202e\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
