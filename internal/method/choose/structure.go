package choose

import "math"

// The grades of structure.
const (
	Separated   = "separated"
	Overlapping = "overlapping"
	None        = "none"
)

// Structure is the answer to whether there are clusters.
type Structure struct {
	Grade string
	// PValue is the chance that unimodal data of the same shape shows as clear a valley, or as high a clusterability.
	PValue float64
}

// grade takes the strongest evidence of a valley, and the clusterability. The tail probability of each in unimodal
// data is modelled as 0.1·2^(−(x − decile)/halving), and the p-value is twice the lesser (Bonferroni).
func grade(valley float64, clusterability Clusterability, lowDimensional bool) Structure {
	if !lowDimensional && clusterability.Z < backingZ {
		valley *= unbackedShare
	}
	// math.Exp2, unlike math.Exp, rounds alike on every amd64 processor.
	separated := 2 * 0.1 * math.Exp2(-(valley-valleyDecile)/valleyHalving)
	overlapping := 2 * 0.1 * math.Exp2(-(clusterability.Z-zDecile)/zHalving)
	s := Structure{None, max(min(separated, overlapping, 1), minP)}
	if separated < Significance {
		s.Grade = Separated
	} else if overlapping < Significance {
		s.Grade = Overlapping
	}
	return s
}
