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
	// PValue is the chance that one-peaked data of the same shape shows as clear a valley, or is as lumpy.
	PValue float64
}

// grade takes the strongest evidence of a valley, and the lumpiness. Each has its own
// chance in one-peaked data, and the p-value is twice the lesser (Bonferroni).
func grade(valley float64, lumpiness Lumpiness, flat bool) Structure {
	if !flat && lumpiness.Lead < backingLead {
		valley *= unbackedShare
	}
	// math.Exp2, unlike math.Exp, rounds alike on every amd64 processor.
	separated := 2 * 0.1 * math.Exp2(-(valley-valleyDecile)/valleyHalving)
	overlapping := 2 * 0.1 * math.Exp2(-(lumpiness.Lead-leadDecile)/leadHalving)
	s := Structure{None, max(min(separated, overlapping, 1), leastP)}
	if separated < Significance {
		s.Grade = Separated
	} else if overlapping < Significance {
		s.Grade = Overlapping
	}
	return s
}
