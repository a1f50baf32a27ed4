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

// Files lists the files that opening each of some paths may read. It passes over
// those that cannot be listed, which Open refuses.
func Files(paths []string) []string {
	var files []string
	for _, path := range paths {
		shards, _ := listShards([]string{path})
		for _, shard := range shards {
			files = append(files, shard)
			if barcodes, features := market.NameFiles(shard); barcodes != "" {
				files = append(files, barcodes, features)
			}
		}
	}
	return files
}

// listShards replaces each folder by the tables in it.
func listShards(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		inside, err := listFolder(path)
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

// listFolder finds the files of a folder's main format. It
// leaves out what Spark and others put beside them, such as _SUCCESS.
func listFolder(folder string) ([]string, error) {
	if err := checkUnversioned(folder); err != nil {
		return nil, err
	}
	byExtension := map[string][]string{}
	err := filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry os.DirEntry, err error) error {
		hidden := err == nil && filepath.Clean(path) != filepath.Clean(folder) && strings.ContainsAny(entry.Name()[:1], "._")
		switch {
		case err != nil:
			return scan.PathError(err)
		case entry.IsDir() && filepath.Clean(path) != filepath.Clean(folder) && (hidden || !strings.Contains(entry.Name(), "=")):
			return filepath.SkipDir // only partitions, named key=value, are part of the table
		case !entry.IsDir() && !hidden:
			byExtension[scan.Extension(path)] = append(byExtension[scan.Extension(path)], path)
		}
		return nil
	})
	if err != nil {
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
func checkUnversioned(folder string) error {
	root, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	for strings.Contains(filepath.Base(root), "=") {
		root = filepath.Dir(root)
	}
	holds := func(name string) bool {
		_, err := os.Stat(filepath.Join(root, name))
		return err == nil
	}
	var format string
	switch {
	case holds("_delta_log"):
		format = "a Delta Lake"
	case holds(".hoodie"):
		format = "a Hudi"
	case isIceberg(root), filepath.Base(root) == "data" && isIceberg(filepath.Dir(root)):
		format = "an Iceberg"
	default:
		return nil
	}
	return fault.Invalidf("this is %s table, whose files also hold rows that were deleted or replaced; export its current rows as plain Parquet", format)
}

func isIceberg(root string) bool {
	entries, _ := os.ReadDir(filepath.Join(root, "metadata")) // most folders have none
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".metadata.json") })
}
