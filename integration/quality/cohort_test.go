package quality

import (
	"fmt"
	"math"
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const genes, markersEach = 400, 20

// cohort draws items of some subtypes, each with markers of its own. A platform adds a constant to each gene's logarithm.
func cohort(seed uint64, each int, counts bool, platform float64, subtypes ...int) *sample {
	s, levels, offsets := newSample(seed), newSample(0).around(1.5, make([]float64, genes)...), newSample(99).around(platform, make([]float64, genes)...)
	for _, subtype := range subtypes {
		s.part(each, func() []float64 {
			row, depth := s.around(0.4, levels...), 20+60*s.r.Float64()
			for j := range row {
				if row[j] += offsets[j]; j/markersEach == subtype {
					row[j] += 2
				}
				if counts {
					row[j] = math.Round(depth * math.Exp(row[j]))
				}
			}
			return row
		})
	}
	return s
}

// geneTable is a table whose columns have names.
type geneTable struct {
	client.Table
	schema dataset.Schema
}

func (n *geneTable) Schema() *dataset.Schema { return &n.schema }

// withGenes returns the columns that keep takes.
func (s *sample) withGenes(keep func(gene int) bool) client.Table {
	table, rows := &geneTable{}, make([][]float64, len(s.rows))
	for gene := range genes {
		if keep(gene) {
			table.schema.Columns = append(table.schema.Columns, dataset.Column{Name: fmt.Sprintf("g%dx", gene)})
			for i := range rows {
				rows[i] = append(rows[i], s.rows[i][gene])
			}
		}
	}
	table.Table = client.Rows(rows)
	return table
}

func TestModelsLabelOtherCohorts(t *testing.T) {
	all, fourFifths := func(int) bool { return true }, func(gene int) bool { return gene%5 > 0 }
	stability := stabilitySpec(&concordv1.StabilityOptions{K: &concordv1.Range{Low: 2, High: 4}, Nulls: new(int32(0)), Runs: 20})
	unprojected := clusterSpec()
	unprojected.Preparation = &concordv1.Preparation{Pca: "off", TopVariable: 100}
	for name, c := range map[string]struct {
		spec   *concordv1.JobSpec
		each   int
		counts bool
	}{
		"counts":             {clusterSpec(), 100, true},
		"logs":               {clusterSpec(), 40, false},
		"stability":          {stability, 40, true},
		"the variable genes": {unprojected, 100, true},
	} {
		fitted := compute(t, client.Request{Spec: c.spec, Data: cohort(1, c.each, c.counts, 0, 0, 1, 2).withGenes(all)})
		label := func(s *sample, keep func(int) bool, center bool) (ari, novelShare float64, result *client.Result) {
			spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Predict{Predict: &concordv1.PredictOptions{Center: center}}}
			result = compute(t, client.Request{Spec: spec, Data: s.withGenes(keep), Model: fitted.Outputs["model"].File})
			return score.ARI(s.truth, result.Labels.GetClusters(), nil), shareOf(result.Labels.GetNovelties(), novel), result
		}
		if ari, share, result := label(cohort(2, 40, c.counts, 0, 0, 1, 2), fourFifths, false); ari < 0.9 || share > 0.1 || result.Summary.GetPredict().GetAbsent() == 0 {
			t.Errorf("%s, a fifth absent: ARI %.2f, %.2f novel, %v", name, ari, share, result.Summary)
		}
		if _, share, _ := label(cohort(3, 40, c.counts, 0, 3), fourFifths, false); share < 0.9 {
			t.Errorf("%s: %.2f of another subtype are novel", name, share)
		}
		shifted := cohort(4, 40, c.counts, 1, 0, 1, 2)
		_, before, _ := label(shifted, fourFifths, false)
		if ari, after, _ := label(shifted, fourFifths, true); before < 0.9 || ari < 0.9 || after > 0.1 {
			t.Errorf("%s, another platform: %.2f novel; once centred %.2f, with ARI %.2f", name, before, after, ari)
		}
	}
}
