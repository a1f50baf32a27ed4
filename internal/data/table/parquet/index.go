package parquet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/tidwall/gjson"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

const unnamedIndex = "__index_level_0__"

// pandasIndex is the index of the DataFrame that a file was saved from.
type pandasIndex struct {
	name    string
	columns []string // that hold its levels; none for a range, which is stored in no column
	// A range counts from start in steps.
	start, step int64
}

// readPandasIndex reads index_columns in a file's metadata. It returns the zero value if the
// index only numbers the rows, or if the metadata describes a table that the file is no longer.
func readPandasIndex(file *parquet.File, names []string) pandasIndex {
	metadata, described := file.Lookup("pandas")
	if !described && slices.Contains(names, unnamedIndex) {
		return pandasIndex{name: unnamedIndex, columns: []string{unnamedIndex}}
	}
	var index pandasIndex
	for _, level := range gjson.Get(metadata, "index_columns").Array() {
		if level.Get("kind").Str == "range" {
			start, stop, step := level.Get("start").Int(), level.Get("stop").Int(), level.Get("step").Int()
			if last := start + (file.NumRows()-1)*step; step > 0 && last < stop && stop <= last+step || step < 0 && last > stop && stop >= last+step {
				return pandasIndex{name: scan.CloneText(level.Get("name").String()), start: start, step: step}
			}
		} else if slices.Contains(names, level.Str) {
			index.columns = append(index.columns, level.Str)
		}
	}
	index.name = strings.Join(index.columns, "_")
	return index
}

// namesItems reports whether the index gives the ids, as it does unless the options choose others.
func (x pandasIndex) namesItems(names []string, options scan.Options) bool {
	switch {
	case x.name == "" || len(names) == 1 && len(x.columns) == 1:
		return false
	case options.FirstShard != nil:
		return options.FirstShard.IDName == x.name
	case options.ID != "":
		return options.ID == x.name
	default:
		return !options.HasUsualID(names) || options.UsualID == x.name
	}
}

// namesUnnamedItems reports whether a range without a name gives the ids, where no column does.
// pandas' default of 0, 1, 2, … only numbers the rows, and does so anew in each shard.
func (x pandasIndex) namesUnnamedItems(options scan.Options) bool {
	switch {
	case x.step == 0 || x.name != "" || options.ID != "" || options.Batch:
		return false
	case options.FirstShard != nil:
		return options.FirstShard.IDName == unnamedIndex
	default:
		return x.start != 0 || x.step != 1
	}
}

// addIDs gives a table the ids of an index that is no single column: a range, or several levels joined by _.
func addIDs(t *scan.Table, x pandasIndex) {
	t.Schema.IDName, t.Schema.IDPosition = x.name, len(t.Schema.Columns)+1
	var levels []int
	slots := t.Schema.Slots()
	for _, name := range x.columns {
		levels = append(levels, slots[slices.IndexFunc(t.Schema.Columns, func(c dataset.Column) bool { return c.Text && c.Name == name })])
	}
	number := x.start
	t.MapChunks(func(c *dataset.Chunk) (*dataset.Chunk, error) {
		for row := range c.Rows {
			if levels == nil {
				c.IDs = append(c.IDs, strconv.FormatInt(number, 10))
				number += x.step
				continue
			}
			parts := make([]string, len(levels))
			for i, level := range levels {
				parts[i] = c.Texts[level][row]
			}
			c.IDs = append(c.IDs, strings.Join(parts, "_"))
		}
		return c, nil
	})
}
