package prepare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
)

// How many features are kept by default before projection: of a table of counts,
// and of any other that is mostly zeros, such as one of the words in documents.
const (
	variableGenes = 2000
	variableTerms = 5000
)

func mostlyZeros(b *Binding, s sample) bool {
	var entries []entry
	values := 0
	for _, r := range s.rows {
		entries = b.readEntries(entries[:0], r)
		values += len(entries)
	}
	return 20*values < len(s.rows)*len(b.numbers)
}

// depth returns the sum of a row's counts.
func depth(entries []entry) float64 {
	sum := 0.0
	for _, e := range entries {
		if e.value > 0 {
			sum += e.value
		}
	}
	return sum
}

// normalised returns the entries of a row that the recipe keeps, normalised and
// numbered among those kept. They last until the next call.
func (s *screener) normalised(r rowRef) []entry {
	s.entries = s.readEntries(s.entries[:0], r)
	entries, factor := s.entries, 0.0
	if s.recipe.Depth > 0 {
		factor = s.recipe.Depth / depth(entries)
	}
	if s.keptPlaces != nil {
		entries = entries[:0]
		for _, e := range s.entries {
			if e.column = s.keptPlaces[e.column]; e.column >= 0 {
				entries = append(entries, e)
			}
		}
	}
	if factor > 0 {
		var logs [16]float64 // most counts are small
		for i, e := range entries {
			count := int(e.value)
			if float64(count) != e.value || uint(count) >= uint(len(logs)) {
				entries[i].value = math.Log1p(e.value * factor)
				continue
			}
			if logs[count] == 0 {
				logs[count] = math.Log1p(e.value * factor)
			}
			entries[i].value = logs[count]
		}
	}
	return entries
}

// medianDepth returns the median of the sample's sums of counts.
func medianDepth(b *Binding, s sample) float64 {
	depths := make([]weighted, len(s.rows))
	var entries []entry
	for i, r := range s.rows {
		entries = b.readEntries(entries[:0], r)
		depths[i] = weighted{depth(entries), s.weights[i]}
	}
	return quantile(depths, 0.5)
}

// moments sums a column's values other than zero, each less the first of them.
type moments struct{ shift, weight, sum, squares, missing float64 }

func (m *moments) add(value, weight float64) {
	if math.IsNaN(value) {
		m.missing += weight
		return
	}
	if m.weight == 0 {
		m.shift = value
	}
	d := value - m.shift
	m.weight += weight
	m.sum += weight * d
	m.squares += weight * d * d
}

// variance takes the rest of the total weight to be zeros.
func (m moments) variance(total float64) float64 {
	if m.weight == 0 {
		return 0
	}
	total -= m.missing
	mean := m.shift + m.sum/m.weight
	return (m.squares - m.sum*m.sum/m.weight + mean*mean*m.weight*max(total-m.weight, 0)/total) / total
}

// mostVariable returns, ascending, the n Numbers of largest variance after normalising.
func mostVariable(ctx context.Context, b *Binding, s sample, n int) ([]int32, error) {
	const batchRows = 512
	columns := make([]moments, len(b.numbers))
	batch := make([][]entry, batchRows)
	total := 0.0
	for lo := 0; lo < len(s.rows); lo += batchRows {
		rows := s.rows[lo:min(lo+batchRows, len(s.rows))]
		err := parallel.With(ctx, len(rows), func() func(int) error {
			reader := screener{Binding: b}
			return func(i int) error {
				reader.entries = batch[i]
				batch[i] = reader.normalised(rows[i])
				return nil
			}
		})
		if err != nil {
			return nil, err
		}
		for i, entries := range batch[:len(rows)] {
			total += s.weights[lo+i]
			for _, e := range entries {
				columns[e.column].add(e.value, s.weights[lo+i])
			}
		}
	}
	order, variances := matrix.Count(len(columns)), make([]float64, len(columns))
	for j := range order {
		variances[j] = columns[j].variance(total)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(variances[b], variances[a]), cmp.Compare(a, b)) })
	slices.Sort(order[:n])
	return order[:n], nil
}
