package kmeans

import (
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// Assign gives each row of tiles its nearest centroid, the lowest on a tie, and
// its squared distance to it. labels and errors have a place for each row.
func Assign(tiles *kernel.Tiles, centroids matrix.Dense[float32], labels []int32, errors []float32) {
	all, closest := matrix.Count(centroids.Rows), make([]float32, centroids.Rows)
	for t := range tiles.Len() {
		best, nearest := infinities, [lanes]int32{}
		tiles.Nearest(t, centroids, all, &best, &nearest, closest)
		copy(labels[t*lanes:tiles.Rows], nearest[:])
		copy(errors[t*lanes:tiles.Rows], best[:])
	}
}
