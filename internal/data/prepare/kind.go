package prepare

import (
	"github.com/concord/concord/internal/data/dataset"
)

// normalization returns the one that the field uses for a matrix of such values: counts, Log, Terms or None.
func (v *summary) normalization() string {
	wide := len(v.columns) > maxUnitColumns
	switch {
	case len(v.positives) == 0:
		return None
	case wide && v.likeTerms():
		return Terms
	case v.hasCeiling():
		return None
	case wide && v.hasLongTail():
		return v.ofExpression()
	case len(v.columns) >= minCountColumns && v.likeCounts() && v.showsDepth():
		return dataset.Counts
	}
	return None
}

// ofExpression chooses Counts for sequencing data, whose row totals reflect depth, Log for intensities, and None for
// values that are already centred.
func (v *summary) ofExpression() string {
	switch {
	case v.low < 0 && (v.positive(0.99) < rawReading || v.positive(0.999) < signalToNoise*v.negative(0.9)):
		return None
	case v.likeCounts(), v.low > 0 && v.zeros >= scaledCountZeros:
		return dataset.Counts
	}
	return Log
}

func (v *summary) likeTerms() bool {
	if v.low < 0 || v.zeros < termZeros || v.whole && v.positive(0.5) > usualTermCount {
		return false
	}
	return countOf(v.columns, v.isCommon) < minCommonGenes || v.zeros >= shortDocumentZeros && v.rowLength < shortDocument
}

// likeCounts reports whether the values are whole numbers from zero up, without a floor.
func (v *summary) likeCounts() bool {
	hasFloor := v.low > 1 && v.positive(floorShare) == v.low
	return v.whole && v.low > 0 && !hasFloor
}

// hasCeiling reports whether the values fill the range of pixels or of proportions.
func (v *summary) hasCeiling() bool {
	fills := func(ceiling float64) bool { return v.high <= ceiling && v.positive(0.999) >= nearCeiling*ceiling }
	return fills(1) || fills(255)
}

func (v *summary) hasLongTail() bool {
	median := v.positive(0.5)
	return v.positive(0.99) >= longTail99*median && v.positive(0.999) >= longTail999*median
}

// showsDepth reports whether the values have an upper tail, which ratings lack, and most columns sum to depthContrast
// times as much in the half of the rows with the higher totals.
func (v *summary) showsDepth() bool {
	if top := v.positive(0.999); top == v.high || top < shortTail999*v.positive(0.5) {
		return false
	}
	rising := countOf(v.columns, func(c columnSummary) bool { return c.deep > depthContrast*c.shallow })
	return 2*rising > countOf(v.columns, func(c columnSummary) bool { return c.set > 0 })
}
