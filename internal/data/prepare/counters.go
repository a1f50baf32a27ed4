package prepare

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/data/dataset"
)

const (
	// Wider tables hold genes or pixels: only their first and last columns can be counters.
	maxCounterColumns = 100
	// Fewer consecutive numbers than this may well be measurements.
	minRunLength = 12
)

// findCounters returns, with the reason, those of the numeric columns that label,
// count or date the items. It looks at no order of the rows.
func findCounters(ctx context.Context, source *dataset.Source, columns []int, unnamedToo bool) (map[int]string, error) {
	columns, err := counterCandidates(ctx, source, columns, unnamedToo)
	if err != nil {
		return nil, err
	}
	tallies, err := tallyWholeNumbers(ctx, source, columns)
	if err != nil {
		return nil, err
	}
	reasons := map[int]string{}
	var repeatedRuns []int
	for c, i := range columns {
		tally := tallies[c]
		if reason := reasonByName(words(source.Schema.Columns[i].Name), tally); reason != "" {
			reasons[i] = reason
		} else if runs := tally.runs(); runs == 1 && !isCoordinate(source.Schema.Columns[i].Name) {
			reasons[i] = "a running number"
		} else if runs > 1 && source.Schema.Columns[i].Name != "" {
			repeatedRuns = append(repeatedRuns, i)
		}
	}
	if len(repeatedRuns) == 1 && !isCoordinate(source.Schema.Columns[repeatedRuns[0]].Name) { // two are a grid
		reasons[repeatedRuns[0]] = "a counter"
	}
	return reasons, nil
}

// counterCandidates returns the columns that may be counters, judged by the first chunk. That usually saves a pass over
// the rest.
func counterCandidates(ctx context.Context, source *dataset.Source, columns []int, unnamedToo bool) ([]int, error) {
	unnamedToo = unnamedToo && len(columns) > 2 // one column beside a running number is a curve
	if len(columns) > maxCounterColumns {
		columns = slices.Concat(columns[:3], columns[len(columns)-3:])
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(i int) bool { return source.Schema.Columns[i].Name == "" && (i > 0 || !unnamedToo) })
	tallies, err := tallyWholeNumbers(ctx, &dataset.Source{Schema: source.Schema, Starts: source.Starts[:2], Chunk: source.Chunk}, columns)
	var left []int
	for c, i := range columns {
		name, t := source.Schema.Columns[i].Name, tallies[c]
		if repeats := t.high-t.low+1 < float64(t.count); mayBeDate(name) || !t.fractional && (name != "" || !repeats) {
			left = append(left, i)
		}
	}
	return left, err
}

// mayBeDate reports whether a column of this name may be a date even if it has fractions.
func mayBeDate(name string) bool {
	return reasonByName(words(name), wholeTally{count: 1, low: 1e9, fractional: true}) != ""
}

// reasonByName recognises a column by its header, if its values agree.
func reasonByName(name []string, t wholeTally) string {
	if len(name) == 0 || t.count == 0 {
		return ""
	}
	has := func(options ...string) bool { return hasWord(name, options...) }
	last := name[len(name)-1]
	alone := func(options ...string) bool { return len(name) == 1 && has(options...) }
	switch {
	case has("timestamp", "datetime"), has("date", "time", "epoch", "created", "updated") && t.low >= 1e9:
		return "a date"
	case t.fractional:
		return ""
	case has("year", "yr") && t.low >= 1000 && t.high <= 2200:
		return "a year"
	case has("date", "dob") && t.low >= 10000, alone("month") && t.high <= 12, alone("day") && t.high <= 31:
		return "a date"
	case slices.Contains([]string{"id", "uid", "uuid", "zip", "zipcode", "postcode", "code", "phone"}, last), name[0] == "id", name[0] == "unnamed":
		return "an identifier"
	case alone("index", "idx", "row", "rownames", "no", "nr", "number", "serial", "obs", "subject", "patient", "participant", "sample"):
		return "an identifier"
	case slices.Contains([]string{"number", "no", "nr", "num", "index"}, last) && len(name) == 2 && slices.Contains(numberedThings, name[0]):
		return "a counter"
	case alone("label", "class", "cluster"):
		return "a label"
	}
	return ""
}

// numberedThings are what "… number" identifies, as against "copy number".
var numberedThings = strings.Fields(`account batch case customer employee invoice item line observation order
	participant patient record ref reference row run s sample serial sl sr student subject ticket trial`)

// words splits a header at punctuation and capitals: "CustomerID" is customer, id.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func hasWord(words []string, options ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(options, word) })
}

func isCoordinate(name string) bool {
	return hasWord(words(name), "x", "y", "z", "lat", "latitude", "lon", "long", "lng", "longitude", "easting", "northing")
}

// wholeTally summarises a column by statistics that do not depend on the order of its rows.
type wholeTally struct {
	count      int
	low, high  float64
	fractional bool
	hashes     uint64 // Σ Mix(value)
}

func (t *wholeTally) add(other wholeTally) {
	if other.count == 0 {
		return
	}
	if t.count == 0 || other.low < t.low {
		t.low = other.low
	}
	if t.count == 0 || other.high > t.high {
		t.high = other.high
	}
	t.count += other.count
	t.fractional = t.fractional || other.fractional
	t.hashes += other.hashes
}

// runs returns r if the column holds each of many consecutive numbers exactly r times, or else 0.
func (t *wholeTally) runs() int {
	length := t.high - t.low + 1
	if t.fractional || length < minRunLength || length > float64(t.count) || t.count%int(length) != 0 {
		return 0
	}
	var hashes uint64
	for i := range int(length) {
		hashes += random.Mix(math.Float64bits(t.low + float64(i)))
	}
	if runs := t.count / int(length); hashes*uint64(runs) == t.hashes {
		return runs
	}
	return 0
}

func tallyWholeNumbers(ctx context.Context, source *dataset.Source, columns []int) ([]wholeTally, error) {
	tallies := make([]wholeTally, len(columns))
	if len(columns) == 0 {
		return tallies, nil
	}
	places := source.Schema.Slots()
	width, _ := source.Schema.Widths()
	var mu sync.Mutex
	return tallies, parallel.Try(ctx, source.Chunks(), func(i int) error {
		chunk, err := source.Chunk(ctx, i)
		if err != nil {
			return err
		}
		for c, column := range columns {
			dated := mayBeDate(source.Schema.Columns[column].Name)
			var tally wholeTally
			for row := 0; row < chunk.Rows && (dated || !tally.fractional); row++ {
				if v := chunk.Number(width, row, places[column]) + 0; !math.IsNaN(v) {
					tally.add(wholeTally{1, v, v, v != math.Trunc(v), random.Mix(math.Float64bits(v))})
				}
			}
			mu.Lock()
			tallies[c].add(tally)
			mu.Unlock()
		}
		return nil
	})
}

// categoricalColumns returns the text columns whose values repeat, unlike names and free text. With plain, a category
// must also have 2 to maxPlainLevels values and be filled in half of the rows, which rules out constants, dates and
// comments.
func categoricalColumns(ctx context.Context, source *dataset.Source, columns []int, plain bool) ([]int, error) {
	const maxValues = 10_000
	if len(columns) == 0 {
		return nil, nil
	}
	places := source.Schema.Slots()
	seen, filled := make([]map[string]bool, len(columns)), make([]int, len(columns))
	for c := range seen {
		seen[c] = map[string]bool{}
	}
	for i := range source.Chunks() {
		chunk, err := source.Chunk(ctx, i)
		if err != nil {
			return nil, err
		}
		for c, column := range columns {
			for _, text := range chunk.Texts[places[column]] {
				if text == "" {
					continue
				}
				filled[c]++
				if len(seen[c]) <= maxValues {
					seen[c][text] = true
				}
			}
		}
	}
	var categories []int
	for c, column := range columns {
		n := len(seen[c])
		if plain && (n < 2 || n > maxPlainLevels || 2*filled[c] < source.Rows()) {
			continue
		}
		if n > 0 && n <= maxValues && n < source.Rows() && n <= max(minRunLength, source.Rows()/2) {
			categories = append(categories, column)
		}
	}
	return categories, nil
}
