package kernel

import "github.com/concord/concord/internal/num/matrix"

// Nearest offers the candidate rows of centroids, in order, to the lanes of tile
// i. Where a squared distance is strictly below best, it replaces best and its
// row becomes the label. closest[j] receives the least squared distance from
// candidate j to any lane. Candidates must be rows of centroids.
func (t *Tiles) Nearest(i int, centroids matrix.Dense[float32], candidates []int32, best *[Lanes]float32, labels *[Lanes]int32, closest []float32) {
	if centroids.Cols != t.Features {
		panic("kernel: centroids and tiles differ in width")
	}
	for len(candidates) > 0 {
		n := len(candidates)
		if n*t.Features > 1<<20 {
			n = min(n, t.rowsPerCall())
		}
		nearest(best, labels, closest[:n], t.tile(i), centroids.Data, candidates[:n])
		candidates, closest = candidates[n:], closest[n:]
	}
}

func nearestGo(best *[Lanes]float32, labels *[Lanes]int32, closest, tile, centroids []float32, candidates []int32) {
	features := len(tile) / Lanes
	for j, candidate := range candidates {
		var distances [Lanes]float32
		distancesGo(distances[:], Lanes, tile, centroids[int(candidate)*features:][:features])
		closest[j] = distances[0]
		for lane, distance := range &distances {
			if distance < closest[j] {
				closest[j] = distance
			}
			if distance < best[lane] {
				best[lane], labels[lane] = distance, candidate
			}
		}
	}
}
