//go:build !linux

package worker

import "math"

func addressSpace() int64 { return math.MaxInt64 }
