package kmeans

import (
	"context"
	"math"

	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
)

// centres returns the weighted mean and the weight of each of k clusters. A
// negative label is no cluster, and nil weights are all 1. It sums differences
// from a member, so that a large offset costs no digits.
func centres(ctx context.Context, x matrix.Stream[float64], weights []float64, labels []int32, k int) (matrix.Dense[float64], []float64, error) {
	means, masses := matrix.New[float64](k, x.Cols), make([]float64, k)
	for i, label := range labels {
		if weight := weightOf(weights, i); label >= 0 && weight > 0 {
			if masses[label] == 0 {
				x.Read(means.Span(int(label), int(label)+1), i)
			}
			masses[label] += weight
		}
	}
	sums, err := sumByCluster(ctx, x, labels, k, x.Cols, func(sum, row []float64, i, cluster int) {
		if weight, member := weightOf(weights, i), means.Row(cluster)[:len(sum)]; weight > 0 {
			for j, v := range row[:len(sum)] {
				sum[j] += float64(weight * (v - member[j]))
			}
		}
	})
	for i, sum := range sums {
		if mass := masses[i/x.Cols]; mass > 0 {
			means.Data[i] += sum / mass
		}
	}
	return means, masses, err
}

// squaredErrors returns each cluster's Σ weight · |x − centroid|².
func squaredErrors(ctx context.Context, x matrix.Stream[float64], centroids matrix.Dense[float64], weights []float64, labels []int32) ([]float64, error) {
	return sumByCluster(ctx, x, labels, centroids.Rows, 1, func(sum, row []float64, i, cluster int) {
		if weight := weightOf(weights, i); weight > 0 {
			sum[0] += float64(weight * squaredDistance(row, centroids.Row(cluster)))
		}
	})
}

// sumByCluster lets add change the width sums of each item's cluster, on all cores.
func sumByCluster(ctx context.Context, x matrix.Stream[float64], labels []int32, k, width int, add func(sum, row []float64, i, cluster int)) ([]float64, error) {
	const mostSpans = 16
	size := max(len(labels)/mostSpans+1, 16*k)
	parts := make([][]float64, len(labels)/size+1)
	err := parallel.For(ctx, len(parts), func(part int) {
		sums := make([]float64, k*width)
		x.Each(part*size, min(len(labels), (part+1)*size), func(i int, row []float64) {
			if cluster := int(labels[i]); cluster >= 0 {
				add(sums[cluster*width:][:width], row, i, cluster)
			}
		})
		parts[part] = sums
	})
	sums := make([]float64, k*width)
	for _, part := range parts {
		for i, sum := range part {
			sums[i] += sum
		}
	}
	return sums, err
}

func weightOf(weights []float64, i int) float64 {
	if weights == nil {
		return 1
	}
	return weights[i]
}

// nearestRow returns the first of the rows nearest to x, and its squared distance.
func nearestRow(rows matrix.Dense[float64], x []float64) (nearest int32, least float64) {
	least = math.Inf(1)
	for c := range rows.Rows {
		if square := squaredDistance(x, rows.Row(c)); square < least {
			nearest, least = int32(c), square
		}
	}
	return nearest, least
}
