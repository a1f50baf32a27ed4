package describe

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/marker"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// sample is some of the items that have a cluster.
type sample struct {
	Numbers   []int32 // of the clusters that are described, ascending
	Rows      []int32 // of the dataset, ascending
	Groups    []int32 // see groupsOf
	StandsFor []float64
}

// isPartial reports whether some items were not drawn.
func isPartial(standsFor []float64) bool { return slices.Max(standsFor) > 1 }

// groupsOf returns the place of each item's cluster among those described.
// Any other cluster is one past the last, and no cluster is −1.
func groupsOf(clusters, described []int32) []int32 {
	places := slices.Repeat([]int32{int32(len(described))}, int(max(slices.Max(clusters), slices.Max(described)))+1)
	places[0] = -1
	for place, number := range described {
		places[number] = int32(place)
	}
	return matrix.Pick(places, clusters)
}

// table is the main dataset, bound to its recipe.
type table struct {
	*dataset.Source
	recipe  *prepare.Recipe // nil for a matrix of distances, which has no features
	binding *prepare.Binding
	width   int   // numeric cells in a row
	slots   []int // of the columns
	weights int   // their column, or −1
}

func openTable(ctx context.Context, t *plan.Task) (data table, err error) {
	if data.Source, err = t.Source(ctx, plan.Main); err != nil {
		return data, err
	}
	if len(t.Input(plan.BlobRecipe)) > 0 {
		if data.recipe, err = input.ReadRecipe(ctx, t); err != nil {
			return data, err
		}
		if data.binding, err = data.recipe.Bind(data.Schema); err != nil {
			return data, err
		}
	}
	data.width, _ = data.Schema.Widths()
	data.slots, data.weights = data.Schema.Slots(), -1
	named, err := prepare.NamedColumns(data.Schema, prepare.Options{Weights: input.Preparation(t).Weights})
	if len(named) > 0 {
		data.weights = named[0]
	}
	return data, err
}

// weigh multiplies the first of weights by those of a chunk's rows.
func (data table) weigh(weights []float64, chunk *dataset.Chunk) {
	if data.weights < 0 {
		return
	}
	for row := range chunk.Rows {
		weights[row] *= chunk.Number(data.width, row, data.slots[data.weights])
	}
}

// among returns the rows of a part of a sample, which begins at first, that have some places in it,
// and how many of the places come before them.
func (data table) among(part *dataset.Chunk, first int, places []int32) (*dataset.Chunk, int) {
	lo, _ := slices.BinarySearch(places, int32(first))
	hi, _ := slices.BinarySearch(places, int32(first+part.Rows))
	if hi-lo == part.Rows {
		return part, lo
	}
	rows := make([]int, hi-lo)
	for i := range rows {
		rows[i] = int(places[lo+i]) - first
	}
	return part.Select(data.width, rows), lo
}

// featureParts holds, in the place of its first item, each part of a sample that has been read.
type featureParts []*prepare.FeatureRows

// columns joins the parts, whose items count from first.
func (parts featureParts) columns(first, features int) (block marker.Block, depths []float64) {
	var rows []prepare.FeatureRows
	for _, part := range parts {
		if part != nil {
			rows, depths = append(rows, *part), append(depths, part.Depths...)
		}
	}
	return marker.NewBlock(rows, first, features), depths
}

// rowBytes returns the mean size of a stored row.
func rowBytes(stored *nodev1.StoredDataset) int64 {
	return 1 + plan.StoredSize(stored)/int64(plan.RowCount(stored))
}

// readingMemory is for the chunk that each thread has in hand: as stored, decoded, and twice selected.
func readingMemory(stored *nodev1.StoredDataset) int64 {
	var longest int64
	for _, chunk := range stored.GetChunks() {
		longest = max(longest, chunk.GetBlob().GetSize()+16*int64(chunk.GetRows())*int64(1+stored.GetTextColumns()))
	}
	return 4 * longest * int64(min(parallel.Cores(), len(stored.GetChunks())))
}

// bytesPerValue is for a value other than zero in FeatureRows, and again in a Block.
const bytesPerValue = 22

// valuesOf returns about the most values other than zero that so many rows have. A stored number takes four bytes or more.
func valuesOf(stored *nodev1.StoredDataset, rows int) int64 {
	return int64(rows) * min(int64(plan.ColumnCount(stored)), rowBytes(stored)/4+int64(stored.GetTextColumns()))
}
