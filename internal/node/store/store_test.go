package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, location string) Store {
	t.Helper()
	s, err := Open(t.Context(), location)
	must(t, err)
	return s
}

// checkContract is what every store must do.
func checkContract(t *testing.T, s Store) {
	t.Helper()
	ctx := t.Context()
	blobs := map[string][]byte{"b-1": bytes.Repeat([]byte("0123456"), 500_000), "a.2": []byte("small"), "c_3": {}}
	for name, data := range blobs {
		must(t, s.Put(ctx, name, data))
	}
	names, err := s.List(ctx)
	must(t, err)
	for _, name := range names {
		if data, err := s.Get(ctx, name); err != nil || !bytes.Equal(data, blobs[name]) {
			t.Errorf("%s: read %d bytes, error %v", name, len(data), err)
		}
	}
	if got := strings.Join(names, " "); got != "a.2 b-1 c_3" {
		t.Errorf("listed %q", got)
	}
	must(t, s.Delete(ctx, "b-1"))
	must(t, s.Delete(ctx, "b-1"))
	if _, err := s.Get(ctx, "b-1"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a deleted blob: %v", err)
	}
	for _, name := range []string{"", "..", "../a.2", "a/b", `a\b`, ".hidden"} {
		if s.Put(ctx, name, nil) == nil {
			t.Errorf("the name %q was taken", name)
		}
	}
}

func TestDirectory(t *testing.T) {
	checkContract(t, open(t, filepath.Join(t.TempDir(), "new", "store")))
}

func TestS3(t *testing.T) {
	bucket := testenv.S3(t)
	for _, neighbour := range []string{"/one-more", "/one/below"} {
		must(t, open(t, "s3://"+bucket+neighbour).Put(t.Context(), "foreign", []byte("x")))
	}
	checkContract(t, open(t, "s3://"+bucket+"/one"))

	if _, err := Open(t.Context(), "s3://absent"); !fault.IsInput(err) {
		t.Errorf("a bucket that does not exist: %v", err)
	}
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	if _, err := Open(t.Context(), "s3://"+bucket); err == nil {
		t.Error("a wrong secret opened the bucket")
	}
}

func TestOtherSchemesAreNoDirectories(t *testing.T) {
	if _, err := Open(t.Context(), "gs://bucket"); !fault.IsInput(err) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAbandonedPartialFilesAreRemoved(t *testing.T) {
	dir := t.TempDir()
	fresh, old := filepath.Join(dir, partialPrefix+"fresh"), filepath.Join(dir, partialPrefix+"old")
	must(t, errors.Join(os.WriteFile(fresh, nil, 0o600), os.WriteFile(old, nil, 0o600)))
	must(t, os.Chtimes(old, time.Time{}, time.Now().Add(-2*abandonedAfter)))
	if entries, err := open(t, dir).List(t.Context()); err != nil || len(entries) > 0 {
		t.Errorf("listed %v, %v", entries, err)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) != 1 || left[0] != fresh {
		t.Errorf("left %v", left)
	}
}

func TestFullDiskIsNamed(t *testing.T) {
	err := (&Directory{"/data"}).explain(errors.Join(&fs.PathError{Op: "write", Err: fullDisk[0]}))
	if !errors.Is(err, ErrFull) || !strings.Contains(err.Error(), "/data") {
		t.Errorf("got %v", err)
	}
}
