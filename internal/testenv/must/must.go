// Package must ends a test or a benchmark, by a panic, at an error that it does not expect.
package must

// Do takes the result of a call that returns only an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Get returns the value of a call that also returns an error.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}
