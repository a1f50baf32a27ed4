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
	Fence float32 // the remoteness that is a novelty of 1
	Finer *Finer  // may be nil
}

// Finer is a second clustering by the same runs, whose clusters lie within the model's.
type Finer struct {
	Votes  *consensus.Votes
	Within []int32 // for each of its clusters, the model's
}

// Labels is what a model makes of some points.
type Labels struct {
	Clusters    []int32 // from 0
	Confidences []float32
	Novelties   []float32 // above 1 for an outlier
	Finer       []int32   // set by a model that has such clusters
}

// NewLabels returns room for n points.
func NewLabels(n int) Labels {
	return Labels{Clusters: make([]int32, n), Confidences: make([]float32, n), Novelties: make([]float32, n)}
}

const (
	// firstVoters is the number of runs that vote in the first round.
	firstVoters = 4
	// batchBytes of points stay in cache while the runs pass by.
	batchBytes = 256 << 10
)

// Label sets the labels of the given rows of points. The runs vote in rounds that double the number of votes. Voting
// on a point stops early once its best cluster leads by 1.9·√n after n votes, and either its novelty is at most 0.75
// or 32 runs have voted. No point's result depends on another.
func (m *Model) Label(ctx context.Context, points matrix.Dense[float32], rows []int32, out Labels) error {
	size := min(len(rows), min(2048, max(4*kernel.Lanes, batchBytes/(4*points.Cols))))
	p := m.newBatch(size)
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
	offsets    []int
	rows       []int32 // the undecided points
	places     []int32 // their rows in labels and remoteness
	labels     matrix.Dense[uint16]
	remoteness []float32
	tiles      kernel.Tiles
	nearest    []int32
	errors     []float32
}

func (m *Model) newBatch(size int) *batch {
	p := &batch{
		Model: m, offsets: make([]int, len(m.Runs)+1), labels: matrix.New[uint16](size, len(m.Runs)),
		remoteness: make([]float32, size), nearest: make([]int32, size), errors: make([]float32, size),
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
			row, novelty := p.rows[i], p.remoteness[place]/float32(asked)/p.Fence
			if asked < len(p.Runs) && (lead < decisive || (novelty > 0.75 && asked < 8*firstVoters)) {
				p.rows[undecided], p.places[undecided] = row, place
				undecided++
				continue
			}
			cluster = max(cluster, 0) // no votes at all: every centroid that it met was empty
			out.Clusters[row], out.Confidences[row], out.Novelties[row] = cluster, ballot.Share(cluster), novelty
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
			p.remoteness[place] += run.remoteness(p.nearest[i], p.errors[i])
		}
	}
}
