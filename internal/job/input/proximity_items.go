package input

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
)

// Distinct merges the copies among observations, and returns the distances of those that remain.
func (p *Proximities) Distinct(ctx context.Context) (prepare.Distinct, distance.Source, error) {
	if p.Metric == "" {
		all := matrix.Count(p.Len())
		return prepare.Distinct{Rows: all, Weights: slices.Repeat([]float64{1}, len(all)), Of: slices.Clone(all)}, p.Source, nil
	}
	distinct, err := p.Table.Distinct(ctx)
	if err != nil {
		return distinct, nil, err
	}
	return distinct, distance.Select(p.Source, distinct.Rows), nil
}

// NearestOf gives each item the nearest of some centres, and sums the weighted squared distances by centre.
func (p *Proximities) NearestOf(centres []int32) (labels []int32, errors []float64) {
	n, scanner := p.Len(), distance.NewScanner(p.Source)
	labels, least := make([]int32, n), slices.Repeat([]float64{math.Inf(1)}, n)
	for c, centre := range centres {
		scanner.Scan(distance.Span{Lo: int(centre), Hi: int(centre) + 1}, distance.Span{Hi: n}, func(_, first int, distances []float64) {
			for j, d := range distances {
				if d < least[first+j] {
					labels[first+j], least[first+j] = int32(c), d
				}
			}
		})
	}
	errors = make([]float64, len(centres))
	for i, d := range least {
		weight := 1.0
		if p.Table.Weights != nil {
			weight = p.Table.Weights[i]
		}
		errors[labels[i]] += float64(weight * d * d)
	}
	return labels, errors
}

// IDs returns those of the items that p measures, or nil if they just count from 1.
func (p *Proximities) IDs() []string {
	if p.Table.Kept == nil {
		return p.Items.IDs
	}
	if p.Items.IDs != nil {
		return matrix.Pick(p.Items.IDs, p.Table.Kept)
	}
	numbers := make([]string, len(p.Table.Kept))
	for i, row := range p.Table.Kept {
		numbers[i] = strconv.Itoa(int(row) + 1)
	}
	return numbers
}

// Spread returns a cluster for every item of the dataset, with 0 for those left out.
func (p *Proximities) Spread(clusters []int32) []int32 {
	return OfAllRows(clusters, p.Table.Kept, p.Items.Rows, 0)
}

// Take returns the labels, which belong to another table's items, of those that p measures.
func (p *Proximities) Take(labels []int32, of ItemList) (taken []int32, warning string, err error) {
	if taken, warning, err = of.Carry(labels, p.Items); err == nil && p.Table.Kept != nil {
		taken = matrix.Pick(taken, p.Table.Kept)
	}
	return taken, warning, err
}

// OfAllRows gives the label absent to the rows that were not kept. Nil keeps all.
func OfAllRows(labels, kept []int32, rows int, absent int32) []int32 {
	if kept == nil {
		return labels
	}
	all := slices.Repeat([]int32{absent}, rows)
	for i, row := range kept {
		all[row] = labels[i]
	}
	return all
}
