package kmeans

import (
	"context"
	"math"
)

// Stop says when to end a fit whose labels still change.
type Stop struct {
	Steps     int     // at most so many
	Tolerance float64 // once a step lowers the squared error by less than this share
	Target    float64 // once the squared error is at most this
}

// Why a fit ended.
const (
	Stable      = "stable"
	ByTolerance = "tolerance"
	ByTarget    = "target"
	BySteps     = "iters"
)

// reason returns why a fit ends after a step that took its squared error from before to after, or "".
func (s Stop) reason(steps int, changed bool, before, after float64) string {
	switch {
	case !changed:
		return Stable
	case s.Target > 0 && after <= s.Target:
		return ByTarget
	case s.Tolerance > 0 && before-after < s.Tolerance*after:
		return ByTolerance
	case steps >= s.Steps:
		return BySteps
	}
	return ""
}

// converge calls step, which is Step or StepByItem, until a rule ends the fit.
func (s *Solver) converge(ctx context.Context, step func(*Solver) bool, stop Stop) (steps int, why string, err error) {
	for before := math.Inf(1); why == "" && ctx.Err() == nil; {
		changed, after := step(s), 0.0
		if stop.Tolerance > 0 || stop.Target > 0 {
			after = s.SquaredError()
		}
		steps++
		why, before = stop.reason(steps, changed, before, after), after
	}
	return steps, why, ctx.Err()
}

// SquaredError returns the weighted sum of the Errors.
func (s *Solver) SquaredError() (total float64) {
	for i, square := range s.Errors() {
		total += float64(s.weights[i] * float64(square))
	}
	return total
}
