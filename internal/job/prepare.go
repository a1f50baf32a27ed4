package job

import (
	"context"
	"fmt"
	"slices"

	"github.com/concord/concord/internal/core/memory"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The step that prepares a job's data, and the blobs that it leaves.
const (
	stepPrepare   = "prepare"
	blobRecipe    = "recipe"
	blobPoints    = "points"
	blobSpecimens = "specimens"
)

// checkPreparation refuses wrong preparation options, and data without rows or columns.
func checkPreparation(work *nodev1.Work) error {
	if err := wire.DecodePreparation(work.GetSpec().GetPreparation()).Check(); err != nil {
		return err
	}
	if stored := work.GetDatasets()[Main]; rowCount(stored) == 0 || columnCount(stored) == 0 {
		return fault.Invalidf("there is nothing to cluster: %s", prepare.Shape(rowCount(stored), columnCount(stored)))
	}
	return nil
}

func columnCount(stored *nodev1.StoredDataset) int {
	return int(stored.GetNumberColumns() + stored.GetTextColumns())
}

func storedSize(stored *nodev1.StoredDataset) (bytes int64) {
	for _, chunk := range stored.GetChunks() {
		bytes += chunk.GetBlob().GetSize()
	}
	return bytes
}

// tooFewItems is the error for a k above the n items that there are, which noun describes.
func tooFewItems(k, n int, noun string, rows, columns int) error {
	hint := ""
	if columns >= k && columns > rows {
		hint = "; if the columns are the items, add --transpose"
	}
	return fault.Invalidf("k = %d exceeds the number of %s, %d: %s%s", k, noun, n, prepare.Shape(rows, columns), hint)
}

// checkRowsForK refuses, before any work, a k above the number of rows.
func checkRowsForK(work *nodev1.Work, k int) error {
	stored := work.GetDatasets()[Main]
	if rows := rowCount(stored); k > rows {
		return tooFewItems(k, rows, "items", rows, columnCount(stored))
	}
	return nil
}

type prepareArguments struct {
	Limit    int    // the most distinct rows to keep
	Metric   string // "cosine" and "correlation" give rows unit length
	Clusters int    // the most clusters sought, or 0 if that is not known
	// KeepFeatures turns the automatic projection off, for methods that look at single features.
	KeepFeatures bool
	// Arrange puts the points in the order of kmeans.Arrange, not of their keys.
	Arrange bool
	// Specimens also leaves some of the points in their original units.
	Specimens bool
}

type prepareNote struct {
	prepare.Report
	Points int // Distinct, or the limit
	Width  int // of a point
}

// checkK refuses a k above the number of distinct items.
func (n prepareNote) checkK(k int) error {
	if k > n.Distinct {
		return tooFewItems(k, n.Distinct, "distinct items", n.Items, n.Columns)
	}
	return nil
}

func (n prepareNote) summary() *concordv1.PreparationSummary { return wire.EncodeReport(n.Report) }

// planPrepare runs stepPrepare on the main dataset.
func planPrepare(p *planner, arguments prepareArguments) (prepareNote, inputs, error) {
	stored := p.work.GetDatasets()[Main]
	return runSerial[prepareNote](p, "prepare", taskPlan{
		step:      stepPrepare,
		datasets:  map[string]*nodev1.StoredDataset{Main: stored},
		arguments: arguments,
		memory:    prepareMemory(stored, arguments.Limit),
		extra:     p.fitMemory(stored, int64(min(rowCount(stored), max(arguments.Limit, prepare.RecipeRows))), arguments.KeepFeatures),
	})
}

// prepareMemory counts a key for each row, three copies of the sample, and the
// dense rows that components are found from, or that are rotated.
func prepareMemory(stored *nodev1.StoredDataset, limit int) int64 {
	const bytesPerKey, fixed = 20, 16 << 20
	rows, size := int64(rowCount(stored)), storedSize(stored)
	sampled := min(rows, int64(max(limit, prepare.RecipeRows)))
	dense := min(sampled*int64(stored.GetNumberColumns()), prepare.ProjectionCells)
	return fixed + bytesPerKey*rows + 3*(size/max(rows, 1)+1)*sampled + 8*dense
}

func prepareStep() step {
	return stepOf(func(ctx context.Context, t *task, a prepareArguments) (prepareNote, error) {
		source, err := t.source(ctx, Main)
		if err != nil {
			return prepareNote{}, err
		}
		options := t.preparation()
		options.Metric, options.Clusters, options.MayRotate = a.Metric, a.Clusters, !a.KeepFeatures
		if a.KeepFeatures && (options.PCA == "" || options.PCA == prepare.Auto) {
			options.PCA = prepare.Off
		}
		fitted, err := prepare.Fit(ctx, source, options, a.Limit, t.spec().GetSeed())
		if err != nil {
			return prepareNote{}, err
		}
		if a.Arrange {
			order, err := kmeans.Arrange(ctx, fitted.Points.Dense)
			if err != nil {
				return prepareNote{}, err
			}
			fitted.Points = fitted.Points.Reorder(order)
		}
		if err := t.write(ctx, blobRecipe, wire.EncodeRecipe(fitted.Recipe)); err != nil {
			return prepareNote{}, err
		}
		if a.Specimens {
			s, err := fitted.Specimens(ctx)
			if err == nil {
				err = writeRows(ctx, t, blobSpecimens, s.Keys, s.Weights, s.Dense)
			}
			if err != nil {
				return prepareNote{}, err
			}
		}
		p := fitted.Points
		return prepareNote{fitted.Report, p.Rows, p.Cols}, writeRows(ctx, t, blobPoints, p.Keys, p.Weights, p.Dense)
	})
}

func (t *task) preparation() prepare.Options {
	return wire.DecodePreparation(t.spec().GetPreparation())
}

// writeRows stores the counts of rows and columns, the keys, the weights and the
// cells as they lie in memory, so that reading them copies nothing.
func writeRows[T float32 | float64](ctx context.Context, t *task, name string, keys []uint64, weights []float64, rows matrix.Dense[T]) error {
	shape := []int64{int64(rows.Rows), int64(rows.Cols)}
	head, cells := slices.Concat(packed.Bytes(shape), packed.Bytes(keys), packed.Bytes(weights)), packed.Bytes(rows.Data)
	data := memory.Make[byte](len(head) + len(cells))
	copy(data[copy(data, head):], cells)
	return t.writeBytes(ctx, name, data)
}

// readRows is the inverse of writeRows. The caller must not change what it returns.
func readRows[T float32 | float64](ctx context.Context, t *task, name string) (keys []uint64, weights []float64, rows matrix.Dense[T], err error) {
	if len(t.input(name)) != 1 {
		return nil, nil, rows, fmt.Errorf("step %s was given no %s", t.GetStep(), name)
	}
	data, err := t.blobs.Get(ctx, t.input(name)[0])
	if err != nil {
		return nil, nil, rows, err
	}
	shape, data := packed.Values[int64](data[:16]), data[16:]
	n := int(shape[0])
	rows = matrix.Dense[T]{Rows: n, Cols: int(shape[1]), Data: packed.Values[T](data[16*n:])}
	return packed.Values[uint64](data[:8*n]), packed.Values[float64](data[8*n : 16*n]), rows, nil
}

// points returns the input blobPoints, which the caller must not change.
func (t *task) points(ctx context.Context) (*prepare.Points, error) {
	keys, weights, rows, err := readRows[float32](ctx, t, blobPoints)
	return &prepare.Points{Keys: keys, Weights: weights, Dense: rows}, err
}

// recipe returns the input blobRecipe.
func (t *task) recipe(ctx context.Context) (*prepare.Recipe, error) {
	if len(t.input(blobRecipe)) != 1 {
		return nil, fmt.Errorf("step %s was given no recipe", t.GetStep())
	}
	var message nodev1.Recipe
	if err := t.read(ctx, t.input(blobRecipe)[0], &message); err != nil {
		return nil, err
	}
	return wire.DecodeRecipe(&message)
}
