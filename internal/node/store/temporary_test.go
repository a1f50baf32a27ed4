package store

import (
	"os"
	"runtime"
	"testing"
)

func TestTemporary(t *testing.T) {
	for _, budget := range []int64{0, 100, 1 << 30} {
		s := NewTemporary(budget)
		checkContract(t, s)
		must(t, s.Close())
	}
}

func TestTemporaryFileHasNoNameAndReusesItsSpace(t *testing.T) {
	ctx, directory := t.Context(), t.TempDir()
	t.Setenv("TMPDIR", directory)
	s := NewTemporary(0)
	defer s.Close()
	must(t, s.Put(ctx, "gone", []byte("123456")))
	must(t, s.Put(ctx, "kept", []byte("kept")))
	must(t, s.Delete(ctx, "gone"))
	for _, name := range []string{"abcd", "ef", "g"} {
		must(t, s.Put(ctx, name, []byte(name)))
	}
	for _, name := range []string{"kept", "abcd", "ef", "g"} {
		if data, err := s.Get(ctx, name); string(data) != name {
			t.Errorf("%s holds %q (%v)", name, data, err)
		}
	}
	if files, _ := os.ReadDir(directory); s.end != 11 || len(files) > 0 && runtime.GOOS != "windows" {
		t.Errorf("the file has %d bytes, and the directory has %v", s.end, files)
	}
}
