package table

import (
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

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

func (t *Table) readParquet(in *input, options Options) (err error) {
	defer recoverDamage(&err)
	file, err := openParquet(in)
	if err != nil {
		return err
	}
	p := &parquetTable{rows: int(file.NumRows()), single: true}
	if p.rows <= 0 {
		return errNoRows
	}
	if p.leaves, err = t.findLeaves(file, options); err != nil {
		return err
	}
	var names []string
	var roles []role
	for _, l := range p.leaves {
		names, roles = append(names, l.name), append(roles, l.role)
	}
	index := readPandasIndex(file, names)
	indexed := index.namesItems(names, options)
	switch {
	case indexed && len(index.columns) == 1:
		options.ID, options.like = index.name, nil
	case options.like != nil && options.like.IDName != "": // a vector makes places differ from leaves
		options.ID, options.like = options.like.IDName, nil
	}
	id := -1
	if !indexed || len(index.columns) == 1 {
		if id, err = chooseID(names, roles, true, func(j int) []string { return p.leaves[j].sample }, options); err != nil {
			return err
		}
	}
	for _, l := range p.leaves {
		l.inIndex = len(names) > 1 && slices.Contains(index.columns, l.name) && (indexed || options.ID != "none")
		if l.inIndex || slices.Contains(options.Text, l.name) {
			l.role, l.length = textRole, 0
		}
	}
	t.format = "Parquet"
	if t.schema, err = p.schema(id); err != nil {
		return err
	}
	if p.single {
		t.next = ahead(t, splitParquet(p, func(c *dataset.Chunk, cells []float32) { c.Float32 = cells }))
	} else {
		t.next = ahead(t, splitParquet(p, func(c *dataset.Chunk, cells []float64) { c.Float64 = cells }))
	}
	if indexed && id < 0 {
		t.addIDs(index)
	}
	return nil
}

// findLeaves returns the columns that can be read.
func (t *Table) findLeaves(file *parquet.File, options Options) ([]*leaf, error) {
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
		if l.role == unusedRole {
			unread = append(unread, quoted(l.name))
		} else {
			leaves = append(leaves, l)
		}
	}
	if len(unread) > 0 {
		t.notef("left out %s for holding neither numbers, vectors nor text", listed(unread))
	}
	if len(leaves) == 0 {
		return nil, errNoRows
	}
	return leaves, nil
}

// openParquet refuses a file whose footer declares far more than its size can hold.
func openParquet(in *input) (*parquet.File, error) {
	source, size, err := in.whole()
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(source, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damagedError(err)
	}
	declared := float64(file.NumRows())
	for _, group := range file.Metadata().RowGroups {
		for _, column := range group.Columns {
			declared += float64(max(column.MetaData.NumValues, column.MetaData.TotalUncompressedSize, 0))
		}
	}
	return file, checkExpansion(size, int64(min(declared, 1<<62)))
}

func (p *parquetTable) schema(id int) (*dataset.Schema, error) {
	s := &dataset.Schema{}
	for j, l := range p.leaves {
		p.rowBytes += 6*max(1, l.length) + len(l.sample[0])
		if j == id {
			if l.length > 0 {
				return nil, fault.Invalidf("--id: the column %s holds vectors", quoted(l.name))
			}
			l.role, s.IDName, s.IDPosition = idRole, l.name, len(s.Columns)+1
			continue
		}
		if err := checkColumns(len(s.Columns) + l.length); err != nil {
			return nil, err
		}
		for _, name := range elementNames(l.name, l.length) {
			s.Columns = append(s.Columns, dataset.Column{Name: name, Text: l.role == textRole, Annotation: l.inIndex})
		}
		if l.role == numberRole {
			l.offset, p.width, p.single = p.width, p.width+max(1, l.length), p.single && l.single
		}
	}
	return s, nil
}
