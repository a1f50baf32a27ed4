package valley

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
)

func TestNeighboursAreTheNearestInTheNearestPieces(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	l, _, _ := halves(t, 7, func(_ int, row []float32) {
		for j := range row {
			row[j] = float32(r.IntN(1000)) // so that no sum is rounded
		}
	})
	for row := range int32(l.points.Rows) {
		distance := func(other int32) float64 {
			return matrix.SquaredDistance(l.points.Row(int(row)), l.points.Row(int(other)))
		}
		nearestTo := func(place []float32, pieces []int32, n int) []int32 {
			slices.SortFunc(pieces, func(a, b int32) int {
				return cmp.Compare(matrix.SquaredDistance(place, l.centres.Row(int(a))), matrix.SquaredDistance(place, l.centres.Row(int(b))))
			})
			return pieces[:n]
		}
		near := nearestTo(l.centres.Row(int(row/10)), matrix.Count(l.centres.Rows), 1+vicinity)[1:]
		near = nearestTo(l.points.Row(int(row)), near, probes)
		others := slices.DeleteFunc(matrix.Count(l.points.Rows), func(other int32) bool {
			return other == row || other/10 != row/10 && !slices.Contains(near, other/10)
		})
		slices.SortFunc(others, func(a, b int32) int { return cmp.Compare(distance(a), distance(b)) })
		for rank, other := range l.neighbours[row].points {
			mutualAt := 0
			if back := slices.Index(l.neighbours[other].points[:], row); back >= 0 {
				mutualAt = max(rank, back) + 1
			}
			if got := l.neighbours[row].mutualAt[rank]; distance(other) != distance(others[rank]) || int(got) != mutualAt {
				t.Fatalf("neighbour %d of %d: %d, mutual at %d; want %d, mutual at %d", rank, row, other, got, others[rank], mutualAt)
			}
		}
	}
}

func TestIsolationSeesAClusterButNotASlice(t *testing.T) {
	for shift, wanted := range map[float32]bool{0: false, 8: true} {
		r := rand.New(rand.NewPCG(5, 5))
		l, _, _ := halves(t, 20, func(i int, row []float32) {
			for j := range row {
				row[j] = float32(r.NormFloat64())
			}
			if row[0] = float32(i) / 100; i < 50 {
				row[0] -= shift
			}
		})
		first := l.Region(0)
		for piece := 1; piece < 5; piece++ {
			first = l.Join(first, l.Region(piece))
		}
		if evidence := l.Isolation(first); (evidence > 10) != wanted || (!wanted && evidence > 0) || l.Thin(first) {
			t.Errorf("shift %g: evidence %g, thin %v", shift, evidence, l.Thin(first))
		}
	}
}

func TestOnlyALineHasManyChanceGaps(t *testing.T) {
	for width, wanted := range map[int]float64{1: math.Log(600 / maxNeighbours), 20: 0} {
		l, a, b := halves(t, 2, func(i int, row []float32) { row[0], row[1] = float32(i/width), float32(i%width) })
		if got := l.ChanceGaps(a, b); math.Abs(got-wanted) > 0.7 {
			t.Errorf("width %d: got %g, want about %g", width, got, wanted)
		}
	}
}
