package prepare

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/matrix"
)

var gap = math.NaN()

// sheet is a table for tests: numeric columns, then text columns.
type sheet struct {
	names   string // separated by commas; empty for no header
	numbers [][]float64
	texts   [][]string // by column
	ids     []string
	holds   string
}

type storage int

const (
	double storage = iota
	single
	sparse
)

func (s sheet) source() *dataset.Source { return s.stored(double, 1000) }

func (s sheet) stored(form storage, chunkRows int) *dataset.Source {
	rows, width := len(s.numbers), 0
	if rows > 0 {
		width = len(s.numbers[0])
	} else {
		rows = len(s.texts[0])
	}
	schema := &dataset.Schema{Columns: make([]dataset.Column, width+len(s.texts)), Holds: s.holds}
	names := strings.Split(s.names, ",")
	for i := range schema.Columns {
		if schema.Columns[i].Text = i >= width; s.names != "" {
			schema.Columns[i].Name = names[i]
		}
	}
	var chunks []*dataset.Chunk
	starts := []int{0}
	for lo := 0; lo < rows; lo += chunkRows {
		hi := min(rows, lo+chunkRows)
		chunks, starts = append(chunks, s.chunk(form, lo, hi)), append(starts, hi)
	}
	return &dataset.Source{Schema: schema, Starts: starts, Chunk: func(_ context.Context, i int) (*dataset.Chunk, error) { return chunks[i], nil }}
}

func (s sheet) chunk(form storage, lo, hi int) *dataset.Chunk {
	chunk := &dataset.Chunk{Rows: hi - lo}
	if s.ids != nil {
		chunk.IDs = s.ids[lo:hi]
	}
	for _, column := range s.texts {
		chunk.Texts = append(chunk.Texts, column[lo:hi])
	}
	if s.numbers == nil {
		return chunk
	}
	entries := &dataset.Sparse{Starts: []uint32{0}}
	for _, row := range s.numbers[lo:hi] {
		for j, v := range row {
			switch {
			case form == double:
				chunk.Float64 = append(chunk.Float64, v)
			case form == single:
				chunk.Float32 = append(chunk.Float32, float32(v))
			case v != 0:
				entries.Columns, entries.Values = append(entries.Columns, uint32(j)), append(entries.Values, float32(v))
			}
		}
		entries.Starts = append(entries.Starts, uint32(len(entries.Values)))
	}
	if form == sparse {
		chunk.Sparse = entries
	}
	return chunk
}

// generate returns rows × columns values that float32 holds exactly.
func generate(rows, columns int, value func(r *rand.Rand, i, j int) float64) [][]float64 {
	r := rand.New(rand.NewPCG(1, 2))
	numbers := make([][]float64, rows)
	for i := range numbers {
		numbers[i] = make([]float64, columns)
		for j := range numbers[i] {
			numbers[i][j] = float64(float32(value(r, i, j)))
		}
	}
	return numbers
}

// normals returns columns with the given means and standard deviations, in pairs.
func normals(rows int, moments ...float64) [][]float64 {
	return generate(rows, len(moments)/2, func(r *rand.Rand, _, j int) float64 { return moments[2*j] + moments[2*j+1]*r.NormFloat64() })
}

func column(values ...float64) [][]float64 {
	numbers := make([][]float64, len(values))
	for i := range values {
		numbers[i] = values[i : i+1]
	}
	return numbers
}

func mustFit(t *testing.T, s sheet, o Options) *Fitted {
	t.Helper()
	fitted, err := Fit(t.Context(), s.source(), o, math.MaxInt, 0)
	if err != nil {
		t.Fatal(err)
	}
	return fitted
}

// apply prepares a sheet's rows in input order.
func apply(t *testing.T, recipe *Recipe, s sheet) Block {
	t.Helper()
	source := s.stored(double, math.MaxInt32)
	binding, err := recipe.Bind(source.Schema)
	if err != nil {
		t.Fatal(err)
	}
	block, err := binding.Prepare(s.chunk(double, 0, source.Rows()), 0)
	if err != nil {
		t.Fatal(err)
	}
	return block
}

func between[T float32 | float64](m matrix.Dense[T], a, b int) float64 {
	return apart(m.Row(a), m.Row(b))
}

func apart[T float32 | float64](a, b []T) float64 {
	sum := 0.0
	for j := range a {
		d := float64(a[j]) - float64(b[j])
		sum += d * d
	}
	return math.Sqrt(sum)
}

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

func wantRefusal(t *testing.T, err error, parts ...string) {
	t.Helper()
	if !errors.Is(err, fault.ErrInvalid) {
		t.Fatalf("got %v, want a refusal that says %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q does not say %q", err, part)
		}
	}
}
