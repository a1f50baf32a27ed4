package job

import (
	"cmp"
	"runtime"

	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/kernel"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// These are upper bounds on what a task may need beyond its estimate, for a plan does not see
// the cells. They refuse no job: see Task.extra_memory. integration/memory weighs tasks against the sums.

// columnMemory is what any task needs for the schemas, the recipe and the rows in hand, if it has such.
func (p *planner) columnMemory(plan taskPlan) (bytes int64) {
	const perColumn, recipeCopies = 400, 4
	bytes = recipeCopies * totalSize(plan.inputs[blobRecipe])
	if len(plan.datasets)+len(plan.inputs[blobRecipe])+len(plan.inputs[outputModel])+len(plan.inputs[blobStream]) == 0 {
		return bytes
	}
	for _, stored := range p.work.GetDatasets() {
		bytes += perColumn * p.expandedWidth(stored)
	}
	if stored := plan.datasets[Main]; stored != nil && len(plan.inputs) > 0 { // it applies a recipe
		bytes += batchMemory(int64(rowCount(stored)), p.expandedWidth(stored))
	}
	return bytes
}

// expandedWidth returns the most values that a row has once each category has become a column for each of its levels.
func (p *planner) expandedWidth(stored *nodev1.StoredDataset) int64 {
	o := p.work.GetSpec().GetPreparation()
	categories := int64(min(len(o.GetCategorical()), columnCount(stored)))
	if texts := stored.GetTextColumns(); len(o.GetColumns())+len(o.GetDrop()) > 0 || 2*texts >= stored.GetNumberColumns() {
		categories = max(categories, int64(texts))
	}
	return int64(stored.GetNumberColumns()) + prepare.MostLevels*categories
}

// batchMemory is for the dense rows that each thread takes through a recipe at a time.
func batchMemory(rows, width int64) int64 {
	const batchRows = 96
	return int64(runtime.GOMAXPROCS(0)) * width * (16 + 4*min(rows, batchRows))
}

// fitMemory is for fitting a recipe and preparing so many rows with it: the rows that components
// are found from, the components, and three copies of the points. With whole, nothing is projected unasked.
func (p *planner) fitMemory(stored *nodev1.StoredDataset, rows int64, whole bool) int64 {
	const fewestFitted, mostComponents, specimens = 512, 128, 256
	o, width := wire.DecodePreparation(p.work.GetSpec().GetPreparation()), p.expandedWidth(stored)
	components := min(int64(cmp.Or(o.Components(), mostComponents)), rows, width)
	kept := max(components, min(rows, width, 2*mostComponents))
	if o.PCA == prepare.Off || whole && o.Components() == 0 {
		kept = width
	}
	fitted := min(rows*width, max(prepare.ProjectionCells, fewestFitted*width))
	return batchMemory(rows, width) + 8*fitted + 24*(components+kernel.Lanes)*width + 16*min(rows, specimens)*width + 12*rows*kept
}

// tableMemory is for what categories and a projection add to a table that a job holds whole, at so many bytes a cell.
func (p *planner) tableMemory(stored *nodev1.StoredDataset, perCell int64) int64 {
	rows, added := int64(rowCount(stored)), max(0, p.expandedWidth(stored)-int64(columnCount(stored)))
	if cmp.Or(p.work.GetSpec().GetPreparation().GetPca(), prepare.Off) == prepare.Off {
		return perCell * rows * added
	}
	return perCell*rows*added + p.fitMemory(stored, min(rows, prepare.RecipeRows), false)
}

// linkMemory is for a consensus of so many items whose base clusters may be large, which makes their
// rows of neighbours long, and for the k vectors that spectral methods keep in several copies.
func linkMemory(items, k int64) int64 { return 5*items*items + 16*items*min(k+k/8+kernel.Lanes, items) }

// valleyMemory is for looking between the pieces of the points, each of which fills whole tiles,
// and for joining the parts that no run connects.
func (c *clusterPlan) valleyMemory(mostPieces int) int64 {
	parts := int64(mostPieces)
	if clusterResampling(c.options).unsampled != unsampledAssign {
		parts = int64(min(c.prepared.Points, exactItems))
	}
	return pieceMemory(c.prepared, mostPieces) + 4*parts*parts
}

func pieceMemory(prepared prepareNote, mostPieces int) int64 {
	const piecesPerCluster = 4 // the runs cut one another's clusters
	return 6 * kernel.Lanes * int64(min(prepared.Points, piecesPerCluster*mostPieces)) * int64(prepared.Width)
}

// kmeansExtra is for the rows and the centroids of expanded categories, and for the distances between very many centroids.
func (p *planner) kmeansExtra() int64 {
	stored, k := p.work.GetDatasets()[Main], int64(p.work.GetSpec().GetKmeans().GetK())
	return p.tableMemory(stored, 20) + 80*k*(p.expandedWidth(stored)-int64(stored.GetNumberColumns())) + 4*k*k
}

// combineExtra takes k, if it is not given, to be anything up to the items.
func combineExtra(items, clusterings int64, k int32) int64 {
	const perLabel = 200 // in the coarser graphs of a partition
	return linkMemory(items, cmp.Or(int64(k), min(items, 1000))) + perLabel*items*clusterings
}

// foldExtra is for a stream's sample, once it is prepared or, of clusterings, combined.
func (p *planner) foldExtra() int64 {
	stream, shape := p.work.GetRefit(), p.work.GetDatasets()[Main]
	rows := min(stream.GetItems(), int64(wire.DecodeRetention(stream.GetOptions()).Sample))
	if items := int64(columnCount(shape)); stream.GetOptions().GetClusterings() {
		return 24*rows*items + combineExtra(min(items, combineSample), rows, stream.GetOptions().GetK())
	}
	return p.fitMemory(shape, 2*rows, false) // the old sample and the new
}

// partitionMemory is for the views of a sample with their graphs, the distances of the probes, and the consensus trees.
func partitionMemory(prepared prepareNote) int64 {
	const perItem, copies = 12 << 10, 6
	return int64(min(prepared.Points, choose.SampledItems)) * (perItem + copies*4*int64(prepared.Width))
}
