package choose

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/pca"
)

// space is some centred points, with their leading principal components. Its methods return views: different
// coordinates for the same items, all of which are clustered, as the data cannot tell which is right.
type space struct {
	points, components matrix.Dense[float32]
}

// newSpace takes over the points. Those far beyond the rest are drawn in, so that no outlier decides a mean.
func newSpace(ctx context.Context, points matrix.Dense[float32], components int, r *rand.Rand) (space, error) {
	centreOnMedians(points)
	lengths := make([]float64, points.Rows)
	for i := range lengths {
		lengths[i] = math.Sqrt(matrix.SumOfSquares(points.Row(i)))
	}
	reach := outlierLength * slices.Sorted(slices.Values(lengths))[(points.Rows-1)*9/10]
	means := make([]float64, points.Cols)
	for i, length := range lengths {
		if length > reach && reach > 0 {
			scaleRow(points.Row(i), reach*(1+math.Log10(length/reach)/10)/length)
		}
		for j, x := range points.Row(i) {
			means[j] += float64(x) / float64(points.Rows)
		}
	}
	for cell := range points.Data {
		points.Data[cell] -= float32(means[cell%points.Cols])
	}

	cloud, err := pca.NewCloud(ctx, matrix.Convert[float32](points), slices.Repeat([]float64{1}, points.Rows), false)
	if err != nil {
		return space{}, err
	}
	found, err := cloud.Components(ctx, components, 2, r)
	if err != nil || found.Axes.Rows == 0 {
		return space{points, points}, err
	}
	s := space{points, matrix.New[float32](points.Rows, found.Axes.Rows)}
	kernel.Multiply(s.components, points, kernel.NewTiles(found.Axes))
	return s, nil
}

func centreOnMedians(points matrix.Dense[float32]) {
	const rowsSeen = 64
	var column []float32
	for j := range points.Cols {
		column = column[:0]
		for i := 0; i < points.Rows; i += 1 + points.Rows/rowsSeen {
			column = append(column, points.Row(i)[j])
		}
		slices.Sort(column)
		for i := range points.Rows {
			points.Row(i)[j] -= column[len(column)/2]
		}
	}
}

// wide reports whether there are enough features for an item's direction from the mean to say much.
func (s space) wide() bool { return s.points.Cols > fewComponents }

// leading returns the first n components.
func (s space) leading(n int) matrix.Dense[float32] {
	return s.components.SelectColumns(matrix.Count(min(n, s.components.Cols)))
}

// halfWhitened returns the components, each divided by the root of its standard deviation, so that the faint ones count for more.
func (s space) halfWhitened() matrix.Dense[float32] {
	x := matrix.Convert[float32](s.components)
	squares := make([]float64, x.Cols)
	for cell, v := range x.Data {
		squares[cell%x.Cols] += float64(float64(v) * float64(v))
	}
	for j, square := range squares {
		factor := float32(1 / math.Sqrt(math.Sqrt(square+squares[0]/1e6+math.SmallestNonzeroFloat32)))
		for i := range x.Rows {
			x.Row(i)[j] *= factor
		}
	}
	return x
}

// directions returns a view's rows at unit length if the space is wide, and else as they are.
func (s space) directions(view matrix.Dense[float32]) matrix.Dense[float32] {
	if !s.wide() {
		return view
	}
	unit := matrix.Convert[float32](view)
	for i := range unit.Rows {
		if square := matrix.SumOfSquares(unit.Row(i)); square > 0 {
			scaleRow(unit.Row(i), 1/math.Sqrt(square))
		}
	}
	return unit
}

func scaleRow(row []float32, factor float64) {
	for j, x := range row {
		row[j] = float32(float64(x) * factor)
	}
}

// stratifiedSample returns m of n items in random order, one from each of m equal stretches.
// Items lie in the order of their places in space, so this is stratified.
func stratifiedSample(n, m int, r *rand.Rand) []int32 {
	rows := make([]int32, m)
	for i := range rows {
		lo, hi := i*n/m, (i+1)*n/m
		rows[i] = int32(lo + r.IntN(hi-lo))
	}
	r.Shuffle(m, func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return rows
}
