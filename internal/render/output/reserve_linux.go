package output

import (
	"os"

	"golang.org/x/sys/unix"
)

// reserve finds room for a file's first bytes at once, which spares each write the search.
func reserve(file *os.File, size int64) {
	_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, size) // only advice: the writes will tell of a full disk
}
