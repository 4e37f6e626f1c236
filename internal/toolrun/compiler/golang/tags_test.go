package golang

import "testing"

func TestTagsOf(t *testing.T) {
	for header, want := range map[string]string{
		"//go:build integration":                    "integration",
		"// Licence.\r\n\r\n//go:build e2e && db\r": "db,e2e",
		"//go:build linux && (pg || mysql) && !old": "pg",
		"//go:build !(a && !b)":                     "b",
		"//go:build windows || go1.99":              "",
		"//go:build ignore":                         "",
		"//go:build (":                              "",
		"package p\n//go:build late":                "",
	} {
		if got := tagsOf([]byte(header + "\n\npackage p\n")); got != want {
			t.Errorf("%q: got %q, want %q", header, got, want)
		}
	}
}
