package prepare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// gTest returns the p-value of the G-test that two variables are independent:
// G = 2 Σ O log(O / E), divided by Williams's (1976) correction for small counts, against χ².
func gTest(a, b *variable, counts []float64) float64 {
	as, bs := a.classified(), b.classified()
	rows, columns := make([]float64, slices.Max(as)+1), make([]float64, slices.Max(bs)+1)
	cells, total := make([]float64, len(rows)*len(columns)), 0.0
	for i, count := range counts {
		if as[i] >= 0 && bs[i] >= 0 {
			cells[int(as[i])*len(columns)+int(bs[i])] += count
			rows[as[i]] += count
			columns[bs[i]] += count
			total += count
		}
	}
	g := 0.0
	for at, observed := range cells {
		if observed > 0 {
			expected := rows[at/len(columns)] * columns[at%len(columns)] / total
			g += 2 * observed * math.Log(observed/expected)
		}
	}
	usedRows, rowInverses := inverseShares(rows, total)
	usedColumns, columnInverses := inverseShares(columns, total)
	if usedRows < 2 || usedColumns < 2 || !(g > 0) {
		return 1
	}
	freedom := (usedRows - 1) * (usedColumns - 1)
	correction := 1 + (rowInverses-1)*(columnInverses-1)/(6*total*freedom)
	return mathext.GammaIncRegComp(freedom/2, g/correction/2)
}

// inverseShares returns how many margins are not empty, and Σ total / margin over them, with a margin of at least one row.
func inverseShares(margins []float64, total float64) (used, sum float64) {
	for _, margin := range margins {
		if margin > 0 {
			used++
			sum += total / max(margin, 1)
		}
	}
	return used, sum
}
