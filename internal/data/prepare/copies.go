package prepare

import (
	"cmp"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
)

// nearCopies returns for each point the one that stands for it, or nil if there are no near copies. There are if
// many points merge within a tiny radius, hardly more within ten times that, and the groups are too many to be clusters.
func nearCopies(points matrix.Dense[float32], fewestGroups int) []int32 {
	n := points.Rows
	if n <= fewestGroups {
		return nil
	}
	line, spread := newLineup(points), typicalDistance(points)
	for radius := widestCopies * spread; radius > narrowestCopies*spread; radius /= 10 {
		leaders, groups := line.merge(radius)
		if float64(n-groups) < fewestCopies*float64(n) {
			break
		}
		if groups < fewestGroups || groups*groups < n {
			continue
		}
		if _, wider := line.merge(10 * radius); float64(groups-wider) < fewestCopies*float64(groups) {
			return leaders
		}
	}
	return nil
}

// typicalDistance returns the median distance between some pairs of points, whose order is random.
func typicalDistance(points matrix.Dense[float32]) float64 {
	distances := make([]weighted, min(points.Rows-1, 256))
	for i := range distances {
		distances[i] = weighted{math.Sqrt(squareUpTo(points.Row(i), points.Row(i+1), math.Inf(1))), 1}
	}
	return quantile(distances, 0.5)
}

// squareUpTo returns the squared distance, or some value over the limit.
func squareUpTo(a, b []float32, limit float64) float64 {
	sum := 0.0
	for j := 0; j < len(a) && sum <= limit; j++ {
		d := float64(a[j]) - float64(b[j])
		sum += d * d
	}
	return sum
}

// lineup is points in their order along one random direction, where close ones stay close.
type lineup struct {
	points matrix.Dense[float32]
	places []place
}

type place struct {
	along float64
	point int32
}

func newLineup(points matrix.Dense[float32]) lineup {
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
	return lineup{points, places}
}

// merge gives each point an earlier leader within the radius, or makes it one. To bound
// the work where points crowd, it looks no further back than a few leaders.
func (l lineup) merge(radius float64) (leaderOf []int32, groups int) {
	const lookBack = 64
	leaderOf = make([]int32, len(l.places))
	var leaders []place
	for _, p := range l.places {
		leaderOf[p.point] = p.point
		for i := len(leaders) - 1; i >= max(0, len(leaders)-lookBack) && p.along-leaders[i].along <= radius; i-- {
			if squareUpTo(l.points.Row(int(p.point)), l.points.Row(int(leaders[i].point)), radius*radius) <= radius*radius {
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
