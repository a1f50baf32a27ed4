//go:build checked

package scan

import "encoding/binary"

// These reads replace those of unchecked.go in tests and fuzzing, so that one outside the text panics.

func ByteAt(s string, i int) byte { return s[i] }

func wordAt(s string, i int) uint64 { return binary.LittleEndian.Uint64([]byte(s[i : i+8])) }
