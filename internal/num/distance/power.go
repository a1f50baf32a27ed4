package distance

import (
	"math"
	"sync"
)

// powerTables give logarithms and powers of two to about 1e-15, several times
// faster than math.Pow, and with the same bits on every processor of a family.
type powerTables struct {
	inverse, log [tableSize]float64 // 1/c and log₂ c, for the middle c of each slice of [1, 2)
	power        [tableSize]uint64  // the bits of 2^(i/tableSize)
}

const (
	tableBits    = 9
	tableSize    = 1 << tableBits
	mantissaBits = 52
	exponentBias = 1023
)

var logTables = sync.OnceValue(func() *powerTables {
	t := new(powerTables)
	for i := range tableSize {
		t.inverse[i] = 1 / (1 + (float64(i)+0.5)/tableSize)
		t.log[i] = -math.Log(t.inverse[i]) / math.Ln2
		t.power[i] = math.Float64bits(math.Exp2(float64(i) / tableSize))
	}
	return t
})

// log2 returns log₂ x for a normal x > 0, and about −1023 for a smaller one or 0.
func (t *powerTables) log2(x float64) float64 {
	bits := math.Float64bits(x)
	i := bits >> (mantissaBits - tableBits) % tableSize
	r := math.Float64frombits(bits%(1<<mantissaBits)|exponentBias<<mantissaBits)*t.inverse[i] - 1
	return float64(int(bits>>mantissaBits)-exponentBias) + t.log[i] + r*(math.Log2E+r*(-math.Log2E/2+r*(math.Log2E/3-r*(math.Log2E/4))))
}

// exp2 returns 2^y for |y| ≤ 1000.
func (t *powerTables) exp2(y float64) float64 {
	const rounder = 3 << (mantissaBits - 1 - tableBits) // adding it leaves y·tableSize in the last bits
	k := math.Float64bits(y + rounder)
	r := (y - (y + rounder - rounder)) * math.Ln2
	return math.Float64frombits(t.power[k%tableSize]+k>>tableBits<<mantissaBits) * (1 + r*(1+r*(0.5+r*(1.0/6+r*(1.0/24)))))
}

// entropyOfSum returns −Σ m log₂ m for m = u + v.
func (t *powerTables) entropyOfSum(u, v []float64) (sum float64) {
	v = v[:len(u)]
	for f, value := range u {
		m := value + v[f]
		sum -= m * t.log2(m)
	}
	return sum
}
