package plan

import (
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
)

// CheckChoice refuses a value that is not allowed, and lists those that are.
func CheckChoice[T ~string](option string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return fault.Invalidf("%s %q is not one of %s", option, value, strings.Join(names, ", "))
}

// CheckShare refuses a value outside (0, 1].
func CheckShare(option string, value float64) error {
	if value > 0 && value <= 1 {
		return nil
	}
	return fault.Invalidf("%s is %g, but must be above 0 and at most 1", option, value)
}

// CheckCount allows 0, which leaves the choice to the job.
func CheckCount(option string, value int32, most int) error {
	if value < 0 {
		return fault.Invalidf("%s is %d, but cannot be negative", option, value)
	}
	if int(value) > most {
		return fault.TooLargef("%s is %d, but the limit is %d", option, value, most)
	}
	return nil
}
