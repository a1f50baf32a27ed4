package prepare

import (
	"cmp"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
)

// nearCopies maps each point to the leader of its near duplicates, or returns nil if there are none. It takes the
// largest radius r at which leader clustering removes at least minCopyShare of the n points, 10r removes less than that
// share of the rest, and at least max(minGroups, √n) groups remain, which is too many to be clusters.
func nearCopies(points matrix.Dense[float32], minGroups int) []int32 {
	n := points.Rows
	if n <= minGroups {
		return nil
	}
	line, spread := newRandomProjection(points), medianDistance(points)
	for radius := maxCopyRadius * spread; radius > minCopyRadius*spread; radius /= 10 {
		leaders, groups := line.merge(radius)
		if float64(n-groups) < minCopyShare*float64(n) {
			break
		}
		if groups < minGroups || groups*groups < n {
			continue
		}
		if _, wider := line.merge(10 * radius); float64(groups-wider) < minCopyShare*float64(groups) {
			return leaders
		}
	}
	return nil
}

// medianDistance returns the median distance between up to 256 pairs of successive points, whose order is random.
func medianDistance(points matrix.Dense[float32]) float64 {
	distances := make([]weighted, min(points.Rows-1, 256))
	for i := range distances {
		distances[i] = weighted{math.Sqrt(boundedSquaredDistance(points.Row(i), points.Row(i+1), math.Inf(1))), 1}
	}
	return quantile(distances, 0.5)
}

// boundedSquaredDistance returns the squared distance, or some value over the limit.
func boundedSquaredDistance(a, b []float32, limit float64) float64 {
	sum := 0.0
	for j := 0; j < len(a) && sum <= limit; j++ {
		d := float64(a[j]) - float64(b[j])
		sum += d * d
	}
	return sum
}

// randomProjection holds points sorted along one random unit vector. Points within r of each other differ by at most r
// on it.
type randomProjection struct {
	points matrix.Dense[float32]
	places []place
}

type place struct {
	along float64
	point int32
}

func newRandomProjection(points matrix.Dense[float32]) randomProjection {
	direction := make([]float64, points.Cols)
	for j := range direction {
		direction[j] = float64(int64(random.Mix(uint64(j + 1))))
	}
	unitLength(direction)
	places := make([]place, points.Rows)
	for i := range places {
		places[i].point = int32(i)
		for j, v := range points.Row(i) {
			places[i].along += float64(v) * direction[j]
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(a.along, b.along), int(a.point-b.point)) })
	return randomProjection{points, places}
}

// merge is the leader algorithm (Hartigan 1975): a point joins an earlier leader within the radius, or becomes a leader.
// To bound the work where points crowd, only the last 64 leaders are compared.
func (l randomProjection) merge(radius float64) (leaderOf []int32, groups int) {
	const lookBack = 64
	leaderOf = make([]int32, len(l.places))
	var leaders []place
	for _, p := range l.places {
		leaderOf[p.point] = p.point
		for i := len(leaders) - 1; i >= max(0, len(leaders)-lookBack) && p.along-leaders[i].along <= radius; i-- {
			if boundedSquaredDistance(l.points.Row(int(p.point)), l.points.Row(int(leaders[i].point)), radius*radius) <= radius*radius {
				leaderOf[p.point] = leaders[i].point
				break
			}
		}
		if leaderOf[p.point] == p.point {
			leaders = append(leaders, p)
		}
	}
	return leaderOf, len(leaders)
}

// mergeInto returns the leaders, with the weights of their copies, and changes keys of copies to those of their leaders.
func (p Points) mergeInto(leaderOf []int32, keys []uint64) Points {
	var leaders []int32
	for i, leader := range leaderOf {
		if int(leader) == i {
			leaders = append(leaders, leader)
		} else {
			p.Weights[leader] += p.Weights[i]
		}
	}
	for i, key := range keys {
		point, _ := slices.BinarySearch(p.Keys, key)
		keys[i] = p.Keys[leaderOf[point]]
	}
	return p.Reorder(leaders)
}
