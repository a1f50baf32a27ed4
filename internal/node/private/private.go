// Package private makes files and directories that only their owner can read. On Windows
// that takes an access list, for permission bits mean nothing there.
package private

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile makes a file, and never replaces one.
func WriteFile(path string, data []byte) error {
	file, err := Create(path)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // half a secret would be taken for a whole one
	}
	return err
}

// MkdirAll makes a directory and its parents. One that exists is left as it is.
func MkdirAll(path string) error {
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(path)), 0o700); err != nil {
		return err
	}
	if err := Mkdir(path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return os.MkdirAll(path, 0o700) // refuses a file of that name
}
