package table

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/table/market"
	"github.com/concord/concord/internal/data/table/scan"
)

// Files lists the local files that opening each of some paths may read. It passes over
// those that cannot be listed, which Open refuses.
func Files(paths []string) []string {
	var files []string
	for _, path := range paths {
		shards, _ := listShards([]string{path}, Options{})
		for _, shard := range shards {
			files = append(files, shard)
			if barcodes, features, _ := market.NameFiles(shard, Options{}); barcodes != "" {
				files = append(files, barcodes, features)
			}
		}
	}
	return files
}

// listShards replaces each folder by the tables in it.
func listShards(paths []string, options Options) ([]string, error) {
	var files []string
	for _, path := range paths {
		inside, err := listPath(path, options.StorageOf(path))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		files = append(files, inside...)
	}
	if len(files) == 0 {
		return nil, fault.Invalidf("no input was named")
	}
	return files, nil
}

func listPath(path string, storage scan.Storage) ([]string, error) {
	if scan.InS3(path) {
		if found, err := storage.IsFile(path); found || err != nil {
			return []string{path}, err
		}
	} else if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
		return []string{path}, nil
	}
	return listFolder(path, storage)
}

// collect adds a folder's files, without what Spark and others put beside them, such as _SUCCESS.
func collect(byExtension map[string][]string, folder string, storage scan.Storage) error {
	names, err := storage.List(folder)
	for i := 0; i < len(names) && err == nil; i++ {
		name, isFolder := strings.CutSuffix(names[i], "/")
		switch path := scan.Join(folder, name); {
		case strings.ContainsAny(names[i][:1], "._"):
		case !isFolder:
			byExtension[scan.Extension(path)] = append(byExtension[scan.Extension(path)], path)
		case strings.Contains(name, "="): // only partitions, named key=value, are part of the table
			err = collect(byExtension, path, storage)
		}
	}
	return err
}

// listFolder finds the files of a folder's main format.
func listFolder(folder string, storage scan.Storage) ([]string, error) {
	if err := checkUnversioned(folder, storage); err != nil {
		return nil, err
	}
	byExtension := map[string][]string{}
	if err := collect(byExtension, folder, storage); err != nil {
		return nil, err
	}
	if main := slices.DeleteFunc(slices.Clone(byExtension[".mtx"]), func(path string) bool {
		return !strings.Contains(filepath.Base(path), "matrix.mtx")
	}); len(main) > 0 {
		return main, nil // the others are layers of the same cells
	}
	var kinds []string
	for _, format := range formats {
		kinds = append(kinds, format.Extensions...)
	}
	for _, kind := range append(kinds, ".txt", "") {
		if files := byExtension[kind]; len(files) > 0 {
			sortShards(folder, files)
			return files, nil
		}
	}
	return nil, fault.Invalidf("the folder holds no table")
}

// sortShards puts the files of a partitioned folder in the order of their paths' bytes, as
// pyarrow and pandas read them. Those of a plain folder are in the order of their numbers.
func sortShards(folder string, files []string) {
	partitioned := slices.ContainsFunc(files, func(path string) bool { return filepath.Dir(path) != filepath.Clean(folder) })
	keys := map[string]string{}
	for _, path := range files {
		keys[path] = filepath.ToSlash(path)
		if !partitioned {
			keys[path] = padNumbers(filepath.Base(path))
		}
	}
	slices.SortStableFunc(files, func(a, b string) int { return strings.Compare(keys[a], keys[b]) })
}

// hashOrNumber matches the digits in a name. Those of a hash or a UUID count nothing.
var hashOrNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0-9a-f]{8,}|[0-9]+`) })

// padNumbers makes part-9 sort before part-10.
func padNumbers(name string) string {
	return hashOrNumber().ReplaceAllStringFunc(name, func(digits string) string { return fmt.Sprintf("%08s", digits) })
}

// checkUnversioned refuses a table, or a partition of one, whose log says which of its files are current.
func checkUnversioned(root string, storage scan.Storage) (err error) {
	if !scan.InS3(root) {
		if root, err = filepath.Abs(root); err != nil {
			return err
		}
	}
	for strings.Contains(filepath.Base(root), "=") && root != scan.Parent(root) {
		root = scan.Parent(root)
	}
	names, _ := storage.List(root) // the user may have access to a partition alone
	isIceberg := func(root string) bool {
		names, _ := storage.List(scan.Join(root, "metadata")) // most folders have none
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, ".metadata.json") })
	}
	var format string
	switch {
	case slices.Contains(names, "_delta_log/"):
		format = "a Delta Lake"
	case slices.Contains(names, ".hoodie/"):
		format = "a Hudi"
	case isIceberg(root), filepath.Base(root) == "data" && isIceberg(scan.Parent(root)):
		format = "an Iceberg"
	default:
		return nil
	}
	return fault.Invalidf("this is %s table, whose files also hold rows that were deleted or replaced; export its current rows as plain Parquet", format)
}
