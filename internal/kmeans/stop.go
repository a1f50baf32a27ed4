package kmeans

import "context"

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

// converge calls step, which is Step or StepByItem, until a rule ends the fit.
func (s *Solver) converge(ctx context.Context, step func(*Solver) bool, stop Stop) (steps int, why string, err error) {
	measured := stop.Tolerance > 0 || stop.Target > 0
	var before float64
	for steps = 1; ctx.Err() == nil; steps++ {
		changed, after := step(s), 0.0
		if measured {
			after = s.squaredError()
		}
		switch {
		case !changed:
			return steps, Stable, nil
		case stop.Target > 0 && after <= stop.Target:
			return steps, ByTarget, nil
		case stop.Tolerance > 0 && steps > 1 && before-after < stop.Tolerance*after:
			return steps, ByTolerance, nil
		case steps >= stop.Steps:
			return steps, BySteps, nil
		}
		before = after
	}
	return 0, "", ctx.Err()
}

func (s *Solver) squaredError() (total float64) {
	for i, square := range s.Errors() {
		total += float64(s.weights[i] * float64(square))
	}
	return total
}
