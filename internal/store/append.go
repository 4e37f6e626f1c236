package store

import (
	"errors"
	"os"
	"path/filepath"
)

// Append adds data to a file in one write, creating the file if need be, and waits for the disk.
func Append(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, writeErr := file.Write(data)
	syncErr := file.Sync()
	closeErr := file.Close()
	syncFolder(filepath.Dir(path))
	return errors.Join(writeErr, syncErr, closeErr)
}

// syncFolder makes a new file in a folder survive a crash. Errors are dropped: Windows cannot
// sync a folder, and does not need to.
func syncFolder(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

// Ignore makes a folder and gives it a .gitignore with these rules, unless it has one.
func Ignore(dir, rules string) error {
	path := filepath.Join(dir, ".gitignore")
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	return WriteFile(path, []byte(rules), 0o644)
}
