package private

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyTheOwnerHasAccess(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "above", "data")
	file := filepath.Join(dir, "secret")
	if err := errors.Join(MkdirAll(dir), MkdirAll(dir), WriteFile(file, []byte("first"))); err != nil {
		t.Fatal(err)
	}
	checkPrivate(t, dir)
	checkPrivate(t, file)
	if err := WriteFile(file, []byte("second")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("writing it again: %v", err)
	}
	if text, _ := os.ReadFile(file); string(text) != "first" {
		t.Errorf("it holds %q", text)
	}
	if MkdirAll(file) == nil {
		t.Error("a file was taken for a directory")
	}
}
