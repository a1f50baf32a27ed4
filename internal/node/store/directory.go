package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/concord/concord/internal/node/private"
)

const (
	partialPrefix = ".partial-"
	// abandonedAfter is the age at which a partial file can only be a crash's,
	// and not that of another coordinator which shares the directory.
	abandonedAfter = time.Hour
)

// Directory keeps each blob in a file. Several processes may share one.
type Directory struct{ path string }

// OpenDirectory makes the directory if need be, for its owner alone.
func OpenDirectory(path string) (*Directory, error) {
	if err := private.MkdirAll(path); err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	return &Directory{path}, nil
}

// Put implements Store.
func (d *Directory) Put(_ context.Context, name string, data []byte) error {
	if err := checkName(name); err != nil {
		return err
	}
	return d.explain(d.write(name, data))
}

func (d *Directory) write(name string, data []byte) error {
	file, err := os.CreateTemp(d.path, partialPrefix)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), filepath.Join(d.path, name))
	}
	if err != nil {
		_ = os.Remove(file.Name()) // or else List removes it later
		return err
	}
	return syncDirectory(d.path)
}

func (d *Directory) explain(err error) error {
	if DiskIsFull(err) {
		return fmt.Errorf("%w: no space is left on the disk of %s", ErrFull, d.path)
	}
	return err
}

// DiskIsFull reports whether an error is the system's for a disk, or a quota, with no space left.
func DiskIsFull(err error) bool {
	// By its text, which is all that bbolt keeps of it.
	return err != nil && slices.ContainsFunc(fullDisk, func(full error) bool { return strings.Contains(err.Error(), full.Error()) })
}

// syncDirectory makes a rename durable.
func syncDirectory(path string) error {
	if runtime.GOOS == "windows" { // which cannot sync a directory
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Get implements Store.
func (d *Directory) Get(_ context.Context, name string) ([]byte, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	file, err := os.Open(filepath.Join(d.path, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notFound(name)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// Delete implements Store.
func (d *Directory) Delete(_ context.Context, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(d.path, name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// List implements Store. It also removes the partial files that crashes left.
func (d *Directory) List(context.Context) ([]string, error) {
	files, err := os.ReadDir(d.path)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, file := range files {
		if file.Type().IsRegular() && checkName(file.Name()) == nil {
			names = append(names, file.Name())
		} else if strings.HasPrefix(file.Name(), partialPrefix) {
			if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
				_ = os.Remove(filepath.Join(d.path, file.Name())) // tried again next time
			}
		}
	}
	return names, nil
}
