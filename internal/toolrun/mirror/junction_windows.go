package mirror

import (
	"errors"
	"fmt"
	"os"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// junction links to a folder by its absolute path, which needs no special rights.
func junction(target, name string) error {
	if err := os.Mkdir(name, 0o777); err != nil {
		return err
	}
	if err := setMountPoint(target, name); err != nil {
		return errors.Join(fmt.Errorf("link %s to %s: %w", name, target, err), os.Remove(name))
	}
	return nil
}

func setMountPoint(target, name string) error {
	wideName, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return err
	}
	const flags = windows.FILE_FLAG_OPEN_REPARSE_POINT | windows.FILE_FLAG_BACKUP_SEMANTICS
	folder, err := windows.CreateFile(wideName, windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING, flags, 0)
	if err != nil {
		return err
	}
	point := winio.EncodeReparsePoint(&winio.ReparsePoint{Target: target, IsMountPoint: true})
	var returned uint32
	err = windows.DeviceIoControl(folder, windows.FSCTL_SET_REPARSE_POINT, &point[0], uint32(len(point)), nil, 0, &returned, nil)
	return errors.Join(err, windows.CloseHandle(folder))
}
