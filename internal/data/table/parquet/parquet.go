// Package parquet reads Parquet files.
package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// Format is Apache Parquet. Its magic has one more byte than the standard's, since PAR1 is also a gene.
var Format = scan.Format{Name: "parquet", Extensions: []string{".parquet"}, Magic: []string{"PAR1\x15", "PAR1\x19"}, Read: readParquet}

// parquetTable reads the leaves of a Parquet file side by side, a column at a time.
type parquetTable struct {
	leaves   []*leaf
	width    int // of the numbers in a row
	rowBytes int // roughly
	single   bool
	rows     int
}

// parquetSampleRows is how many rows tell the length of a vector and whether a column can hold the ids.
const parquetSampleRows = 1000

func readParquet(t *scan.Table, in *scan.Input, options scan.Options) (err error) {
	defer scan.RecoverDamage(&err)
	file, err := openParquet(in)
	if err != nil {
		return err
	}
	p := &parquetTable{rows: int(file.NumRows()), single: true}
	if p.rows <= 0 {
		return scan.ErrNoRows
	}
	if p.leaves, err = findLeaves(t, file, options); err != nil {
		return err
	}
	var names []string
	var roles []scan.Role
	for _, l := range p.leaves {
		names, roles = append(names, l.name), append(roles, l.role)
	}
	index := readPandasIndex(file, names)
	if options.FirstShard != nil && index.namesUnnamedItems(options) {
		index.name = unnamedIndex
	}
	indexed := index.namesItems(names, options)
	switch {
	case indexed && len(index.columns) == 1:
		options.ID, options.FirstShard = index.name, nil
	case options.FirstShard != nil && options.FirstShard.IDName != "": // a vector makes places differ from leaves
		options.ID, options.FirstShard = options.FirstShard.IDName, nil
	}
	id := -1
	if !indexed || len(index.columns) == 1 {
		if id, err = scan.ChooseID(names, roles, true, func(j int) []string { return p.leaves[j].sample }, options); err != nil {
			return err
		}
	}
	if id < 0 && !indexed && index.namesUnnamedItems(options) {
		indexed, index.name = true, unnamedIndex
	}
	for _, l := range p.leaves {
		l.inIndex = len(names) > 1 && slices.Contains(index.columns, l.name) && (indexed || options.ID != "none")
		if l.inIndex || slices.Contains(options.Text, l.name) {
			l.role, l.length = scan.TextRole, 0
		}
	}
	t.Description = "Parquet"
	if t.Schema, err = p.schema(id); err != nil {
		return err
	}
	if p.single {
		t.Next = scan.ReadAhead(t, splitParquet(p, func(c *dataset.Chunk, cells []float32) { c.Float32 = cells }))
	} else {
		t.Next = scan.ReadAhead(t, splitParquet(p, func(c *dataset.Chunk, cells []float64) { c.Float64 = cells }))
	}
	if indexed && id < 0 {
		addIDs(t, index)
	}
	return nil
}

// findLeaves returns the columns that can be read.
func findLeaves(t *scan.Table, file *parquet.File, options scan.Options) ([]*leaf, error) {
	var all, leaves []*leaf
	elements := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e format.SchemaElement) bool { return !e.Type.Valid || e.NumChildren.V > 0 })
	for i, path := range file.Schema().Columns() {
		all = append(all, newLeaf(file, i, path, elements[i]))
	}
	all, err := foldKeyed(all, options)
	if err != nil {
		return nil, err
	}
	var unread []string
	for _, l := range all {
		if err := l.probe(int(file.NumRows())); err != nil {
			return nil, err
		}
		if l.role == scan.UnusedRole {
			unread = append(unread, scan.Quoted(l.name))
		} else {
			leaves = append(leaves, l)
		}
	}
	if len(unread) > 0 {
		t.Notef("left out %s for holding neither numbers, vectors nor text", scan.Listed(unread))
	}
	if len(leaves) == 0 {
		return nil, scan.ErrNoRows
	}
	return leaves, nil
}

// openParquet refuses a file whose footer declares far more than its size can hold.
func openParquet(in *scan.Input) (*parquet.File, error) {
	source, size, err := in.Whole()
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(source, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, scan.DamagedError(err)
	}
	declared := float64(file.NumRows())
	for _, group := range file.Metadata().RowGroups {
		for _, column := range group.Columns {
			declared += float64(max(column.MetaData.NumValues, column.MetaData.TotalUncompressedSize, 0))
		}
	}
	return file, scan.CheckExpansion(size, int64(min(declared, 1<<62)))
}

func (p *parquetTable) schema(id int) (*dataset.Schema, error) {
	s := &dataset.Schema{}
	for j, l := range p.leaves {
		p.rowBytes += 6*max(1, l.length) + len(l.sample[0])
		if j == id {
			if l.length > 0 {
				return nil, fault.Invalidf("--id: the column %s holds vectors", scan.Quoted(l.name))
			}
			s.TextIDs = l.number == nil
			l.role, s.IDName, s.IDPosition = scan.IdRole, l.name, len(s.Columns)+1
			continue
		}
		if err := scan.CheckColumns(len(s.Columns) + l.length); err != nil {
			return nil, err
		}
		for _, name := range scan.ElementNames(l.name, l.length) {
			s.Columns = append(s.Columns, dataset.Column{Name: name, Text: l.role == scan.TextRole, Annotation: l.inIndex})
		}
		if l.role == scan.NumberRole {
			l.offset = p.width
			p.width += max(1, l.length)
			p.single = p.single && l.single
		}
	}
	return s, nil
}
