// Package model trains the runs of an ensemble and labels new points by their votes.
package model

import (
	"context"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
)

// Model labels prepared points.
type Model struct {
	Runs  []Run
	Votes *consensus.Votes
	Calibration
	Finer *Finer // may be nil
}

// Finer is a second clustering by the same runs, whose clusters lie within the model's.
type Finer struct {
	Votes  *consensus.Votes
	Within []int32 // for each of its clusters, the model's
}

// Labels is what a model makes of some points.
type Labels struct {
	Clusters    []int32 // from 0, or -1 for background
	Confidences []float32
	Novelties   []float32 // above 1 for about 1% of the items that are like the fitted ones
	Finer       []int32   // set by a model that has such clusters
}

// NewLabels returns room for n points.
func NewLabels(n int) Labels {
	return Labels{Clusters: make([]int32, n), Confidences: make([]float32, n), Novelties: make([]float32, n)}
}

const (
	// firstVoters is the number of runs that vote in the first round.
	firstVoters = 4
	// maxDoubtVoters is the most runs that vote on a point only because it may be novel.
	maxDoubtVoters = 32
	// batchBytes of points stay in cache while the runs pass by.
	batchBytes = 256 << 10
)

// Label sets the labels of the given rows of points. The runs vote in rounds that double the number of votes. Voting
// on a point stops early once its best cluster leads by 1.9·√n after n votes, and either it is plainly not novel
// or maxDoubtVoters runs have voted. Background leaves after the second round. No point's result depends on another.
// Residuals has the points' squared distances from the space that they lie in, or is nil.
func (m *Model) Label(ctx context.Context, points matrix.Dense[float32], residuals []float32, rows []int32, out Labels) error {
	size := min(len(rows), min(2048, max(4*kernel.Lanes, batchBytes/(4*points.Cols))))
	p := m.newBatch(size)
	p.residuals = residuals
	for lo := 0; lo < len(rows); lo += size {
		if err := ctx.Err(); err != nil {
			return err
		}
		p.decide(points, rows[lo:min(len(rows), lo+size)], out)
	}
	return nil
}

// BaseLabels returns every run's label for the given rows of points, as rows × runs.
func (m *Model) BaseLabels(points matrix.Dense[float32], rows []int32) matrix.Dense[uint16] {
	p := m.newBatch(len(rows))
	p.open(rows)
	p.ask(points, 0, len(m.Runs))
	return p.labels
}

// batch holds the votes so far on some points.
type batch struct {
	*Model
	offsets               []int
	rows                  []int32 // the undecided points
	places                []int32 // their rows in labels, distances and remoteness
	labels                matrix.Dense[uint16]
	residuals             []float32 // by row
	distances, remoteness []float32
	tiles                 kernel.Tiles
	nearest               []int32
	errors                []float32
}

func (m *Model) newBatch(size int) *batch {
	p := &batch{
		Model: m, offsets: make([]int, len(m.Runs)+1), labels: matrix.New[uint16](size, len(m.Runs)),
		distances: make([]float32, size), remoteness: make([]float32, size),
		nearest: make([]int32, size), errors: make([]float32, size),
	}
	for i, run := range m.Runs {
		p.offsets[i+1] = p.offsets[i] + run.Centroids.Rows
	}
	return p
}

func (p *batch) open(rows []int32) {
	p.rows, p.places = append(p.rows[:0], rows...), p.places[:0]
	for place := range rows {
		p.places = append(p.places, int32(place))
	}
	clear(p.distances)
	clear(p.remoteness)
}

func (p *batch) decide(points matrix.Dense[float32], rows []int32, out Labels) {
	p.open(rows)
	ballot := p.Votes.Ballot()
	var finer *consensus.Ballot
	if p.Finer != nil {
		finer = p.Finer.Votes.Ballot()
	}
	for asked := 0; len(p.rows) > 0; {
		next := min(len(p.Runs), max(firstVoters, 2*asked))
		p.ask(points, asked, next)
		asked = next
		decisive, undecided := 1.9*matrix.Sqrt32(float32(asked)), 0
		for i, place := range p.places {
			ballot.Count(p.labels.Row(int(place))[:asked], p.offsets)
			cluster, lead := ballot.Winner()
			row, distance, remoteness := p.rows[i], p.distances[place]/float32(asked), p.remoteness[place]/float32(asked)
			if p.Span.Fence > 0 && p.residuals != nil {
				remoteness = max(remoteness, p.spanRemoteness(p.residuals[row]))
			}
			background := p.Background > 0 && distance > p.Background
			if background && asked >= min(2*firstVoters, len(p.Runs)) {
				out.Clusters[row], out.Confidences[row], out.Novelties[row] = -1, 0, p.Novelty(remoteness)
				if finer != nil {
					out.Finer[row] = -1
				}
				continue
			}
			if asked < len(p.Runs) && (lead < decisive || background || p.nearFence(remoteness) && asked < maxDoubtVoters) {
				p.rows[undecided], p.places[undecided] = row, place
				undecided++
				continue
			}
			cluster = max(cluster, 0) // no votes at all: every centroid that it met was empty
			out.Clusters[row], out.Novelties[row] = cluster, p.Novelty(remoteness)
			out.Confidences[row] = ballot.Share(cluster) * p.Familiarity(remoteness)
			if finer != nil {
				finer.Count(p.labels.Row(int(place))[:asked], p.offsets)
				out.Finer[row] = finer.WinnerAmong(func(c int32) bool { return p.Finer.Within[c] == cluster })
			}
		}
		p.rows, p.places = p.rows[:undecided], p.places[:undecided]
	}
}

// ask has runs lo to hi-1 label the undecided points.
func (p *batch) ask(points matrix.Dense[float32], lo, hi int) {
	p.tiles.Gather(points, p.rows)
	for r := lo; r < hi; r++ {
		run, tiles := &p.Runs[r], &p.tiles
		if run.Features != nil {
			tiles = kernel.NewTiles(points.Select(p.rows).SelectColumns(run.Features))
		}
		kmeans.Assign(tiles, run.Centroids, p.nearest, p.errors)
		for i, place := range p.places {
			p.labels.Data[int(place)*p.labels.Cols+r] = uint16(p.nearest[i])
			distance := fullDistance(p.errors[i], p.residuals, p.rows[i])
			p.distances[place] += distance
			p.remoteness[place] += run.remoteness(p.nearest[i], distance)
		}
	}
}
