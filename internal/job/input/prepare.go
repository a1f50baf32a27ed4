// Package input is how a job takes in its data: as prepared points, as distances, or as labels paired by id.
package input

import (
	"context"
	"fmt"
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/job/plan"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// BlobPoints is what preparation leaves, beside the recipe.
const BlobPoints = "points"

// CheckPreparation refuses wrong preparation options, and data without rows or columns.
func CheckPreparation(work *nodev1.Work) error {
	if err := wire.DecodePreparation(work.GetSpec().GetPreparation()).Check(); err != nil {
		return err
	}
	if stored := work.GetDatasets()[plan.Main]; plan.RowCount(stored) == 0 || plan.ColumnCount(stored) == 0 {
		return fault.Invalidf("there is nothing to cluster: %s", prepare.Shape(plan.RowCount(stored), plan.ColumnCount(stored)))
	}
	return nil
}

// TooFewItems is the error for a k above the n items that there are, which noun describes.
func TooFewItems(k, n int, noun string, rows, columns int) error {
	hint := ""
	if columns >= k && columns > rows {
		hint = "; if the columns are the items, add --transpose"
	}
	return fault.Invalidf("k = %d exceeds the number of %s, %d: %s%s", k, noun, n, prepare.Shape(rows, columns), hint)
}

// CheckRowsForK refuses, before any work, a k above the number of rows.
func CheckRowsForK(work *nodev1.Work, k int) error {
	stored := work.GetDatasets()[plan.Main]
	if rows := plan.RowCount(stored); k > rows {
		return TooFewItems(k, rows, "items", rows, plan.ColumnCount(stored))
	}
	return nil
}

// PrepareArguments says what a job wants of its points.
type PrepareArguments struct {
	Limit    int    // the most distinct rows to keep
	Metric   string // "cosine" and "correlation" give rows unit length
	Clusters int    // the most clusters sought, or 0 if that is not known
	// KeepFeatures turns the automatic projection off, for methods that look at single features.
	KeepFeatures bool
	// Arrange puts the points in the order of kmeans.Arrange, not of their keys.
	Arrange bool
}

// Prepared is the note that preparation leaves: its report, and the shape of the points.
type Prepared struct {
	prepare.Report
	Points int // Distinct, or the limit
	Width  int // of a point
}

// CheckK refuses a k above the number of distinct items.
func (n Prepared) CheckK(k int) error {
	if k > n.Distinct {
		return TooFewItems(k, n.Distinct, "distinct items", n.Items, n.Columns)
	}
	return nil
}

// Summary returns the report as a job's summary has it.
func (n Prepared) Summary() *concordv1.PreparationSummary { return wire.EncodeReport(n.Report) }

// PlanPrepare runs stepPrepare on the main dataset.
func PlanPrepare(p *plan.Planner, arguments PrepareArguments) (Prepared, plan.Inputs, error) {
	stored := p.Work.GetDatasets()[plan.Main]
	return plan.RunOne(p, "prepare", stepPrepare.Call(arguments, plan.Needs{
		Datasets: p.MainData(),
		Memory:   sampleMemory(stored, arguments.Limit) + bytesPerKey*int64(prepare.IndexedRows(plan.RowCount(stored))),
		Extra:    p.FitMemory(stored, int64(min(plan.RowCount(stored), max(arguments.Limit, prepare.RecipeRows))), arguments.KeepFeatures),
	}))
}

const bytesPerKey = 20

// PrepareMemory counts a key for each row, and the sample.
func PrepareMemory(stored *nodev1.StoredDataset, limit int) int64 {
	return bytesPerKey*int64(plan.RowCount(stored)) + sampleMemory(stored, limit)
}

// sampleMemory counts three copies of the sample, and the dense rows that components are found from, or that are rotated.
func sampleMemory(stored *nodev1.StoredDataset, limit int) int64 {
	const fixed = 16 << 20
	rows, size := int64(plan.RowCount(stored)), plan.StoredSize(stored)
	sampled := min(rows, int64(max(limit, prepare.RecipeRows)))
	dense := min(sampled*int64(stored.GetNumberColumns()), prepare.ProjectionCells)
	return fixed + 3*(size/max(rows, 1)+1)*sampled + 8*dense
}

var stepPrepare = plan.NewStep("prepare", prepareData)

func prepareData(ctx context.Context, t *plan.Task, a PrepareArguments) (Prepared, error) {
	source, err := t.Source(ctx, plan.Main)
	if err != nil {
		return Prepared{}, err
	}
	options := Preparation(t)
	options.Metric, options.Clusters, options.MayRotate = a.Metric, a.Clusters, !a.KeepFeatures
	if a.KeepFeatures && (options.PCA == "" || options.PCA == prepare.Auto) {
		options.PCA = prepare.Off
	}
	fitted, err := prepare.Fit(ctx, source, options, a.Limit, t.Spec().GetSeed())
	if err != nil {
		return Prepared{}, err
	}
	if a.Arrange {
		order, err := kmeans.Arrange(ctx, fitted.Points.Dense)
		if err != nil {
			return Prepared{}, err
		}
		fitted.Points = fitted.Points.Reorder(order)
	}
	if err := t.Write(ctx, plan.BlobRecipe, wire.EncodeRecipe(fitted.Recipe)); err != nil {
		return Prepared{}, err
	}
	p := fitted.Points
	return Prepared{fitted.Report, p.Rows, p.Cols}, WritePoints(ctx, t, BlobPoints, p)
}

// Preparation returns the job's options for preparing its data.
func Preparation(t *plan.Task) prepare.Options {
	return wire.DecodePreparation(t.Spec().GetPreparation())
}

// writeRows stores the counts of rows and columns, the keys, the weights and the
// cells as they lie in memory, so that reading them copies nothing.
func writeRows[T float32 | float64](ctx context.Context, t *plan.Task, name string, keys []uint64, weights []float64, rows matrix.Dense[T]) error {
	shape := []int64{int64(rows.Rows), int64(rows.Cols)}
	head, cells := slices.Concat(packed.Bytes(shape), packed.Bytes(keys), packed.Bytes(weights)), packed.Bytes(rows.Data)
	data := memory.Make[byte](len(head) + len(cells))
	copy(data[copy(data, head):], cells)
	return t.WriteBytes(ctx, name, data)
}

// readRows is the inverse of writeRows. The caller must not change what it returns.
func readRows[T float32 | float64](ctx context.Context, t *plan.Task, name string) (keys []uint64, weights []float64, rows matrix.Dense[T], err error) {
	if len(t.Input(name)) == 0 {
		return nil, nil, rows, fmt.Errorf("step %s was given no %s", t.GetStep(), name)
	}
	data, err := t.Blobs.Get(ctx, t.Input(name)[0])
	if err != nil {
		return nil, nil, rows, err
	}
	shape, data := packed.Values[int64](data[:16]), data[16:]
	n := int(shape[0])
	rows = matrix.Dense[T]{Rows: n, Cols: int(shape[1]), Data: packed.Values[T](data[16*n:])}
	return packed.Values[uint64](data[:8*n]), packed.Values[float64](data[8*n : 16*n]), rows, nil
}

// WritePoints writes the rows of some points, and then their residuals if they have any.
func WritePoints(ctx context.Context, t *plan.Task, name string, p prepare.Points) error {
	if err := writeRows(ctx, t, name, p.Keys, p.Weights, p.Dense); err != nil || p.Residuals == nil {
		return err
	}
	return t.WriteBytes(ctx, name, packed.Bytes(p.Residuals))
}

// ReadPoints is the inverse of WritePoints. The caller must not change what it returns.
func ReadPoints(ctx context.Context, t *plan.Task, name string) (*prepare.Points, error) {
	keys, weights, rows, err := readRows[float32](ctx, t, name)
	points := &prepare.Points{Keys: keys, Weights: weights, Dense: rows}
	if err != nil || len(t.Input(name)) == 1 {
		return points, err
	}
	residuals, err := t.Blobs.Get(ctx, t.Input(name)[1])
	points.Residuals = packed.Values[float32](residuals)
	return points, err
}

// ReadRecipe returns the input BlobRecipe.
func ReadRecipe(ctx context.Context, t *plan.Task) (*prepare.Recipe, error) {
	if len(t.Input(plan.BlobRecipe)) != 1 {
		return nil, fmt.Errorf("step %s was given no recipe", t.GetStep())
	}
	var message nodev1.Recipe
	if err := t.Read(ctx, t.Input(plan.BlobRecipe)[0], &message); err != nil {
		return nil, err
	}
	return wire.DecodeRecipe(&message)
}

// Population returns how many items a draw chooses among. Of a sample, each point is one.
func (n Prepared) Population() int {
	if n.Points < n.Distinct {
		return n.Points
	}
	return n.Usable
}
