package job

import (
	"context"
	"fmt"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	outputDistances = "distances"
	mostListedItems = 100_000 // whose distances fill 40 GB
)

func checkListable(items int) error {
	if items > mostListedItems {
		return fault.TooLargef("the distances between %d items would fill %d GB; the limit is %d items", items, matrixBytes(items)/1e9, mostListedItems)
	}
	return nil
}

// listing is an output that holds the distance between every two items.
type listing struct {
	items  int
	square bool
	// rows is called once by each goroutine.
	rows func() distanceRows
}

// distanceRows writes rows of a matrix of distances, in either form.
type distanceRows interface {
	Condense(dst []float64, rows distance.Span)
	Square(dst []float64, rows distance.Span)
}

// offset returns the number of cells before a row.
func (l listing) offset(row int) int {
	if l.square {
		return row * l.items
	}
	return distance.Start(l.items, row)
}

// listedBand is rows that are computed together.
type listedBand struct {
	distance.Span
	firstChunk int
}

func (l listing) bands() (bands []listedBand, chunks int) {
	const chunkCells = chunkBytes / 8
	for lo, hi := 0, 0; lo < l.items; lo = hi {
		for hi < l.items && l.offset(hi)-l.offset(lo) < chunkCells/2 {
			hi = min(l.items, hi+distance.TileRows)
		}
		bands = append(bands, listedBand{distance.Span{Lo: lo, Hi: hi}, chunks})
		chunks += (l.offset(hi) - l.offset(lo) + chunkCells - 1) / chunkCells
	}
	return bands, chunks
}

// each computes the chunks from first on, on all cores, and emits them one at a time and in order.
// Their memory is used again once emit returns.
func (l listing) each(ctx context.Context, first int, emit func(*concordv1.ResultChunk) error) error {
	shape, fill := []int64{int64(l.offset(l.items))}, distanceRows.Condense
	if l.square {
		shape, fill = []int64{int64(l.items), int64(l.items)}, distanceRows.Square
	}
	bands, _ := l.bands()
	for len(bands) > 1 && bands[1].firstChunk <= first {
		bands = bands[1:]
	}
	turns := parallel.NewTurns(len(bands))
	return parallel.With(ctx, len(bands), func() func(int) error {
		rows, cells := l.rows(), []float64(nil)
		return func(i int) error {
			defer turns.End(i)
			band := bands[i]
			cells = memory.Resize(cells, l.offset(band.Hi)-l.offset(band.Lo))
			fill(rows, cells, band.Span)
			return turns.Take(ctx, i, func() error {
				parts := slices.Collect(slices.Chunk(packed.Bytes(cells), chunkBytes))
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

// derivedOutput stands for a listing that Derive computes from the given datasets, which take
// so much memory once opened. It follows the chunks of ids, if the task has stored any.
func (l listing) derivedOutput(ids []*nodev1.Blob, spec *concordv1.JobSpec, datasets map[string]*nodev1.StoredDataset, opened int64) *nodev1.Output {
	_, chunks := l.bands()
	work := &nodev1.Work{Spec: spec, Datasets: datasets}
	return &nodev1.Output{Name: outputDistances, Chunks: ids, Derivation: &nodev1.Derivation{
		Work: work, Chunks: int32(chunks), Size: 8 * int64(l.offset(l.items)),
		Memory: opened, ThreadMemory: chunkBytes + 8*distance.TileRows*int64(l.items), // a band
	}}
}

// writeIDs begins an output of numbers, whose whole has the given shape, with the ids of its rows.
func (t *task) writeIDs(ctx context.Context, name string, ids []string, shape ...int64) error {
	const bytesPerID = 6 // beside its text
	for lo, hi := 0, 0; lo < len(ids); lo = hi {
		for size := 0; hi < len(ids) && size < chunkBytes; hi++ {
			size += bytesPerID + len(ids[hi])
		}
		numbers := &concordv1.Numbers{Shape: shape, Ids: ids[lo:hi]}
		if err := t.write(ctx, name, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Numbers{Numbers: numbers}}); err != nil {
			return err
		}
	}
	return nil
}

// nameSquare begins the distances with the ids of p's items.
func (t *task) nameSquare(ctx context.Context, p *proximities) error {
	ids := p.ids()
	return t.writeIDs(ctx, outputDistances, ids, int64(len(ids)), int64(len(ids)))
}

// Derive computes an output that is not stored, and emits its chunks from first on.
func Derive(ctx context.Context, blobs Blobs, d *nodev1.Derivation, first int, emit func(*concordv1.ResultChunk) error) (err error) {
	k, err := kindOf(d.GetWork().GetSpec())
	if err != nil {
		return err
	}
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("deriving an output panicked: %v", p)
		}
	}()
	return memory.Guard(ctx, func(ctx context.Context) error {
		l, err := k.derive(ctx, &task{Task: &nodev1.Task{Work: d.GetWork()}, blobs: blobs})
		if err != nil {
			return err
		}
		return l.each(ctx, first, emit)
	})
}
