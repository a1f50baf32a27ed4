package scan

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// checkNumber compares whatever ScanNumber takes from text with strconv, bit for bit.
func checkNumber(t *testing.T, text string) (end int) {
	t.Helper()
	got, end := ScanNumber(text, 0, '.')
	if end == 0 {
		return 0
	}
	want, err := strconv.ParseFloat(text[:end], 64)
	if err != nil && !math.IsInf(want, 0) || math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%q gave %v, want %v (%v)", text[:end], got, want, err)
	}
	if comma, _ := ScanNumber(strings.Replace(text[:end], ".", ",", 1), 0, ','); math.Float64bits(comma) != math.Float64bits(want) {
		t.Fatalf("%q with a decimal comma gave %v", text[:end], comma)
	}
	return end
}

func TestNumbersAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		value := (random.Float64() - 0.5) * math.Pow10(random.IntN(50)-25)
		// Nineteen digits of the midpoint of two doubles are as hard as the fast paths get.
		midpoint := new(big.Float).SetPrec(60).Add(big.NewFloat(value), big.NewFloat(math.Nextafter(value, 0)))
		for _, text := range []string{
			strconv.FormatFloat(value, 'g', -1, 64),
			strconv.FormatFloat(value, 'e', random.IntN(22), 64),
			strconv.FormatFloat(value, 'f', random.IntN(30), 64),
			midpoint.SetMantExp(midpoint, -1).Text('e', 18),
			strconv.FormatUint(1<<52+random.Uint64N(1<<52), 10) + ".5", // a tie
		} {
			if end := checkNumber(t, text+",12345678"[:random.IntN(10)]); end != len(text) {
				t.Fatalf("%q ended after %d bytes", text, end)
			}
		}
	}
}

// checkRun compares ScanNumbers with ScanNumber.
func checkRun(t *testing.T, text string) (count int) {
	t.Helper()
	values := make([]float64, 8)
	count, end := ScanNumbers(values, text+strings.Repeat(" ", 2*lookAhead), 0, ',', '.')
	at := -1
	for _, got := range values[:count] {
		var want float64
		if want, at = ScanNumber(text, at+1, '.'); math.Float64bits(got) != math.Float64bits(want) || !strings.ContainsAny(text[at:at+1], ",\r\n") {
			t.Fatalf("%q gave %v, want %v", text, got, want)
		}
	}
	if at != end {
		t.Fatalf("%q ended at %d, want %d", text, end, at)
	}
	// Without padding the loop must stop short of the text's end, which the tag "checked" enforces.
	unpadded := make([]float64, len(values))
	if n, _ := ScanNumbers(unpadded, text, 0, ',', '.'); n > count || !slices.Equal(unpadded[:n], values[:n]) {
		t.Fatalf("%q gave %v without padding, and %v with it", text, unpadded[:n], values[:count])
	}
	return count
}

func TestRunsOfNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 10_000 {
		cells := make([]string, 1+random.IntN(8))
		for j := range cells {
			cells[j] = strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(12)-2), "fffe"[random.IntN(4)], random.IntN(21), 64)
		}
		if text := strings.Join(cells, ",") + "\r\n"[random.IntN(2):] + "1,"; checkRun(t, text) != len(cells) {
			t.Fatalf("%q was not read to its line's end", text)
		}
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{
		"0", "-0.0", "1e", "1e+", ".5", "5.", ".", "1e400", "4.9e-324", "0e999999999999", "9007199254740993",
		"18446744073709551616", "0.00000000000000000000123", "1.7976931348623159e308", "1.234567\xff9",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkNumber(t, text)
		checkRun(t, text+",")
	})
}
