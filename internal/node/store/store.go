// Package store keeps immutable blobs by name, in a directory, in S3 or in memory.
package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/concord/concord/internal/core/fault"
)

// Store maps names to bytes, and is safe for concurrent use. A name is letters,
// digits, '-', '_' and '.', and does not begin with a dot.
type Store interface {
	// Put returns once the blob is durable. Readers see all of it or none.
	Put(ctx context.Context, name string, data []byte) error
	// Get returns an error that matches ErrNotFound if there is no such blob.
	Get(ctx context.Context, name string) ([]byte, error)
	// Delete succeeds if there is no such blob.
	Delete(ctx context.Context, name string) error
	// List returns the name of every blob, in order.
	List(ctx context.Context) ([]string, error)
}

var (
	// ErrNotFound matches the error of reading a blob that does not exist.
	ErrNotFound = errors.New("no such blob")
	// ErrFull matches the error of writing to a store that has no room.
	ErrFull = errors.New("the store is full")
)

// Open opens the store at a location: a directory, or s3://BUCKET/PREFIX.
func Open(ctx context.Context, location string) (Store, error) {
	if path, ok := strings.CutPrefix(location, "s3://"); ok {
		bucket, prefix, _ := strings.Cut(path, "/")
		return OpenS3(ctx, bucket, prefix)
	}
	if strings.Contains(location, "://") {
		return nil, fault.Invalidf("the store %q is neither a directory nor s3://BUCKET/PREFIX", location)
	}
	return OpenDirectory(location)
}

// checkName keeps a name that came over the network inside the store.
func checkName(name string) error {
	foreign := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-_.", r)
	}
	if name == "" || name[0] == '.' || strings.ContainsFunc(name, foreign) {
		return fmt.Errorf("%q is not a blob's name", name)
	}
	return nil
}

func notFound(name string) error { return fmt.Errorf("%w: %s", ErrNotFound, name) }
