package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
)

// manifest lists the files of the result in a directory, so that the next result
// replaces those and no others.
const manifest = ".concord-result"

// SummaryFile is the last file of a result to arrive, and the first to go.
const SummaryFile = "summary.json"

// FileName returns the name of an output in a directory of results.
func FileName(output string) string {
	switch {
	case output == "model":
		return "model.pb"
	case output == "report":
		return "report.html"
	case filepath.Ext(output) == "":
		return output + ".csv"
	default:
		return output
	}
}

// UsualFiles lists the files that most results have.
func UsualFiles() []string {
	files := []string{SummaryFile}
	for _, name := range []string{"labels", "levels", "map", "markers", "exemplars", "tree", "model", "report"} {
		files = append(files, FileName(name))
	}
	return files
}

// File is one file of a result.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// CheckDirectory refuses, before any work, a directory that cannot be written, or in
// which a result would replace one of the inputs or a file that is not a result's.
func CheckDirectory(dir string, inputs []string) error {
	existing := dir
	for _, err := os.Stat(existing); errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing); _, err = os.Stat(existing) {
		existing = filepath.Dir(existing)
	}
	if err := checkWritable(existing, dir); err != nil {
		return err
	}
	earlier, err := replaceable(dir, UsualFiles())
	for _, name := range earlier {
		if path := filepath.Join(dir, name); isInput(path, inputs) {
			return fault.Invalidf("a result in %s would replace %s, an input of this command", dir, path)
		}
	}
	return err
}

// replaceable returns the files of the earlier result, or an error if one of names is another's.
func replaceable(dir string, names []string) ([]string, error) {
	list, err := os.ReadFile(filepath.Join(dir, manifest))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	earlier := slices.DeleteFunc(strings.Split(string(list), "\n"), func(name string) bool { return !isPlain(name) })
	for _, name := range names {
		if !isPlain(name) {
			return nil, fmt.Errorf("%q cannot be the name of a result's file", name)
		}
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil && !slices.Contains(earlier, name) {
			return nil, fault.Invalidf("%s is not from an earlier result: move it, or choose another directory", path)
		}
	}
	return earlier, nil
}

func isPlain(name string) bool {
	return filepath.IsLocal(name) && name[0] != '.' && !strings.ContainsAny(name, "/\\\n")
}

// WriteDirectory replaces the result in dir, and touches no other file. The earlier
// result stays whole until all of the new one is written.
func WriteDirectory(dir string, files []File) error {
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	earlier, err := replaceable(dir, names)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	removeAbandoned(dir)
	staging, err := os.MkdirTemp(dir, partialPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	for _, file := range files {
		if err := fill(filepath.Join(staging, file.Name), os.O_WRONLY|os.O_CREATE, 0o666, file.Write); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(staging, manifest), []byte(strings.Join(names, "\n")+"\n"), 0o666); err != nil {
		return err
	}
	// All of the old goes before any of the new comes, so the two never mix. The model, which the
	// next job may follow, is the last to go and the first to come, in one rename: there is always one.
	if model := FileName("model"); slices.Contains(names, model) {
		isModel := func(name string) bool { return name == model }
		earlier, names = slices.DeleteFunc(earlier, isModel), slices.Insert(slices.DeleteFunc(names, isModel), 0, model)
	}
	for _, name := range slices.Backward(earlier) {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, name := range append([]string{manifest}, names...) {
		if err := os.Rename(filepath.Join(staging, name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
