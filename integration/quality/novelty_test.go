package quality

import (
	"math"
	"slices"
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const topicFeatures = 384

func unit(row []float64) []float64 {
	length := math.Sqrt(matrix.SumOfSquares(row))
	for j := range row {
		row[j] /= length
	}
	return row
}

func (s *sample) direction() []float64 { return unit(s.around(1, make([]float64, topicFeatures)...)) }

// topic adds unit vectors around a centre. A noise of 1 is as long as the centre.
func (s *sample) topic(n int, noise float64, centre []float64) *sample {
	return s.part(n, func() []float64 { return unit(s.around(noise/math.Sqrt(topicFeatures), centre...)) })
}

func (s *sample) randomDirections(n int) *sample {
	for range n {
		s.rows, s.truth = append(s.rows, s.direction()), append(s.truth, -1)
	}
	return s
}

func predict(t *testing.T, fitted *client.Result, rows [][]float64) *concordv1.Labels {
	t.Helper()
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Predict{Predict: &concordv1.PredictOptions{}}}
	return compute(t, client.Request{Spec: spec, Data: client.Rows(rows), Model: fitted.Outputs["model"].File}).Labels
}

func shareOf[T any](values []T, holds func(T) bool) float64 {
	return 1 - float64(len(slices.DeleteFunc(slices.Clone(values), holds)))/float64(len(values))
}

func unlabelled(cluster int32) bool { return cluster == 0 }
func novel(novelty float32) bool    { return novelty > 1 }
func low(confidence float32) bool   { return confidence < 0.5 }

func TestBackgroundGetsNoCluster(t *testing.T) {
	const topics, each = 10, 200
	s := newSample(1)
	for range topics {
		s.topic(each, 0.8, s.direction())
	}
	s.randomDirections(350)
	// A sample leaves some of the background to the model.
	left := cluster(t, s.rows, &concordv1.ClusterOptions{Sample: 1500})
	clusters := left.Labels.GetClusters()
	if own, others := shareOf(clusters[topics*each:], unlabelled), shareOf(clusters[:topics*each], unlabelled); own < 0.95 || others > 0.01 || s.ari(left) < 0.99 {
		t.Errorf("%.3f of the background and %.3f of the topics have no cluster; ARI %.3f", own, others, s.ari(left))
	}
	if noise := int(left.Summary.GetCluster().GetNoise()); math.Abs(float64(noise)-shareOf(clusters, unlabelled)*float64(len(clusters))) > 0.5 {
		t.Errorf("the summary counts %d items as noise", noise)
	}
	later := predict(t, left, newSample(2).randomDirections(100).rows)
	if shareOf(later.GetClusters(), unlabelled) < 0.95 || shareOf(later.GetNovelties(), novel) < 0.99 {
		t.Errorf("the model labels new background: %v", later.GetClusters())
	}
	for _, options := range []*concordv1.ClusterOptions{{Noise: "assign"}, {K: topics}} {
		assigned := cluster(t, s.rows, options)
		labels := assigned.Labels
		if slices.Contains(labels.GetClusters(), 0) || shareOf(labels.GetConfidences()[topics*each:], low) < 0.99 || s.ari(assigned) < 0.99 {
			t.Errorf("%v: sizes %v, ARI %.3f", options, assigned.Summary.GetCluster().GetSizes(), s.ari(assigned))
		}
	}
}

// The embeddings of a language model share a direction, so random ones lie around another mean than theirs.
func TestBackgroundBesideTopicsThatShareADirection(t *testing.T) {
	for _, size := range []struct{ each, random int }{{50, 40}, {60, 75}, {200, 100}} {
		s := newSample(1)
		shared := s.direction()
		for range 8 {
			s.topic(size.each, 0.5, unit(s.around(1/math.Sqrt(topicFeatures), shared...)))
		}
		topical := len(s.rows)
		clusters := cluster(t, s.randomDirections(size.random).rows, &concordv1.ClusterOptions{}).Labels.GetClusters()
		if own, others := shareOf(clusters[topical:], unlabelled), shareOf(clusters[:topical], unlabelled); own < 0.95 || others > 0.01 {
			t.Errorf("%v: %.3f of the background and %.3f of the topics have no cluster", size, own, others)
		}
	}
}

func TestCleanDataLeavesNoItemOut(t *testing.T) {
	loose := newSample(1)
	for _, noise := range []float64{0.5, 0.5, 0.5, 2, 2} {
		loose.topic(200, noise, loose.direction())
	}
	noisier := newSample(6)
	for range 3 {
		centre := noisier.direction()
		for _, spread := range []float64{0.05, 0.1} {
			noisier.blob(20, spread, centre...)
		}
	}
	tailed := newSample(2)
	for _, centre := range []float64{0, 30, 60} {
		tailed.part(500, func() []float64 { return tailed.around(1/math.Sqrt(tailed.r.Float64()), centre, 0, 0) })
	}
	for name, s := range map[string]*sample{
		"loose topics":    loose,
		"noisier members": noisier,
		"long tails":      tailed,
		"a broad cluster": newSample(3).blob(500, 0.2, -12, 0).blob(500, 2, 0, 0).blob(500, 0.2, 12, 0),
		"a ring":          newSample(4).blob(500, 0.05, -1, 0).blob(500, 0.05, 1, 0).ring(300, 8, 0.1),
		"one cluster":     newSample(5).blob(1000, 0.3, 0, 0, 0).scatter(100, 3, 10),
	} {
		if result := cluster(t, s.rows, &concordv1.ClusterOptions{}); slices.Contains(result.Labels.GetClusters(), 0) {
			t.Errorf("%s: %d items have no cluster", name, result.Summary.GetCluster().GetNoise())
		}
	}
}

// What is new lies outside the components that the model keeps, however few items it saw.
func TestNoveltyIsCalibratedOnItemsThatWereNotFitted(t *testing.T) {
	for _, each := range []int{15, 100, 500} {
		fitted, held, foreign := newSample(1), newSample(2), newSample(3)
		for range 4 {
			centre := fitted.direction()
			fitted.topic(each, 1, centre)
			held.topic(250, 1, centre)
			foreign.topic(50, 1, foreign.direction())
		}
		result := cluster(t, fitted.rows, &concordv1.ClusterOptions{K: 4})
		known, unknown := predict(t, result, held.rows), predict(t, result, foreign.rows)
		if alarms := shareOf(known.GetNovelties(), novel); alarms > 0.03 || score.ARI(held.truth, known.GetClusters(), nil) < 0.99 {
			t.Errorf("%d items of a topic: %.3f of the familiar ones are novel", each, alarms)
		}
		if found, doubted := shareOf(unknown.GetNovelties(), novel), shareOf(unknown.GetConfidences(), low); found < 0.9 || doubted < 0.9 {
			t.Errorf("%d items of a topic: %.3f of the foreign ones are novel, and %.3f have a low confidence", each, found, doubted)
		}
	}
}

func TestAModelOfFewWideItemsTellsAllItsClustersApart(t *testing.T) {
	fitted, held := newSample(1), newSample(2)
	for range 8 {
		centre := fitted.direction()
		fitted.topic(8, 0.5, centre)
		held.topic(20, 0.5, centre)
	}
	result := cluster(t, fitted.rows, &concordv1.ClusterOptions{})
	labels := predict(t, result, held.rows)
	if ari := score.ARI(held.truth, labels.GetClusters(), nil); ari < 0.99 || shareOf(labels.GetConfidences(), low) > 0.05 {
		t.Errorf("k = %d: ARI %.3f, confidences %.2f", result.Summary.GetCluster().GetK(), ari, labels.GetConfidences())
	}
}

func TestClustersThatTheSampleMissesAreFound(t *testing.T) {
	const common, rare = 60_000, 40
	narrow, origin := newSample(1), make([]float64, 8)
	for _, n := range []int{common / 2, common / 2, rare, rare} {
		narrow.blob(n, 1, narrow.around(6, origin...)...)
	}
	wide := newSample(2)
	for _, n := range slices.Concat(slices.Repeat([]int{1500}, 12), []int{rare, rare}) {
		wide.topic(n, 0.8, wide.direction())
	}
	for name, s := range map[string]*sample{"narrow": narrow, "wide": wide} {
		result := cluster(t, s.rows, &concordv1.ClusterOptions{Sample: 2000})
		sizes := result.Summary.GetCluster().GetSizes()
		if len(sizes) != int(s.parts) || !slices.Equal(sizes[len(sizes)-2:], []int32{rare, rare}) || s.ari(result) < 0.999 {
			t.Errorf("%s: sizes %v, ARI %.4f, because %q", name, sizes, s.ari(result), result.Summary.GetCluster().GetReasons())
		}
	}
	tailed := newSample(3)
	for _, centre := range []float64{0, 40} {
		tailed.part(common/2, func() []float64 { return tailed.around(math.Pow(tailed.r.Float64(), -0.3), centre, 0) })
	}
	if summary := cluster(t, tailed.rows, &concordv1.ClusterOptions{Sample: 2000}).Summary.GetCluster(); summary.GetK() != 2 {
		t.Errorf("long tails: sizes %v, because %q", summary.GetSizes(), summary.GetReasons())
	}
}

// A few tumours vary widely along some programmes of genes. Foreign ones have a new programme, which is too weak to put them far from the centroids.
func TestNoveltyOfFewItemsSeesANewDirection(t *testing.T) {
	s := newSample(1)
	programmes := make([][]float64, 9)
	for i := range programmes {
		programmes[i] = s.direction()
	}
	draw := func(n int, foreign float64) (rows [][]float64) {
		for range n {
			row := s.around(1/math.Sqrt(topicFeatures), make([]float64, topicFeatures)...)
			for i, strength := range append(s.around(1, make([]float64, 8)...), foreign) {
				for j, v := range programmes[i] {
					row[j] += strength * v
				}
			}
			rows = append(rows, row)
		}
		return rows
	}
	fitted := cluster(t, draw(80, 0), &concordv1.ClusterOptions{K: 2})
	held, foreign := predict(t, fitted, draw(300, 0)), predict(t, fitted, draw(100, 1))
	if alarms, found := shareOf(held.GetNovelties(), novel), shareOf(foreign.GetNovelties(), novel); alarms > 0.05 || found < 0.95 {
		t.Errorf("%.3f of the familiar items and %.3f of the foreign ones are novel", alarms, found)
	}
}
