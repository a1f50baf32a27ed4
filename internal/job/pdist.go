package job

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/distance"
	"github.com/concord/concord/internal/fault"
	"github.com/concord/concord/internal/parallel"
	"github.com/concord/concord/internal/prepare"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	stepPdist       = "pdist"
	outputDistances = "distances"
	mostListedItems = 100_000 // whose distances fill 40 GB
)

func pdistKind() kind {
	return kind{check: checkPdist, plan: planPdist, steps: map[string]step{stepHolds: holdsStep(), stepPdist: stepOf(runPdist)}}
}

func pdistMetric(o *concordv1.PdistOptions) distance.Metric {
	return distance.Metric{Name: o.GetMetric(), P: o.GetP()}
}

func checkPdist(work *nodev1.Work) error {
	if err := pdistMetric(work.GetSpec().GetPdist()).Check(); err != nil {
		return err
	}
	return checkPreparation(work)
}

func checkListable(items int) error {
	if items > mostListedItems {
		return fault.TooLargef("the distances between %d items would fill %d GB; the limit is %d items", items, matrixBytes(items)/1e9, mostListedItems)
	}
	return nil
}

func planPdist(p *planner) (*nodev1.Outcome, error) {
	shape, err := planProximities(p, Main)
	if err != nil {
		return nil, err
	}
	if err := checkListable(shape.items); err != nil {
		return nil, err
	}
	summary, blobs, err := runSerial[*concordv1.PdistSummary](p, "distances", taskPlan{step: stepPdist, datasets: p.work.GetDatasets(), memory: shape.memory})
	if err != nil {
		return nil, err
	}
	return outcome(&concordv1.Summary{Kind: &concordv1.Summary_Pdist{Pdist: summary}}, blobs, outputDistances), nil
}

func runPdist(ctx context.Context, t *task, _ none) (*concordv1.PdistSummary, error) {
	options := t.spec().GetPdist()
	p, err := t.pairs(ctx, Main, pdistMetric(options))
	if err != nil {
		return nil, err
	}
	err = t.writeDistances(ctx, p.Len(), options.GetSquare(), func() distanceRows { return distance.NewScanner(p.Source) })
	return &concordv1.PdistSummary{Items: int32(p.Len()), Features: int32(p.table.Cols), Metric: p.metric, Preparation: p.summary()}, err
}

// pairs is proximities for a job that needs at least two items.
func (t *task) pairs(ctx context.Context, role string, metric distance.Metric) (*proximities, error) {
	p, err := t.proximities(ctx, role, metric)
	if err == nil && p.Len() < 2 {
		return nil, fault.Invalidf("at least 2 items are needed, but %s; if the columns are the items, add --transpose, and if the values are distances, --input distances",
			prepare.Shape(p.Len(), p.table.Report.Columns))
	}
	return p, err
}

// distanceRows writes rows of a matrix of distances, in either form.
type distanceRows interface {
	Condense(dst []float64, rows distance.Span)
	Square(dst []float64, rows distance.Span)
}

// writeDistances writes outputDistances for n items, a band of rows at a time. Each goroutine calls start once.
func (t *task) writeDistances(ctx context.Context, n int, square bool, start func() distanceRows) error {
	shape, offset, fill := []int64{int64(distance.Pairs(n))}, func(row int) int { return distance.Start(n, row) }, distanceRows.Condense
	if square {
		shape, offset, fill = []int64{int64(n), int64(n)}, func(row int) int { return row * n }, distanceRows.Square
	}
	const leastCells = chunkBytes / 8 / 2
	edges := []int{0}
	for row := distance.TileRows; row < n; row += distance.TileRows {
		if offset(row)-offset(edges[len(edges)-1]) >= leastCells {
			edges = append(edges, row)
		}
	}
	edges = append(edges, n)
	bands := make([]*task, len(edges)-1)
	err := parallel.With(ctx, len(bands), func() func(int) error {
		rows, cells := start(), []float64(nil)
		return func(b int) error {
			size := offset(edges[b+1]) - offset(edges[b])
			cells = slices.Grow(cells[:0], size)[:size]
			fill(rows, cells, distance.Span{Lo: edges[b], Hi: edges[b+1]})
			bands[b] = &task{Task: t.Task, blobs: t.blobs, output: &nodev1.TaskOutput{Blobs: map[string]*nodev1.Blobs{}}}
			return writeNumbers(ctx, bands[b], outputDistances, cells, shape...)
		}
	})
	if err != nil {
		return err
	}
	all := &nodev1.Blobs{}
	for _, band := range bands {
		all.Blobs = append(all.Blobs, band.output.GetBlobs()[outputDistances].GetBlobs()...)
	}
	t.output.Blobs[outputDistances] = all
	return nil
}
