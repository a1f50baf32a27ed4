package scan

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/concord/concord/internal/core/fault"
)

// Storage is where paths lead.
type Storage interface {
	Open(path string) (io.ReadCloser, error)
	// IsFile is false for a folder, and for a path that leads nowhere.
	IsFile(path string) (bool, error)
	// List returns the names in a folder. Those of folders end with a slash.
	List(folder string) ([]string, error)
}

// InS3 reports whether a path is of the form s3://BUCKET/KEY.
func InS3(path string) bool { return strings.HasPrefix(path, "s3://") }

// StorageOf returns the storage that a path belongs to.
func (o Options) StorageOf(path string) Storage {
	if InS3(path) && o.S3 != nil {
		return o.S3
	}
	return disk{}
}

// Join returns the path of a name in a folder.
func Join(folder, name string) string {
	if InS3(folder) {
		return strings.TrimSuffix(folder, "/") + "/" + name
	}
	return filepath.Join(folder, name)
}

// Parent returns the folder that holds a path. That of a root or a bucket is itself.
func Parent(path string) string {
	if !InS3(path) {
		return filepath.Dir(path)
	}
	path = strings.TrimSuffix(path, "/")
	if end := strings.LastIndexByte(path, '/'); end >= len("s3://") {
		return path[:end]
	}
	return path
}

type disk struct{}

func (disk) Open(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil && strings.Contains(path, "://") {
		return nil, fault.Invalidf("the only kind of address that can be read is s3://BUCKET/KEY; download any other first")
	}
	if err != nil {
		return nil, PathError(err)
	}
	return file, nil
}

func (disk) IsFile(path string) (bool, error) {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir(), nil
}

func (disk) List(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, PathError(err)
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		if names[i] = entry.Name(); entry.IsDir() {
			names[i] += "/"
		}
	}
	return names, nil
}
