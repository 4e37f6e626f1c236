package mirror

import (
	"fmt"
	"os"
	"runtime"
)

func symlink(target, name string) error {
	err := os.Symlink(target, name)
	if err != nil && runtime.GOOS == "windows" {
		return fmt.Errorf("%w (Windows allows symbolic links in Developer Mode)", err)
	}
	return err
}
