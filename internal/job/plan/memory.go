package plan

import (
	"cmp"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// These are upper bounds on what a task may need beyond its estimate, for a plan does not see
// the cells. They refuse no job: see Task.extra_memory. integration/memory weighs tasks against the sums.

// The blobs that tell the planner that a task has columns in hand.
const (
	BlobRecipe = "recipe"
	BlobStream = "stream"
)

// columnMemory is what any task needs for the schemas, the recipe and the rows in hand, if it has such.
func (p *Planner) columnMemory(needs Needs) (bytes int64) {
	const perColumn, recipeCopies = 400, 4
	bytes = recipeCopies * TotalSize(needs.Inputs[BlobRecipe])
	if len(needs.Datasets)+len(needs.Inputs[BlobRecipe])+len(needs.Inputs[OutputModel])+len(needs.Inputs[BlobStream]) == 0 {
		return bytes
	}
	for _, stored := range p.Work.GetDatasets() {
		bytes += perColumn * p.ExpandedWidth(stored)
	}
	if stored := needs.Datasets[Main]; stored != nil && len(needs.Inputs) > 0 { // it applies a recipe
		bytes += batchMemory(int64(RowCount(stored)), p.ExpandedWidth(stored))
	}
	return bytes
}

// ExpandedWidth returns the most values that a row has once each category has become a column for each of its levels.
func (p *Planner) ExpandedWidth(stored *nodev1.StoredDataset) int64 {
	o := p.Work.GetSpec().GetPreparation()
	categories := int64(min(len(o.GetCategorical()), ColumnCount(stored)))
	if texts := stored.GetTextColumns(); len(o.GetColumns())+len(o.GetDrop()) > 0 || 2*texts >= stored.GetNumberColumns() {
		categories = max(categories, int64(texts))
	}
	return int64(stored.GetNumberColumns()) + prepare.MaxLevels*categories
}

// batchMemory is for the dense rows that each thread takes through a recipe at a time.
func batchMemory(rows, width int64) int64 {
	const batchRows = 96
	return int64(parallel.Cores()) * width * (16 + 4*min(rows, batchRows))
}

// FitMemory is for fitting a recipe and preparing so many rows with it: the rows that components
// are found from, the components, and three copies of the points. With whole, nothing is projected unasked.
func (p *Planner) FitMemory(stored *nodev1.StoredDataset, rows int64, whole bool) int64 {
	const minFitted, maxComponents, specimens = 512, 128, 256
	o, width := wire.DecodePreparation(p.Work.GetSpec().GetPreparation()), p.ExpandedWidth(stored)
	components := min(int64(cmp.Or(o.Components(), maxComponents)), rows, width)
	kept := max(components, min(rows, width, 2*maxComponents))
	if o.PCA == prepare.Off || whole && o.Components() == 0 {
		kept = width
	}
	fitted := min(rows*width, max(prepare.ProjectionCells, minFitted*width))
	return o.BatchMemory(rows, kept) + batchMemory(rows, width) + 8*fitted + 24*(components+kernel.Lanes)*width + 16*min(rows, specimens)*width + 12*rows*kept
}

// TableMemory is for what categories and a projection add to a table that a job holds whole, at so many bytes a cell.
func (p *Planner) TableMemory(stored *nodev1.StoredDataset, perCell int64) int64 {
	rows, added := int64(RowCount(stored)), max(0, p.ExpandedWidth(stored)-int64(ColumnCount(stored)))
	if cmp.Or(p.Work.GetSpec().GetPreparation().GetPca(), prepare.Off) == prepare.Off {
		return perCell * rows * added
	}
	return perCell*rows*added + p.FitMemory(stored, min(rows, prepare.RecipeRows), false)
}

// TotalSize returns the bytes in some blobs.
func TotalSize(blobs []*nodev1.Blob) (size int64) {
	for _, blob := range blobs {
		size += blob.GetSize()
	}
	return size
}

// MatrixBytes returns the size of the condensed matrix of n items.
func MatrixBytes(n int) int64 { return 8 * int64(distance.Pairs(n)) }
