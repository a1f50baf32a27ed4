package plan

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The name of a listing, and the most items that it may have.
const (
	OutputDistances = "distances"
	MaxListedItems  = 100_000 // whose distances fill 40 GB
)

// CheckListable refuses more than MaxListedItems.
func CheckListable(items int) error {
	if items > MaxListedItems {
		return fault.TooLargef("the distances between %d items would fill %d GB; the limit is %d items", items, MatrixBytes(items)/1e9, MaxListedItems)
	}
	return nil
}

// Listing is an output that holds the distance between every two items.
type Listing struct {
	Items  int
	Square bool
	// Rows is called once by each goroutine.
	Rows func() DistanceRows
}

// DistanceRows writes rows of a matrix of distances, in either form.
type DistanceRows interface {
	Condense(dst []float64, rows distance.Span)
	Square(dst []float64, rows distance.Span)
}

// offset returns the number of cells before a row.
func (l Listing) offset(row int) int {
	if l.Square {
		return row * l.Items
	}
	return distance.Start(l.Items, row)
}

// listedBand is rows that are computed together.
type listedBand struct {
	distance.Span
	firstChunk int
}

func (l Listing) bands() (bands []listedBand, chunks int) {
	const chunkCells = ChunkBytes / 8
	for lo, hi := 0, 0; lo < l.Items; lo = hi {
		for hi < l.Items && l.offset(hi)-l.offset(lo) < chunkCells/2 {
			hi = min(l.Items, hi+distance.TileRows)
		}
		bands = append(bands, listedBand{distance.Span{Lo: lo, Hi: hi}, chunks})
		chunks += (l.offset(hi) - l.offset(lo) + chunkCells - 1) / chunkCells
	}
	return bands, chunks
}

// Each computes the chunks from first on, on all cores, and emits them one at a time and in order.
// Their memory is used again once emit returns.
func (l Listing) Each(ctx context.Context, first int, emit func(*concordv1.ResultChunk) error) error {
	shape, fill := []int64{int64(l.offset(l.Items))}, DistanceRows.Condense
	if l.Square {
		shape, fill = []int64{int64(l.Items), int64(l.Items)}, DistanceRows.Square
	}
	bands, _ := l.bands()
	for len(bands) > 1 && bands[1].firstChunk <= first {
		bands = bands[1:]
	}
	turns := parallel.NewTurns(len(bands))
	return parallel.With(ctx, len(bands), func() func(int) error {
		rows, cells := l.Rows(), []float64(nil)
		return func(i int) error {
			defer turns.End(i)
			band := bands[i]
			cells = memory.Resize(cells, l.offset(band.Hi)-l.offset(band.Lo))
			fill(rows, cells, band.Span)
			return turns.Take(ctx, i, func() error {
				parts := slices.Collect(slices.Chunk(packed.Bytes(cells), ChunkBytes))
				for _, part := range parts[max(0, first-band.firstChunk):] {
					numbers := &concordv1.Numbers{Shape: shape, Float64S: part}
					if err := emit(&concordv1.ResultChunk{Content: &concordv1.ResultChunk_Numbers{Numbers: numbers}}); err != nil {
						return err
					}
				}
				return nil
			})
		}
	})
}

// DerivedOutput stands for a listing that Derive computes from the given datasets, which take
// so much memory once opened. It follows the chunks of ids, if the task has stored any.
func (l Listing) DerivedOutput(ids []*nodev1.Blob, spec *concordv1.JobSpec, datasets map[string]*nodev1.StoredDataset, opened int64) *nodev1.Output {
	_, chunks := l.bands()
	work := &nodev1.Work{Spec: spec, Datasets: datasets}
	return &nodev1.Output{Name: OutputDistances, Chunks: ids, Derivation: &nodev1.Derivation{
		Work: work, Chunks: int32(chunks), Size: 8 * int64(l.offset(l.Items)),
		Memory: opened, ThreadMemory: ChunkBytes + 8*distance.TileRows*int64(l.Items), // a band
	}}
}
