package model

import (
	"cmp"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
)

// sureConfidence is the share of the votes from which a fitted point's own cluster all but always wins.
const sureConfidence = 0.95

// Doubtful holds the fitted points that a vote might not give the cluster they got: those on a border, and
// those far out. A model that remembers them labels its own items as its job did.
type Doubtful struct {
	Keys        []uint64 // ascending
	Clusters    []int32
	Confidences []float32
}

// FindDoubtful takes the fitted points' keys and labels.
func FindDoubtful(keys []uint64, labels Labels) Doubtful {
	points := slices.DeleteFunc(matrix.Count(len(keys)), func(i int32) bool {
		return labels.Confidences[i] >= sureConfidence && labels.Novelties[i] <= 1
	})
	slices.SortFunc(points, func(a, b int32) int { return cmp.Compare(keys[a], keys[b]) })
	return Doubtful{matrix.Pick(keys, points), matrix.Pick(labels.Clusters, points), matrix.Pick(labels.Confidences, points)}
}

// Find returns the place of a key, if it is there.
func (d Doubtful) Find(key uint64) (place int, found bool) { return slices.BinarySearch(d.Keys, key) }

// Recall corrects the cluster and the confidence of those of the rows that it holds.
func (d Doubtful) Recall(keys []uint64, rows []int32, out Labels) {
	for _, row := range rows {
		if i, found := d.Find(keys[row]); found {
			out.Clusters[row], out.Confidences[row] = d.Clusters[i], d.Confidences[i]
		}
	}
}
