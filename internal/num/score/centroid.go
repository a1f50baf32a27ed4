package score

import "github.com/concord/concord/internal/num/matrix"

// cluster is some rows of x, whose centroid is to be measured from the first of them.
type cluster struct {
	x               matrix.Stream[float64]
	items           []int32
	weights         []float64 // of all the rows
	size            float64
	first, centroid []float64
}

// denseCluster finds the centroid, and shows visit each item's squared distance from it.
func denseCluster(c cluster, visit func(square, weight float64)) {
	each := func(do func(row []float64, weight float64)) {
		c.x.Select(c.items).Blocks(1)(0, len(c.items), func(at int, block matrix.Dense[float64]) {
			for a := range block.Rows {
				do(block.Row(a), matrix.WeightAt(c.weights, int(c.items[at+a])))
			}
		})
	}
	each(func(row []float64, weight float64) { addOffsets(c.centroid, row, c.first, weight) })
	for j := range c.centroid {
		c.centroid[j] /= c.size
	}
	each(func(row []float64, weight float64) { visit(squaredOffset(c.centroid, row, c.first), weight) })
}

// sparseCluster is denseCluster in the time of the cells that are not 0. The others add to an item's
// square what is left of the centroid's own; where that has cancelled, the row is read whole.
func sparseCluster(c cluster, visit func(square, weight float64)) {
	const cancelled = 0x1p-8
	nonZeros, held := matrix.NonZeros(c.x), make([]float64, c.x.Cols)
	for _, item := range c.items {
		columns, values := nonZeros(int(item))
		weight := matrix.WeightAt(c.weights, int(item))
		for e, j := range columns {
			c.centroid[j], held[j] = c.centroid[j]+float64(weight*(values[e]-c.first[j])), held[j]+weight
		}
	}
	for j, sum := range c.centroid {
		c.centroid[j] = (sum - float64((c.size-held[j])*c.first[j])) / c.size
	}
	row := matrix.New[float64](1, c.x.Cols)
	whole := squaredOffset(c.centroid, row.Data, c.first)
	for _, item := range c.items {
		columns, values := nonZeros(int(item))
		square := whole
		for e, j := range columns {
			offset, unset := values[e]-c.first[j]-c.centroid[j], c.first[j]+c.centroid[j]
			square += float64(offset*offset) - float64(unset*unset)
		}
		if square < cancelled*whole {
			c.x.Read(row, int(item))
			square = squaredOffset(c.centroid, row.Data, c.first)
		}
		visit(square, matrix.WeightAt(c.weights, int(item)))
	}
}

// addOffsets adds weight·(row − origin) to sums.
func addOffsets(sums, row, origin []float64, weight float64) {
	sums, origin = sums[:len(row)], origin[:len(row)]
	for j, value := range row {
		sums[j] += float64(weight * (value - origin[j]))
	}
}

// squaredOffset returns ‖row − origin − centroid‖².
func squaredOffset(centroid, row, origin []float64) float64 {
	var even, odd float64
	centroid, origin = centroid[:len(row)], origin[:len(row)]
	for j, value := range row {
		offset := value - origin[j] - centroid[j]
		even, odd = odd, even+float64(offset*offset)
	}
	return even + odd
}
