package prepare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/matrix"
)

func TestLoadDoesOnlyWhatIsAsked(t *testing.T) {
	s := sheet{names: "a,b,w", numbers: [][]float64{{1e9 + 1, 10, 1}, {1e9 + 3, gap, 2}, {1e9 + 1, 30, 3}, {1e9 + 3, 50, 4}}}
	for want, o := range map[string]Options{
		"[1.000000001e+09 1.000000003e+09 1.000000001e+09 1.000000003e+09] [] []": {Columns: []string{"a"}},
		"[-1 1 -1 1] [] []":           {Columns: []string{"a"}, Scale: Standard},
		"[10 1 30 2 30 3 50 4] [] []": {Columns: []string{"b", "w"}, Missing: Fill},
		"[10 30 50] [0 2 3] [1 3 4]":  {Columns: []string{"b"}, Missing: Drop, Weights: "w"},
		"[1 0 0 1 1 0 0 1] [] []":     {Drop: []string{"b", "w"}, Categorical: []string{"a"}},
	} {
		table, err := Load(t.Context(), s.stored(double, 3), o)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(table.Data, table.Kept, table.Weights); got != want {
			t.Errorf("%+v gives %s, want %s", o, got, want)
		}
	}
	_, err := Load(t.Context(), s.source(), Options{})
	wantRefusal(t, err, `row 2, column 2 ("b") has no value`)
}

func TestLoadProjectsWhenAsked(t *testing.T) {
	table, err := Load(t.Context(), sheet{numbers: [][]float64{{0, 0}, {3, 4}, {9, 12}}}.source(), Options{PCA: "1"})
	if err != nil || table.Cols != 1 {
		t.Fatal(table, err)
	}
	wantNear(t, "the distance along the line", between(table.Dense, 0, 2), 15, 1e-5)
}

func TestLoadMixedKeepsGaps(t *testing.T) {
	s := sheet{names: "size,colour,name", numbers: column(1.5, gap, 3, 4), texts: [][]string{{"red", "blue", "", "red"}, {"Ann", "Bo", "Cy", "Di"}}}
	table, err := LoadMixed(t.Context(), s.source(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(table.Names, table.Categorical, table.Data); got != "[size colour] [false true] [1.5 0 NaN 1 3 NaN 4 0]" {
		t.Error(got)
	}
}

func TestInspectCountsAndSums(t *testing.T) {
	s := sheet{names: "a,year,kind", numbers: [][]float64{{0, 2001}, {gap, 2002}, {4.5, 2001}, {2, 2003}}, texts: [][]string{{"", "y", "x", "x"}}}
	for _, form := range []storage{double, sparse} {
		in, err := Inspect(t.Context(), s.stored(form, 3), Options{}, 0)
		if err != nil {
			t.Fatal(err)
		}
		a, year, kind := in.Profiles[0], in.Profiles[1], in.Profiles[2]
		if in.Items != 4 || in.Features != 1 || in.Gaps != 2 || in.Sum != 6.5 || a.Low != 0 || a.High != 4.5 ||
			year.Reason != "a year" || kind.Example != "y" || !math.IsInf(kind.Low, 1) {
			t.Errorf("got %+v", in)
		}
	}
}

func TestStreamsAndSparseRowsAreTheRowsLoaded(t *testing.T) {
	s := sheet{numbers: generate(50, 40, func(r *rand.Rand, i, j int) float64 { return float64(r.IntN(8) / 7 * (1 + r.IntN(9))) })}
	for _, o := range []Options{{}, {Drop: []string{"3"}}, {Normalize: dataset.Counts, TopVariable: 30}, {Scale: Standard}} {
		want, err := Load(t.Context(), s.stored(double, 50), o)
		if err != nil {
			t.Fatal(err)
		}
		for _, form := range []storage{single, double, sparse} {
			table, err := Open(t.Context(), s.stored(form, 7), o)
			if err != nil {
				t.Fatal(err)
			}
			got := matrix.New[float64](table.Rows-3, table.Cols)
			if table.Stream().Read(got, 3); !slices.Equal(got.Data, want.Span(3, want.Rows).Data) {
				t.Errorf("%+v, form %d: the stream has other rows", o, form)
			}
			if singles := table.Singles(); singles.Rows > 0 {
				got := matrix.New[float32](table.Rows-3, table.Cols)
				if singles.Read(got, 3); !slices.Equal(matrix.Convert[float64](got).Data, want.Span(3, want.Rows).Data) {
					t.Errorf("%+v, form %d: the singles are other rows", o, form)
				}
			}
			rows, err := table.Sparse(t.Context())
			if err != nil || (rows != nil) != (form == sparse && o.Scale == "") {
				t.Fatalf("%+v, form %d: %d sparse rows, %v", o, form, len(rows), err)
			}
			for i, row := range rows {
				cells := make([]float32, table.Cols)
				for at, j := range row.Columns {
					cells[j] = row.Values[at]
				}
				if !slices.Equal(cells, matrix.Convert[float32](want.Span(i, i+1)).Data) {
					t.Fatalf("%+v: sparse row %d is %v", o, i, row)
				}
			}
		}
	}
}
