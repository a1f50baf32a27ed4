//go:build !windows

package private

import "os"

// Create opens a new file for writing.
func Create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// Mkdir makes a new directory.
func Mkdir(path string) error { return os.Mkdir(path, 0o700) }
