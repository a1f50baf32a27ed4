package partition

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/concord/concord/internal/testenv"
	"github.com/concord/concord/internal/testenv/must"
)

// metisSplit runs gpmetis on a graph with whole edge weights and unit vertices.
func metisSplit(t *testing.T, g *Graph, o Options) []int32 {
	t.Helper()
	program, path := testenv.Program(t, "gpmetis"), filepath.Join(t.TempDir(), "graph")
	text := fmt.Appendf(nil, "%d %d 001\n", len(g.Weights), len(g.Edges.Links)/2)
	for v := range g.Weights {
		for _, edge := range g.Edges.Of(int32(v)) {
			text = fmt.Appendf(text, "%d %d ", edge.To+1, int(edge.Weight))
		}
		text = append(text, '\n')
	}
	must.Do(os.WriteFile(path, text, 0o600))
	balance := fmt.Sprintf("-ufactor=%.0f", 1000*o.Imbalance)
	if out, err := exec.CommandContext(t.Context(), program, balance, path, strconv.Itoa(o.K)).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	text = must.Get(os.ReadFile(fmt.Sprintf("%s.part.%d", path, o.K)))
	var parts []int32
	for line := range strings.FieldsSeq(string(text)) {
		parts = append(parts, int32(must.Get(strconv.Atoi(line))))
	}
	return parts
}

func TestCutIsWithinFivePercentOfMetis(t *testing.T) {
	if testing.Short() {
		t.Skip("long, and drives another program")
	}
	const n = 900
	r := rand.New(rand.NewPCG(5, 5))
	for _, c := range []struct{ dims, centres, cells, k int }{{2, 1, 40, 2}, {2, 6, 60, 7}, {8, 10, 45, 10}, {4, 3, 90, 24}} {
		nets, o := voronoiNets(r, n, c.dims, c.centres, 10, c.cells), Options{K: c.k, Imbalance: 0.03}
		g := cliques(n, nets)
		theirs := g.track(metisSplit(t, g, o), o.K).cut()
		for _, network := range []Network{g, NewHypergraph(ones(n), nets, Pairs)} {
			if ours := g.track(must.Get(Split(t.Context(), network, o)), o.K).cut(); ours > 1.05*theirs {
				t.Errorf("%+v as a %T: cut %v, and gpmetis %v", c, network, ours, theirs)
			}
		}
	}
}
