package matrix

import "github.com/concord/concord/internal/packed"

const hugePageBytes = 2 << 20

// Large returns n zeros, in huge pages where the system grants them on request:
// those fill several times faster, and make scattered reads cheaper.
func Large[T packed.Number](n int) []T {
	values := make([]T, n)
	if bytes := packed.Bytes(values); len(bytes) >= 2*hugePageBytes {
		adviseHugePages(bytes)
	}
	return values
}
