package marker

import (
	"context"
	"math"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
)

// Features is the values of some features for all the items.
type Features struct {
	Blocks []Block
	// The first Counts features are ranked as shares of each item's depth.
	Counts int
	Depths []float64
}

// Compare measures every feature in each of the groups 0 to K−1, against all the other items.
func Compare(ctx context.Context, items Items, features Features) ([]Figures, error) {
	const span = 8 // so that threads seldom write to one cache line
	width := len(features.Blocks[0].Starts) - 1
	figures := make([]Figures, items.K)
	for group := range figures {
		figures[group] = newFigures(width)
	}
	return figures, parallel.With(ctx, (width+span-1)/span, func() func(int) error {
		c := comparer{ranker: newRanker(items), Features: features, sums: make([]float64, items.K+1), rankedSums: make([]float64, items.K+1)}
		return func(i int) error {
			for j := i * span; j < min(width, (i+1)*span); j++ {
				c.read(j)
				c.rank()
				c.measure(figures, j)
			}
			return nil
		}
	})
}

// comparer is for one goroutine.
type comparer struct {
	*ranker
	Features
	// Each group's Σw·x, as the file has x and as it is ranked.
	sums, rankedSums []float64
}

func (c *comparer) read(j int) {
	c.begin()
	clear(c.sums)
	clear(c.rankedSums)
	for _, block := range c.Blocks {
		for e := block.Starts[j]; e < block.Starts[j+1]; e++ {
			item, value := int32(block.First)+int32(block.Items[e]), block.Values[e]
			ranked := value
			if j < c.Counts {
				ranked /= c.Depths[item]
			}
			c.set(item, ranked)
			if !math.IsNaN(value) {
				c.sums[c.Groups[item]] += float64(c.Weights[item] * value)
				c.rankedSums[c.Groups[item]] += float64(c.Weights[item] * ranked)
			}
		}
	}
}

// measure writes the figures of the column just ranked, as those of feature j.
func (c *comparer) measure(figures []Figures, j int) {
	sum, nonzero, squares := matrix.Sum(c.sums), matrix.Sum(c.nonzero), matrix.Sum(c.squares)
	mean := matrix.Sum(c.rankedSums) / c.total
	deviation := c.deviation(mean, c.total-nonzero)
	for group, f := range figures {
		inside := c.weights[group]
		outside := c.total - inside
		f.Mean[j] = c.sums[group] / inside
		f.MeanElsewhere[j] = (sum - c.sums[group]) / outside
		f.Nonzero[j] = min(1, c.nonzero[group]/inside)
		f.NonzeroElsewhere[j] = min(1, (nonzero-c.nonzero[group])/outside)
		switch {
		case !(inside > 0 && outside > 0):
			f.AUC[j], f.Z[j], f.Strength[j] = math.NaN(), math.NaN(), math.NaN()
		case !c.varies():
			f.AUC[j] = 0.5
		default:
			f.AUC[j] = max(0, min(1, 0.5+c.rankSums[group]/(inside*outside)))
			n1 := max(1, inside*inside/c.squares[group])
			n2 := max(1, outside*outside/(squares-c.squares[group]))
			f.Z[j] = rankSumZ(f.AUC[j], n1, n2, c.untied)
			f.Strength[j] = (f.AUC[j] - 0.5) * math.Sqrt(12*n1*n2/(n1+n2+1))
			if score := (c.rankedSums[group]/inside - mean) / deviation; math.Abs(score) < math.MaxFloat64 {
				f.Score[j] = score
			}
		}
	}
}

// deviation returns the standard deviation of the ranked values, given their mean and the weight of the zeros.
func (c *comparer) deviation(mean, zeros float64) float64 {
	squares := 0.0
	if len(c.values) < len(c.Groups) { // or else the weight of the zeros is a rounding error, which a large mean would magnify
		squares = max(0, zeros) * mean * mean
	}
	for e, value := range c.values {
		squares += float64(c.Weights[c.items[e]] * (value - mean) * (value - mean))
	}
	return math.Sqrt(squares / c.total)
}

// rankSumZ returns |z| of Wilcoxon's test of n1 against n2 items, corrected for ties and
// for continuity. U = n1·n2·auc has the variance n1·n2·n²·untied / (12·(n − 1)).
func rankSumZ(auc, n1, n2, untied float64) float64 {
	n := n1 + n2
	excess := max(0, math.Abs(auc-0.5)-0.5/(n1*n2))
	return excess / n * math.Sqrt(12*n1*n2*(n-1)/untied)
}
