package view

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/render/figure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	maxLevels = 20
	// Numbers with more values than this are measurements.
	maxCodes = 12
)

// code names a's levels, and returns each cell's level, or -1 for a gap. Codes past the last level
// share it. Unless the cells are a clustering's labels, a constant column and one of names give nil.
func (c cells) code(a *concordv1.AnnotationView, labels bool) []int32 {
	if c.texts == nil {
		return codeNumbers(a, c.numbers, labels)
	}
	counts, filled := map[string]int{}, 0
	for _, text := range c.texts {
		if text = strings.TrimSpace(text); text != "" && text != "?" {
			counts[text]++
			filled++
		}
	}
	if len(counts) > maxCodes && !labels {
		if numbers := asNumbers(c.texts); numbers != nil {
			return codeNumbers(a, numbers, labels)
		}
	}
	telling := len(counts) > 1 && len(counts) < filled && len(counts) <= max(maxCodes, filled/3)
	if filled == 0 || !telling && !labels {
		return nil
	}
	places := nameLevels(a, counts, compareNaturally, brief)
	codes := make([]int32, len(c.texts))
	for i, text := range c.texts {
		codes[i] = places[strings.TrimSpace(text)] - 1
	}
	return codes
}

// nameLevels lists the commonest values in their own order, and then the rest as one. It numbers all from 1.
func nameLevels[T comparable](a *concordv1.AnnotationView, counts map[T]int, compare func(a, b T) int, name func(T) string) map[T]int32 {
	values := slices.SortedFunc(maps.Keys(counts), func(x, y T) int {
		if counts[x] != counts[y] {
			return counts[y] - counts[x]
		}
		return compare(x, y)
	})
	named := values
	if len(values) > maxLevels {
		named = values[:maxLevels-1]
	}
	slices.SortFunc(named, compare)
	for _, value := range named {
		a.Levels = append(a.Levels, name(value))
	}
	if rest := len(values) - len(named); rest > 0 {
		a.Levels = append(a.Levels, fmt.Sprintf("%d others", rest))
	}
	places := map[T]int32{}
	for i, value := range values {
		places[value] = int32(i + 1)
	}
	return places
}

var digits = regexp.MustCompile(`\d+`)

// compareNaturally orders numbers by their values, also within texts: 1, 2, 10 and T2, T10.
func compareNaturally(a, b string) int {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	switch {
	case errX == nil && errY == nil:
		return cmp.Or(cmp.Compare(x, y), strings.Compare(a, b))
	case errX == nil:
		return -1
	case errY == nil:
		return 1
	}
	padded := func(text string) string {
		return digits.ReplaceAllStringFunc(strings.ToLower(text), func(number string) string { return fmt.Sprintf("%020s", number) })
	}
	return cmp.Or(strings.Compare(padded(a), padded(b)), strings.Compare(a, b))
}

// asNumbers returns the values of a column of measurements that was read as text,
// as one that is dropped is, or else nil. Whole numbers may be labels.
func asNumbers(texts []string) []float64 {
	numbers, fractions := make([]float64, len(texts)), false
	for i, text := range texts {
		v, err := strconv.ParseFloat(cmp.Or(text, "NaN"), 64)
		if err != nil {
			return nil
		}
		numbers[i], fractions = v, fractions || v > math.Floor(v)
	}
	if !fractions {
		return nil
	}
	return numbers
}

// codeNumbers gives a level to each of a few values, or of labels, and otherwise to each quarter.
func codeNumbers(a *concordv1.AnnotationView, numbers []float64, labels bool) []int32 {
	filled, counts := present(numbers), map[float64]int{}
	for _, v := range filled {
		if counts[v]++; len(counts) > maxCodes && !labels {
			return codeQuarters(a, numbers, filled)
		}
	}
	if len(counts) == 0 || len(counts) == 1 && !labels {
		return nil
	}
	places := nameLevels(a, counts, cmp.Compare, spellNumber)
	codes := make([]int32, len(numbers))
	for i, v := range numbers {
		codes[i] = places[v] - 1
	}
	return codes
}

// spellNumber writes a whole number in full, and another to the digits of single precision.
func spellNumber(v float64) string {
	if v == math.Trunc(v) && math.Abs(v) < 1<<53 {
		return strconv.FormatInt(int64(v), 10)
	}
	return strconv.FormatFloat(v, 'g', 7, 64)
}

func codeQuarters(a *concordv1.AnnotationView, numbers, filled []float64) []int32 {
	slices.Sort(filled)
	n := len(filled)
	tops := slices.Compact([]float64{filled[n/4], filled[n/2], filled[3*n/4], filled[n-1]})
	if len(tops) < 2 {
		return nil
	}
	a.Ordered = true
	for _, top := range figure.Distinct(tops) {
		a.Levels = append(a.Levels, "up to "+top)
	}
	codes := slices.Repeat([]int32{-1}, len(numbers))
	for i, v := range numbers {
		if level, _ := slices.BinarySearch(tops, v); !math.IsNaN(v) {
			codes[i] = int32(level)
		}
	}
	return codes
}
