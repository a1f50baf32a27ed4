package quality

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// namedTable is a sample with a header, and perhaps columns of text after its numbers.
type namedTable struct {
	*sample
	names []string
	texts [][]string
	read  bool
}

func named(s *sample, names ...string) *namedTable { return &namedTable{sample: s, names: names} }

func (n *namedTable) Schema() *client.Schema {
	schema := &client.Schema{}
	for j, name := range n.names {
		schema.Columns = append(schema.Columns, client.Column{Name: name, Text: j >= len(n.rows[0])})
	}
	return schema
}

func (n *namedTable) Next() (*client.Chunk, error) {
	if n.read = !n.read; !n.read {
		return nil, io.EOF
	}
	return &client.Chunk{Rows: len(n.rows), Float64: slices.Concat(n.rows...), Texts: n.texts}, nil
}

func (n *namedTable) with(name string, value func(i int) float64) *namedTable {
	for i := range n.rows {
		n.rows[i] = append(n.rows[i], value(i))
	}
	n.names = append(n.names, name)
	return n
}

func (n *namedTable) withText(name string, value func(i int) any) *namedTable {
	cells := make([]string, len(n.rows))
	for i := range cells {
		cells[i] = fmt.Sprint(value(i))
	}
	n.names, n.texts = append(n.names, name), append(n.texts, cells)
	return n
}

// spoil replaces a share of the cells.
func (n *namedTable) spoil(share, value float64) *namedTable {
	for _, row := range n.rows {
		for j := range row {
			if n.r.Float64() < share {
				row[j] = value
			}
		}
	}
	return n
}

func (n *namedTable) clusterByDefault(t *testing.T) *client.Result {
	t.Helper()
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Cluster{Cluster: &concordv1.ClusterOptions{}}}
	return compute(t, client.Request{Spec: spec, Data: n})
}

func series(stem string, n int) []string {
	names := make([]string, n)
	for j := range names {
		names[j] = fmt.Sprint(stem, j+1)
	}
	return names
}

// segments is 600 customers in three plain groups.
func segments(seed uint64) *namedTable {
	s := newSample(seed)
	for _, c := range [][]float64{{25, 30_000, 20, 25}, {45, 90_000, 6, 120}, {67, 55_000, 12, 65}} {
		s.part(200, func() []float64 {
			z := s.around(1, 0, 0, 0, 0)
			return []float64{math.Round(c[0] + 3*z[0]), math.Round(c[1] + 5000*z[1]), c[2] + 1.2*z[2], c[3] + 7*z[3]}
		})
	}
	return named(s, "age", "income", "visits", "basket")
}

// topics is vectors of length about 1, each in several copies with a little noise.
func topics(seed uint64, count, each, copies int) *namedTable {
	const length = 384
	s, origin := newSample(seed), make([]float64, length)
	for range count {
		centre, drawn := s.around(0.035, origin...), 0
		var vector []float64
		s.part(each*copies, func() []float64 {
			if drawn++; (drawn-1)%copies == 0 {
				vector = s.around(0.035, centre...)
			}
			return s.around(1e-6, vector...)
		})
	}
	return named(s, series("e", length)...)
}

// subtypes is raw counts of three kinds of sample, every other one sequenced four times as deep.
func subtypes(seed uint64) *namedTable {
	const genes = 500
	s := newSample(seed)
	base := s.around(1.5, slices.Repeat([]float64{3}, genes)...)
	for range 3 {
		own := s.around(0.3, base...)
		s.part(40, func() []float64 {
			row, depth := s.around(0.3, own...), float64(1+len(s.rows)%2*3)
			for j, level := range row {
				row[j] = distuv.Poisson{Lambda: depth * math.Exp(level), Src: s.r}.Rand()
			}
			return row
		})
	}
	return named(s, series("gene", genes)...)
}

// animals is three kinds that differ in true-or-false traits, beside a count that tells only one of them.
func animals(seed uint64) *namedTable {
	s := newSample(seed)
	for _, legs := range []float64{4, 4, 2} {
		s.part(60, func() []float64 { return []float64{legs} })
	}
	n := named(s, "legs")
	for j, name := range series("trait", 15) {
		n.withText(name, func(i int) any { return (int(s.truth[i]) == j%3) != (s.r.Float64() < 0.05) })
	}
	return n
}

func islands(seed uint64) *namedTable {
	s := newSample(seed).blob(150, 0.8, -17, 180).blob(150, 0.8, -21, 165).blob(150, 0.8, -14, 189)
	for _, row := range s.rows {
		row[1] = math.Remainder(row[1], 360)
	}
	return named(s, "latitude", "longitude")
}

func TestTablesAsPeopleBringThem(t *testing.T) {
	oneOf := func(n *namedTable, values ...float64) func(int) float64 {
		return func(int) float64 { return values[n.r.IntN(len(values))] }
	}
	for name, c := range map[string]struct {
		table func(seed uint64) *namedTable
		says  string
	}{
		"an unrelated flag and region": {func(seed uint64) *namedTable {
			n := segments(seed)
			return n.with("member", oneOf(n, 0, 1)).with("region", oneOf(n, 1, 2, 3, 4))
		}, "member, region (few values"},
		"unrelated codes": {func(seed uint64) *namedTable {
			n := segments(seed)
			return n.with("plz", oneOf(n, 10115, 20095, 50667, 60311, 80331, 99084))
		}, "plz (few values"},
		"unrelated text": {func(seed uint64) *namedTable {
			n := segments(seed)
			for _, name := range series("answer", 5) {
				n.withText(name, func(int) any { return n.r.IntN(2) == 0 })
			}
			return n
		}, "answer5 (few values"},
		"a Gaussian and a coin": {func(seed uint64) *namedTable {
			n := named(newSample(seed).blob(500, 1, 0, 0, 0), "height", "weight", "pulse")
			return n.with("coin", oneOf(n, 0, 10))
		}, "coin (few values"},
		"blank cells":   {func(seed uint64) *namedTable { return segments(seed).spoil(0.1, math.NaN()) }, "from a similar row"},
		"cells of -999": {func(seed uint64) *namedTable { return segments(seed).spoil(0.03, -999) }, "took -999 for a missing value"},
		"a total of 1": {func(seed uint64) *namedTable {
			n := segments(seed)
			return n.with("total", oneOf(n, 1, 1, 1-0x1p-53, 1+0x1p-52))
		}, "total (constant but for rounding)"},
		"near copies":       {func(seed uint64) *namedTable { return topics(seed, 4, 40, 10) }, "counted 1440 rows as copies"},
		"counts with depth": {subtypes, "took the values for counts"},
		"a vector and its length": {func(seed uint64) *namedTable {
			n := topics(seed, 5, 60, 1)
			return n.with("n_tokens", func(int) float64 { return float64(20 + n.r.IntN(400)) })
		}, "n_tokens (beside a vector)"},
		"traits and a count": {animals, "used as categories"},
		"across 180°":        {islands, "added 360 to longitude"},
	} {
		t.Run(name, func(t *testing.T) {
			table := c.table(1)
			result := table.clusterByDefault(t)
			summary := result.Summary.GetCluster()
			if ari := table.ari(result); summary.GetK() != table.parts || ari < 0.95 {
				t.Errorf("%d clusters, want %d; ARI %.3f", summary.GetK(), table.parts, ari)
			}
			if steps := strings.Join(summary.GetPreparation().GetSteps(), "\n"); !strings.Contains(steps, c.says) {
				t.Errorf("the steps do not say %q:\n%s", c.says, steps)
			}
		})
	}
}

func TestTheOrderOfColumnsChangesNothing(t *testing.T) {
	s := newSample(1).blob(150, 1, 0, 0, 0, 0).blob(150, 1, 2, 1, 0, 1).blob(100, 1, 0, 2, 2, 0)
	table := named(s, "length", "width", "mass", "age").spoil(0.02, math.NaN())
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Cluster{Cluster: &concordv1.ClusterOptions{K: 5}}}
	before := compute(t, client.Request{Spec: spec, Data: table}).Labels
	slices.Reverse(table.names)
	for _, row := range table.rows {
		slices.Reverse(row)
	}
	after := compute(t, client.Request{Spec: spec, Data: table}).Labels
	if !slices.Equal(before.GetClusters(), after.GetClusters()) || !slices.Equal(before.GetConfidences(), after.GetConfidences()) {
		t.Error("reversing the columns changed a cluster or a confidence")
	}
}

func TestAnEmptyColumnChangesNothing(t *testing.T) {
	sampled := func() *namedTable {
		s := newSample(1)
		for _, radius := range []float64{2, 6} {
			s.part(400, func() []float64 {
				sin, cos := math.Sincos(2 * math.Pi * s.r.Float64())
				return s.around(0.3, radius*sin, radius*cos, radius*sin, radius*cos)
			})
		}
		return named(s.blob(400, 1, 12, 0, 12, 0), "length", "width", "mass", "age")
	}
	clean := sampled().clusterByDefault(t)
	empty := sampled().with("notes", func(int) float64 { return math.NaN() }).clusterByDefault(t)
	if !slices.Equal(empty.Labels.GetConfidences(), clean.Labels.GetConfidences()) || !slices.Equal(empty.Labels.GetClusters(), clean.Labels.GetClusters()) {
		t.Error("an empty column changed a cluster or a confidence")
	}
	if steps := strings.Join(empty.Summary.GetCluster().GetPreparation().GetSteps(), "\n"); !strings.Contains(steps, "notes (empty)") || strings.Contains(steps, "filled") {
		t.Errorf("the steps are:\n%s", steps)
	}
}
