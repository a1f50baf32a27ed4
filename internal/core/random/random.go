// Package random derives independent, repeatable generators from a job's seed.
package random

import "math/rand/v2"

// New returns the generator for the index-th use of the seed for one purpose.
func New(seed uint64, purpose string, index int) *rand.Rand {
	key := Mix(seed)
	for _, b := range []byte(purpose) {
		key = Mix(key ^ uint64(b))
	}
	return rand.New(rand.NewPCG(key, Mix(key^uint64(index))))
}

// Mix is one step of SplitMix64: a bijection in which every bit moves every other.
func Mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
