package cluster

import (
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/num/kernel"
)

// valleyMemory is for looking between the pieces of the points, each of which fills whole tiles,
// and for joining the parts that no run connects.
func (c *clusterPlan) valleyMemory(maxPieces int) int64 {
	parts := int64(maxPieces)
	if resamplingOf(c.options).Unsampled != ensemble.UnsampledAssign {
		parts = int64(min(c.prepared.Points, exactItems))
	}
	return PieceMemory(c.prepared, maxPieces) + 4*parts*parts
}

// PieceMemory is for the pieces of the points that the search for valleys lays out in whole tiles.
func PieceMemory(prepared input.Prepared, maxPieces int) int64 {
	const piecesPerCluster = 4 // the runs cut one another's clusters
	return 6 * kernel.Lanes * int64(min(prepared.Points, piecesPerCluster*maxPieces)) * int64(prepared.Width)
}

// PartitionMemory is for the views of a sample with their graphs, the distances of the probes, and the consensus trees.
func PartitionMemory(prepared input.Prepared) int64 {
	const perItem, copies = 12 << 10, 6
	return int64(min(prepared.Points, choose.SampledItems)) * (perItem + copies*4*int64(prepared.Width))
}
