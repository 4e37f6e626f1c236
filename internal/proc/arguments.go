package proc

import (
	"path/filepath"
	"runtime"
	"strings"
)

// Batches splits arguments into as few lists as leave a command line within the system's limit, with room
// for the program, its flags and the environment.
func Batches(args []string) (batches [][]string) {
	room := 200 << 10
	if runtime.GOOS == "windows" {
		// A program of npm's is started through cmd.exe, which takes 8,191 characters.
		room = 6 << 10
	}
	// Each argument also costs a pointer or quotes, and may come with a flag.
	const overhead = 24
	start := 0
	size := 0
	for i, arg := range args {
		size += len(arg) + overhead
		if size > room && i > start {
			batches = append(batches, args[start:i])
			start = i
			size = len(arg) + overhead
		}
	}
	if start < len(args) {
		batches = append(batches, args[start:])
	}
	return batches
}

// FileArgument names a file for a program that runs in dir, so that it cannot be taken for a flag, a file
// of arguments or a negated pattern. Both paths start at the same folder and use slashes.
func FileArgument(dir, file string) string {
	name, err := filepath.Rel(filepath.FromSlash(dir), filepath.FromSlash(file))
	if err != nil {
		name = file
	}
	if strings.IndexAny(name, "-+@!#:") == 0 {
		return "./" + filepath.ToSlash(name)
	}
	return filepath.ToSlash(name)
}
