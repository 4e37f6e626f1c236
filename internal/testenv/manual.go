package testenv

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// Pages lists the README and the manual, by their paths from Root.
func Pages(t testing.TB) []string {
	t.Helper()
	pages, err := fs.Glob(os.DirFS(Root()), "docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	return append(pages, "README.md")
}

// Page reads a file of this project by its path from Root.
func Page(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(Root(), path))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// CodeBlocks returns the contents of a Markdown page's fenced blocks in one language.
func CodeBlocks(page, language string) []string {
	var blocks []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}
