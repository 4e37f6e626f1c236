//go:build unix

package git

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// descriptor is an open file without the poller and the finalizer of an os.File, which cost more
// than reading a small file does.
type descriptor int

// openIn opens a file of an open folder, which spares the system a walk of the whole path.
func openIn(folder *os.File, name string) (content io.ReadCloser, size int64, executable bool, err error) {
	fd, err := unix.Openat(int(folder.Fd()), name, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if errors.Is(err, unix.EINTR) {
		return openIn(folder, name)
	} else if err != nil {
		return nil, 0, false, err
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return nil, 0, false, errors.Join(err, unix.Close(fd))
	}
	return descriptor(fd), stat.Size, stat.Mode&unix.S_IXUSR != 0, nil
}

func (d descriptor) Read(p []byte) (int, error) {
	n, err := unix.Read(int(d), p)
	switch {
	case errors.Is(err, unix.EINTR):
		return d.Read(p)
	case n == 0 && err == nil:
		return 0, io.EOF
	}
	return max(n, 0), err
}

func (d descriptor) Close() error { return unix.Close(int(d)) }
