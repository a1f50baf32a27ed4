package output

import (
	"context"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/node/wire"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Parquet writes the columns that CSV does, with a null for each empty cell. It holds one row group at a time.
type Parquet struct {
	To  io.Writer
	IDs IDType

	file    *parquetFile
	written int      // rows so far
	ids     []string // of the rows of numbers
	cells   []float64
}

// Encode implements Encoder.
func (p *Parquet) Encode(_ context.Context, chunk *concordv1.ResultChunk) error {
	switch content := chunk.GetContent().(type) {
	case *concordv1.ResultChunk_Labels:
		return p.labels(content.Labels)
	case *concordv1.ResultChunk_Levels:
		return p.levels(content.Levels)
	case *concordv1.ResultChunk_Merges:
		m := content.Merges
		return p.write(len(m.GetLeft()), integers("left", m.GetLeft()), integers("right", m.GetRight()), doubles("height", m.GetHeights()), integers("size", m.GetSizes()))
	case *concordv1.ResultChunk_Numbers:
		return p.numbers(content.Numbers)
	case *concordv1.ResultChunk_Records:
		return p.records(content.Records.GetColumns())
	default:
		return ErrNoTable
	}
}

// ErrNoTable refuses to write a figure, a model or a summary as Parquet.
var ErrNoTable = fault.Invalidf("this result is not a table, so it cannot be written as .parquet")

// Finish implements Encoder.
func (p *Parquet) Finish() error {
	if p.file == nil { // such as the distances of one item
		p.file = newParquetFile(p.To, []column{doubles("value", nil)})
	}
	return p.file.Close()
}

// Guarded implements Encoder.
func (*Parquet) Guarded() int { return 0 }

func (p *Parquet) write(rows int, columns ...column) error {
	if p.file == nil {
		p.file = newParquetFile(p.To, columns)
	}
	p.written += rows
	return p.file.append(rows, columns)
}

func (p *Parquet) labels(labels *concordv1.Labels) error {
	clusters, confidences, novelties := labels.GetClusters(), labels.GetConfidences(), labels.GetNovelties()
	columns := []column{p.IDs.column(labels.GetIds(), p.written), clusterColumn("cluster", clusters, 1)}
	if len(confidences) > 0 {
		columns = append(columns, column{"confidence", parquet.FloatType, func(i int) parquet.Value {
			return nullUnless(clusters[i] > 0, parquet.FloatValue(confidences[i]))
		}})
	}
	if len(novelties) > 0 {
		columns = append(columns, column{"novelty", parquet.FloatType, func(i int) parquet.Value {
			return nullUnless(clusters[i] > 0 || novelties[i] > 0, parquet.FloatValue(novelties[i]))
		}})
	}
	return p.write(len(clusters), columns...)
}

func (p *Parquet) levels(levels *concordv1.Levels) error {
	columns, width := []column{p.IDs.column(levels.GetIds(), p.written)}, len(levels.GetKs())
	for j, k := range levels.GetKs() {
		columns = append(columns, clusterColumn("k"+strconv.Itoa(int(k)), levels.GetClusters()[j:], width))
	}
	return p.write(len(levels.GetClusters())/width, columns...)
}

func (p *Parquet) records(records []*concordv1.RecordColumn) error {
	var columns []column
	for _, record := range records {
		switch name := record.GetName(); {
		case len(record.GetTexts()) > 0 && name == "id":
			columns = append(columns, p.IDs.column(record.GetTexts(), 0))
		case len(record.GetTexts()) > 0:
			columns = append(columns, texts(name, record.GetTexts()))
		case len(record.GetIntegers()) > 0:
			columns = append(columns, integers(name, record.GetIntegers()))
		default:
			columns = append(columns, doubles(name, record.GetNumbers()))
		}
	}
	return p.write(wire.RecordRows(records[0]), columns...)
}

// numbers keeps the cells of a row that the next chunk completes.
func (p *Parquet) numbers(numbers *concordv1.Numbers) error {
	if p.ids = append(p.ids, numbers.GetIds()...); len(numbers.GetIds()) > 0 {
		return nil
	}
	kind, value := parquet.DoubleType, parquet.DoubleValue
	p.cells = append(p.cells, packed.Values[float64](numbers.GetFloat64S())...)
	if singles := packed.Values[float32](numbers.GetFloat32S()); len(singles) > 0 {
		kind, value = parquet.FloatType, func(cell float64) parquet.Value { return parquet.FloatValue(float32(cell)) }
		for _, cell := range singles {
			p.cells = append(p.cells, float64(cell))
		}
	}
	names := p.columnNames(numbers)
	width, rows := len(names), len(p.cells)/len(names)
	var columns []column
	if p.ids != nil {
		columns = append(columns, p.IDs.column(p.ids[p.written:], 0))
	}
	for j, name := range names {
		columns = append(columns, column{name, kind, func(i int) parquet.Value { return value(p.cells[i*width+j]) }})
	}
	err := p.write(rows, columns...)
	p.cells = slices.Delete(p.cells, 0, rows*width)
	return err
}

// columnNames makes up the names that CSV can do without.
func (p *Parquet) columnNames(numbers *concordv1.Numbers) []string {
	shape := numbers.GetShape()
	switch {
	case len(numbers.GetColumns()) > 0:
		return numbers.GetColumns()
	case len(shape) != 2:
		return []string{"value"}
	case len(p.ids) == int(shape[1]):
		return p.ids
	}
	names := make([]string, shape[1])
	for j := range names {
		names[j] = strconv.Itoa(j + 1)
	}
	return names
}

func nullUnless(present bool, value parquet.Value) parquet.Value {
	if present {
		return value
	}
	return parquet.NullValue()
}

// clusterColumn takes every stride-th cluster.
func clusterColumn(name string, clusters []int32, stride int) column {
	return column{name, parquet.Int32Type, func(i int) parquet.Value {
		return nullUnless(clusters[i*stride] > 0, parquet.Int32Value(clusters[i*stride]))
	}}
}

func integers(name string, cells []int32) column {
	return column{name, parquet.Int32Type, func(i int) parquet.Value { return parquet.Int32Value(cells[i]) }}
}

func doubles(name string, cells []float64) column {
	return column{name, parquet.DoubleType, func(i int) parquet.Value { return nullUnless(!math.IsNaN(cells[i]), parquet.DoubleValue(cells[i])) }}
}

func texts(name string, cells []string) column {
	return column{name, parquet.String().Type(), func(i int) parquet.Value { return parquet.ByteArrayValue([]byte(cells[i])) }}
}
