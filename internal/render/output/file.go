package output

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/concord/concord/internal/node/private"

	"github.com/concord/concord/internal/core/fault"
)

// NewEncoder returns the encoder that suits a file's name.
func NewEncoder(to io.Writer, path string) Encoder {
	if strings.EqualFold(filepath.Ext(path), ".npy") {
		return &NPY{To: to}
	}
	if IsParquet(path) {
		return &Parquet{To: to}
	}
	return &CSV{To: to}
}

// IsParquet reports whether a file's name asks for Parquet.
func IsParquet(path string) bool { return strings.EqualFold(filepath.Ext(path), ".parquet") }

// CheckFormat refuses a name that promises a format which NewEncoder would not write.
func CheckFormat(path string) error {
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".bz2", ".gz", ".h5ad", ".npz", ".tsv", ".xls", ".xlsx", ".xz", ".zip", ".zst":
		return fault.Invalidf("cannot write %s: tables are written as .csv, .parquet or .npy, not as %s", path, extension)
	default:
		return nil
	}
}

// CheckFile refuses, before any work, a path that cannot be written or is one of the inputs.
func CheckFile(path string, inputs []string) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return fault.Invalidf("cannot write %s: it is a directory", path)
	case err == nil && !info.Mode().IsRegular():
		return nil
	case isInput(path, inputs):
		return fault.Invalidf("cannot write %s: it is an input of this command", path)
	}
	return checkWritable(filepath.Dir(path), path)
}

func isInput(path string, inputs []string) bool {
	info, err := os.Stat(path)
	for _, input := range inputs {
		if other, otherErr := StatInput(input); err == nil && otherErr == nil && os.SameFile(info, other) {
			return true
		}
	}
	return false
}

// StatInput is os.Stat, with "-" for standard input.
func StatInput(path string) (fs.FileInfo, error) {
	if path == "-" {
		return os.Stdin.Stat()
	}
	return os.Stat(path)
}

func checkWritable(dir, path string) error {
	if strings.Contains(path, "://") { // s3://bucket/out would become the folder "s3:"
		return fault.Invalidf("cannot write %s: results go to this machine's disk, from which you can copy them there", path)
	}
	probe, err := os.CreateTemp(dir, partialPrefix)
	if err != nil {
		return fault.Invalidf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

const partialPrefix = ".concord-partial-"

// removeAbandoned removes the partial files that a killed process left in a directory.
// Those of the last day may belong to a command that is still writing.
func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir) // tidying is no reason to fail
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), partialPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// WriteFile replaces a file with what write produces, or leaves it as it was. A new
// file gets the given permissions. A pipe or a device is simply written to.
func WriteFile(path string, permissions fs.FileMode, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return fill(path, os.O_WRONLY, 0, write)
		}
		permissions &= info.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	removeAbandoned(filepath.Dir(path))
	partial := filepath.Join(filepath.Dir(path), partialPrefix+rand.Text())
	defer os.Remove(partial)
	if err := fill(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions, write); err != nil {
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == partial {
			return &fs.PathError{Op: failed.Op, Path: path, Err: failed.Err}
		}
		return err
	}
	return os.Rename(partial, path)
}

func fill(path string, flags int, permissions fs.FileMode, write func(io.Writer) error) error {
	open := func(path string) (*os.File, error) { return os.OpenFile(path, flags, permissions) }
	if permissions == 0o600 { // which means nothing on Windows
		open = private.Create
	}
	file, err := open(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// Sync makes durable what has been written to a regular file.
func Sync(to io.Writer) error {
	if file, ok := to.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file.Sync()
		}
	}
	return nil
}
