// Package fault marks the errors that the user can mend: bad input, and input
// that is too large. They fail a job without a retry and make the command exit 2.
package fault

import (
	"errors"
	"fmt"
)

var (
	// ErrInvalid matches errors about bad data or options.
	ErrInvalid = errors.New("invalid input")
	// ErrTooLarge matches errors about input past a limit.
	ErrTooLarge = errors.New("input too large")
)

// Invalidf is fmt.Errorf for an error that matches ErrInvalid.
func Invalidf(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), ErrInvalid}
}

// TooLargef is fmt.Errorf for an error that matches ErrTooLarge.
func TooLargef(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), ErrTooLarge}
}

// IsInput reports whether err is of either kind.
func IsInput(err error) bool {
	return errors.Is(err, ErrInvalid) || errors.Is(err, ErrTooLarge)
}

// marked adds a kind to an error and leaves its text alone.
type marked struct{ cause, kind error }

func (m marked) Error() string   { return m.cause.Error() }
func (m marked) Unwrap() []error { return []error{m.cause, m.kind} }
