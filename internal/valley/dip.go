package valley

import (
	"slices"
	"sync"

	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/memory"
)

// body is a region's points, without those of stray pieces far from the rest.
type body struct {
	tiles   kernel.Tiles
	weights []float32
	mass    float32
	mean    []float32
	// inward is each point's squared distance to the mean of the others: in many
	// dimensions its own pull on the mean would open a gap by itself.
	inward []float32
	solid  func() bool
}

func (l *Landscape) bodyOf(r *Region) *body {
	if r.body != nil {
		return r.body
	}
	b := &body{mean: make([]float32, l.points.Cols)}
	pieces := l.withoutStrays(r)
	b.mass = meanOf(b.mean, l.centres, l.masses, pieces)
	rows := l.rowsOf(pieces)
	b.tiles.Gather(l.points, rows)
	b.weights, b.inward = matrix.Pick(l.weights, rows), b.distances(b.mean).Data
	for i, weight := range b.weights {
		stretch := b.mass / max(b.mass-weight, b.mass/2)
		b.inward[i] = b.inward[i] * stretch * stretch
	}
	b.solid = sync.OnceValue(func() bool { return l.isSolid(b, pieces) })
	r.body = b
	return b
}

// isSolid reports whether the mean lies among the points, as it does in a blob and
// does not in an arc or a shell: it has about as much weight around it as the pieces have.
func (l *Landscape) isSolid(b *body, pieces []int32) bool {
	const probes, enough = 5, 24
	places := slices.Clone(b.mean)
	for probe := range probes {
		places = append(places, l.centres.Row(int(pieces[(2*probe+1)*len(pieces)/(2*probes)]))...)
	}
	distances := b.distances(places)
	var usual counts
	for probe := range probes {
		for radius, count := range l.count(distances.Row(1+probe), b.weights) {
			usual[radius] += count / probes
		}
	}
	radius := slices.IndexFunc(usual[:], func(count float32) bool { return count >= min(enough, b.mass/2) })
	return radius < 0 || l.count(distances.Row(0), b.weights)[radius] >= 0.8*usual[radius]
}

// withoutStrays leaves out the pieces that lie ten times as far from the top as most do.
func (l *Landscape) withoutStrays(r *Region) (kept []int32) {
	pieces := r.pieces(radii / 2)
	distances := matrix.New[float32](1, len(pieces))
	kernel.SquaredDistances(distances, l.centres.Span(int(pieces[0]), int(pieces[0])+1), kernel.NewTiles(l.centres.Select(pieces)))
	reach := 100 * sortedCopy(distances.Data)[len(pieces)*3/4]
	for i, d := range distances.Data {
		if d <= reach {
			kept = append(kept, pieces[i])
		}
	}
	return kept
}

// distances returns the squared distances from the body's points to some places, place by place.
func (b *body) distances(places []float32) matrix.Dense[float32] {
	rows := matrix.Dense[float32]{Rows: len(places) / len(b.mean), Cols: len(b.mean), Data: places}
	distances := matrix.New[float32](rows.Rows, b.tiles.Rows)
	kernel.SquaredDistances(distances, rows, &b.tiles)
	return distances
}

// Dip is the evidence that the points of two solid regions, projected on the line
// through their means, thin out between the two. It holds in any number of dimensions.
func (l *Landscape) Dip(a, b *Region) (evidence float64) {
	const fewest = 6 // points on each side
	if min(a.mass, b.mass) < fewest {
		return 0
	}
	near, far := l.bodyOf(a), l.bodyOf(b)
	// The bins reach half the way between the means beyond each.
	const bins, margin = 32, 8
	var totals [bins + 1]float64 // running
	fromNear, nearMean := near.margins(&l.margins[0], far)
	fromFar, farMean := far.margins(&l.margins[1], near)
	width := -(nearMean + farMean) / (bins - 2*margin)
	if !(width > 0) {
		return 0
	}
	add := func(position float64, weight float32) {
		if bin := (position-nearMean)/width + margin; bin >= 0 && bin < bins {
			totals[int(bin)+1] += float64(weight)
		}
	}
	for i, m := range fromNear {
		add(float64(m), near.weights[i])
	}
	for i, m := range fromFar {
		add(-float64(m), far.weights[i])
	}
	for bin := range bins {
		totals[bin+1] += totals[bin]
	}
	for window := 2; window <= 10; window += 2 {
		fullest := func(lo, hi int) (most float64) {
			for ; lo+window <= hi; lo++ {
				most = max(most, totals[lo+window]-totals[lo])
			}
			return most
		}
		for lo := margin; lo+window <= bins-margin; lo++ {
			evidence = max(evidence, deficit(min(fullest(0, lo), fullest(lo+window, bins)), fullest(lo, lo+window)))
		}
	}
	if evidence > 0 && (!near.solid() || !far.solid()) {
		return 0
	}
	return evidence
}

// margins returns, for each point, its inward distance less the squared distance
// to the other's mean, and the mean of those. They lie in the memory of dst.
func (b *body) margins(dst *[]float32, other *body) (margins []float32, mean float64) {
	*dst = memory.Resize(*dst, len(b.weights))
	margins = *dst
	kernel.SquaredDistances(matrix.Dense[float32]{Rows: 1, Cols: len(margins), Data: margins}, matrix.Dense[float32]{Rows: 1, Cols: len(b.mean), Data: other.mean}, &b.tiles)
	inward, weights := b.inward[:len(margins)], b.weights[:len(margins)]
	for i, toOther := range margins {
		margins[i] = inward[i] - toOther
		mean += float64(float64(inward[i]-toOther) * float64(weights[i]))
	}
	return margins, mean / float64(b.mass)
}

// Size returns the region's weight, in points of mean weight.
func (r *Region) Size() float64 { return float64(r.mass) }
