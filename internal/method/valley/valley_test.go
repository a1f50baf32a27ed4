package valley

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
	"github.com/concord/concord/internal/testenv/must"
)

// halves takes 600 points in pieces of 10 consecutive ones, and returns the
// regions of the first and the last 300.
func halves(t *testing.T, features int, draw func(i int, row []float32)) (l *Density, a, b *Region) {
	t.Helper()
	points, of := matrix.New[float32](600, features), make([]int32, 600)
	for i := range of {
		of[i] = int32(i / 10)
		draw(i, points.Row(i))
	}
	l = must.Get(NewDensity(t.Context(), points, numbering.Group(of, 60)))
	a, b = l.Region(0), l.Region(30)
	for piece := 1; piece < 30; piece++ {
		a, b = l.Join(a, l.Region(piece)), l.Join(b, l.Region(30+piece))
	}
	return l, a, b
}

func TestSaddleSeesAGapButNotASlice(t *testing.T) {
	for gap, wanted := range map[float32]bool{0: false, 100: true} {
		l, a, b := halves(t, 1, func(i int, row []float32) { row[0] = float32(i) + gap*float32(i/300) })
		if evidence := l.Saddle(a, b); (evidence > 10) != wanted || (!wanted && evidence > 0.5) {
			t.Errorf("gap %g: evidence %g", gap, evidence)
		}
	}
}

func TestDipWorksInManyDimensions(t *testing.T) {
	for shift, wanted := range map[float32]bool{0: false, 6: true} {
		r := rand.New(rand.NewPCG(1, 1))
		l, a, b := halves(t, 300, func(i int, row []float32) {
			for j := range row {
				row[j] = float32(r.NormFloat64())
			}
			row[0] += shift * float32(i/300)
		})
		if evidence := l.Dip(a, b); (evidence > 30) != wanted || (!wanted && evidence > 3) {
			t.Errorf("shift %g: evidence %g", shift, evidence)
		}
	}
}

func TestTheHalvesOfARingAreThinAndHaveNoSaddle(t *testing.T) {
	l, a, b := halves(t, 2, func(i int, row []float32) {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 600)
		row[0], row[1] = float32(sin), float32(cos)
	})
	if evidence := l.Saddle(a, b); evidence > 0.5 || !l.Thin(a) || !l.Thin(b) {
		t.Errorf("evidence %g, thin %v and %v", evidence, l.Thin(a), l.Thin(b))
	}
}

func TestPassesAreTheHighestRoutes(t *testing.T) {
	const n = 12
	r := rand.New(rand.NewPCG(2, 2))
	centres := slices.Repeat([]counts{{100}}, n)
	for range 20 {
		var links []link
		var midpoints []counts
		var best [n][n]float32
		for b := int32(1); b < n; b++ {
			for range 2 {
				a, density := r.Int32N(b), float32(r.IntN(8))
				links, midpoints = append(links, link{a, b}), append(midpoints, counts{density})
				best[a][b] = max(best[a][b], density)
				best[b][a] = best[a][b]
			}
		}
		for via := range n {
			for cell := range n * n {
				best[cell/n][cell%n] = max(best[cell/n][cell%n], min(best[cell/n][via], best[via][cell%n]))
			}
		}
		p := newBottleneckTree(links, centres, midpoints, 0)
		for cell := range int32(n * n) {
			if a, b := cell/n, cell%n; a != b && p.between(a, b) != best[a][b] {
				t.Fatalf("between %d and %d: %g, want %g", a, b, p.between(a, b), best[a][b])
			}
		}
	}
}

func TestHeightsAreThePlainCounts(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	// Whole numbers in pieces of eight leave nothing to rounding.
	points, of := matrix.New[float32](1400, 5), make([]int32, 1400)
	for i := range of {
		of[i] = int32(i / 8)
		for j := range points.Cols {
			points.Row(i)[j] = float32(r.IntN(6) + i/200*j)
		}
	}
	l := must.Get(NewDensity(t.Context(), points, numbering.Group(of, len(of)/8)))
	check := func(got counts, between link) {
		place, all := make([]float32, points.Cols), l.newCounter()
		for j := range place {
			place[j] = (l.centres.Row(int(between.a))[j] + l.centres.Row(int(between.b))[j]) / 2
		}
		for i := range points.Rows {
			all.add(float32(matrix.SquaredDistance(place, points.Row(i))))
		}
		if want := all.total(); got != want || want[radii-1] != maxCounted {
			t.Fatalf("%v: got %v, want %v", between, got, want)
		}
	}
	for piece, density := range l.densities {
		check(density, link{int32(piece), int32(piece)})
	}
	for i, saddle := range l.saddles {
		check(saddle, l.links[i])
	}
}
