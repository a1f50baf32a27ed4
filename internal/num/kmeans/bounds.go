package kmeans

import (
	"math"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

const (
	// margin covers the rounding of a float32 sum of squares, with room to spare.
	margin = 1 + 1.0/512
	// maxBounds caps the table at 256 MiB; tiles past it are not pruned.
	maxBounds = 64 << 20
)

// bounds is Elkan's (2003) pruning for whole tiles. A centroid that was at least g away
// from every point of a tile, and has since moved at most m, is at least g - m
// away, and cannot win a point whose own centroid is nearer than that.
type bounds struct {
	stride int
	gaps   []float32 // by tile and centroid: the least distance when last measured, plus travel then
	travel []float32 // by centroid: the length of its path so far
	moves  []float32 // by centroid: the length of its last step
}

func (b *bounds) reset(tiles, k int) {
	b.stride = (k + lanes - 1) / lanes * lanes
	b.gaps = memory.Resize(b.gaps, min(tiles, maxBounds/b.stride)*b.stride)
	b.travel, b.moves = make([]float32, b.stride), make([]float32, k)
}

// row returns a tile's gaps, or nil if the table has no room for the tile.
func (b *bounds) row(tile int) []float32 {
	if tile*b.stride >= len(b.gaps) {
		return nil
	}
	return b.gaps[tile*b.stride : (tile+1)*b.stride]
}

// record takes the candidates' least squared distances to a tile.
func (b *bounds) record(tile int, candidates []int32, closest []float32) {
	if gaps := b.row(tile); gaps != nil {
		for j, c := range candidates {
			gaps[c] = matrix.Sqrt32(closest[j])/margin + b.travel[c]
		}
	}
}

// move notes a step of centroid c.
func (b *bounds) move(c int, squaredLength float64) {
	b.moves[c] = float32(math.Sqrt(squaredLength)) * margin
	if squaredLength > 0 { // rounding up keeps a short step from vanishing in a long path
		b.travel[c] = math.Nextafter32(b.travel[c]+b.moves[c], math.MaxFloat32)
	}
}

// candidates appends to dst those of k centroids that may now be nearest to some
// point of a tile, given the points' labels and errors before the last moves.
func (b *bounds) candidates(dst []int32, tile, k int, labels *[lanes]int32, errors *[lanes]float32) []int32 {
	gaps := b.row(tile)
	if gaps == nil {
		return append(dst, matrix.Count(k)...)
	}
	// Floats from 0 up order as their bits do, and integer max does not branch.
	var reach uint32
	for lane, label := range labels {
		reach = max(reach, math.Float32bits(matrix.Sqrt32(errors[lane])+b.moves[label]))
	}
	dst = kernel.Within(dst, gaps, b.travel, math.Float32frombits(reach)*margin)
	for int(dst[len(dst)-1]) >= k { // padding
		dst = dst[:len(dst)-1]
	}
	return dst
}
