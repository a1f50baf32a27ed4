package job

import (
	"context"

	"github.com/concord/concord/internal/dataset"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
)

// numberReader reads, in order and as they are, the numeric columns that are no annotations.
type numberReader struct {
	source *dataset.Source
	names  []string
	slots  []int // of those columns among all the numeric ones
	cells  []float64
	chunk  *dataset.Chunk
	loaded int // chunks
	row    int // within chunk
}

func newNumberReader(source *dataset.Source) *numberReader {
	r := &numberReader{source: source, chunk: &dataset.Chunk{}}
	for _, column := range source.Schema.Columns {
		if column.Text {
			continue
		}
		if !column.Annotation {
			r.names, r.slots = append(r.names, column.Name), append(r.slots, len(r.cells))
		}
		r.cells = append(r.cells, 0)
	}
	return r
}

// read fills dst with the next rows.
func (r *numberReader) read(ctx context.Context, dst matrix.Dense[float64]) error {
	if dst.Rows < r.source.Rows() {
		return r.readInTurn(ctx, dst)
	}
	return parallel.Try(ctx, r.source.Chunks(), func(c int) error {
		own, starts := *r, r.source.Starts
		own.loaded, own.cells = c, make([]float64, len(r.cells))
		return own.readInTurn(ctx, dst.Span(starts[c]-starts[0], starts[c+1]-starts[0]))
	})
}

func (r *numberReader) readInTurn(ctx context.Context, dst matrix.Dense[float64]) (err error) {
	for i := 0; i < dst.Rows; {
		switch whole := len(r.slots) == len(r.cells); {
		case r.row == r.chunk.Rows:
			if r.chunk, err = r.source.Chunk(ctx, r.loaded); err != nil {
				return err
			}
			r.loaded, r.row = r.loaded+1, 0
		case whole && r.chunk.Sparse == nil: // as one long row
			rows := min(dst.Rows-i, r.chunk.Rows-r.row)
			part := dataset.Chunk{Float32: span(r.chunk.Float32, r.row*dst.Cols, len(r.chunk.Float32)), Float64: span(r.chunk.Float64, r.row*dst.Cols, len(r.chunk.Float64))}
			part.Numbers(dst.Span(i, i+rows).Data, 0)
			i, r.row = i+rows, r.row+rows
		default:
			r.chunk.Numbers(r.cells, r.row)
			for j, slot := range r.slots {
				dst.Row(i)[j] = r.cells[slot]
			}
			i, r.row = i+1, r.row+1
		}
	}
	return nil
}

// numbers loads all that a numberReader reads of a dataset.
func (t *task) numbers(ctx context.Context, role string) (matrix.Dense[float64], error) {
	source, err := t.source(ctx, role)
	if err != nil {
		return matrix.Dense[float64]{}, err
	}
	r := newNumberReader(source)
	all := matrix.New[float64](source.Rows(), len(r.names))
	return all, r.read(ctx, all)
}
