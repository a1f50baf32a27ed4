package hierarchy

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// groups is clusters as lists of items, for the methods whose distance is the
// largest or a mean of those between items: d(A,C) = Σ share(a)·share(c)·d(a,c).
// Ward's follows from the mean of their squares.
// It finds a nearest neighbour only where the items' nearby lists prove it.
type groups struct {
	source distance.Source
	method *Method
	near   *nearby
	// By item.
	owners []int32
	shares []float64
	// By cluster.
	members [][]int32
	weights []float64
	spreads []float64 // for Ward, the mean squared distance from the centroid

	lightest, heaviest float64 // of the items
	searches           sync.Pool
}

func newGroups(source distance.Source, method *Method, near *nearby, weights []float64) *groups {
	n := source.Len()
	g := &groups{
		source: source, method: method, near: near, owners: matrix.Count(n), shares: leafWeights(n, nil),
		members: make([][]int32, n), weights: leafWeights(n, weights), spreads: make([]float64, n),
	}
	g.lightest, g.heaviest = slices.Min(g.weights), slices.Max(g.weights)
	items := matrix.Count(n)
	for i := range items {
		g.members[i] = items[i : i+1 : i+1]
	}
	g.searches.New = func() any {
		return &boundedSearch{groups: g, scanner: distance.NewScanner(near.source), candidates: make([]int32, n+1), drops: make([]float64, n)}
	}
	return g
}

// own returns the method's distance between two clusters as scale·(mean − offset), for the mean over their items.
func (g *groups) own(a, c int) (scale, offset float64) {
	if g.method != Ward {
		return 1, 0
	}
	return wardScale(g.weights[a], g.weights[c]), g.spreads[a] + g.spreads[c]
}

func (g *groups) join(i, j int, between float64) {
	c := g.method.Coefficients(g.weights[i], g.weights[j], 0)
	if g.method == Ward {
		g.spreads[j] = c.AlphaI*g.spreads[i] + c.AlphaJ*g.spreads[j] + between/(2*(g.weights[i]+g.weights[j]))
	}
	for _, item := range g.members[j] {
		g.shares[item] *= c.AlphaJ
	}
	for _, item := range g.members[i] {
		g.owners[item], g.shares[item] = int32(j), g.shares[item]*c.AlphaI
	}
	g.members[i], g.members[j] = nil, append(g.members[j], g.members[i]...)
	g.weights[j] += g.weights[i]
}

func (g *groups) search(ctx context.Context, queries []query, found []neighbour) error {
	return parallel.Spans(ctx, len(queries), 64, func(lo, hi int) {
		p := g.searches.Get().(*boundedSearch)
		defer g.searches.Put(p)
		for _, q := range queries[lo:hi] {
			found[q.cluster] = p.nearest(q.cluster)
		}
	})
}

// boundedSearch is the scratch space of a search.
type boundedSearch struct {
	*groups
	scanner    *distance.Scanner
	candidates []int32
	items      []int32 // of the candidates, once they are few
	bounds     []float64
	drops      []float64 // by cluster: how far its bound lies under that of the unlisted
}

// maxGroupItems keeps searches cheap: the matrix does better for larger clusters.
const maxGroupItems = 24

// unlisted is the mean of a cluster's radii: plain, and with each times its item's inverse weight.
type unlisted struct{ plain, weighed float64 }

// mean bounds Ward's mean of d² to items that no list names, given the mean of their inverse weights.
func (u unlisted) mean(inverse float64) float64 { return (u.weighed + u.plain*inverse) / 2 }

// nearest returns noCluster, with a lower bound, unless it can prove a neighbour the nearest.
func (p *boundedSearch) nearest(a int) neighbour {
	if len(p.members[a]) > maxGroupItems {
		return neighbour{noCluster, -1}
	}
	// A cluster that no list names is at least as far as the radii say. Each listed
	// item lowers that bound for its cluster, by as much as it is inside the radius.
	var far unlisted
	largest := 0.0
	for _, item := range p.members[a] {
		part := p.shares[item] * p.near.radii[item]
		far.plain += part
		far.weighed += part * p.near.inverse(item)
		largest = max(largest, p.near.radii[item])
	}
	p.listCandidates(a, far)
	limit := far.plain
	switch p.method {
	case Complete:
		limit = largest
	case Ward: // a cluster is no nearer than the nearest of its items, as the method is reducible
		toItem := func(weight float64) float64 {
			return wardScale(p.weights[a], weight) * (far.mean(1/weight) - p.spreads[a])
		}
		limit = min(toItem(p.lightest), toItem(p.heaviest))
	}
	best := neighbour{noCluster, math.Nextafter(limit, math.Inf(1))}
	for at, tried := kernel.ArgMin(p.bounds), 1; at >= 0 && p.bounds[at] < best.distance; at, tried = kernel.ArgMin(p.bounds), tried+1 {
		if d := p.between(a, int(p.candidates[at]), best.distance); d < best.distance {
			best = neighbour{int(p.candidates[at]), d}
		}
		p.bounds[at] = math.Inf(1)
		if tried == 2 { // the best is now seldom far from the nearest
			p.narrow(a, best.distance)
		}
	}
	best.distance = min(best.distance, limit)
	return best
}

// listCandidates finds the clusters that the lists of a name, and a lower bound for each.
func (p *boundedSearch) listCandidates(a int, far unlisted) {
	candidates, drops, owners, shares := p.candidates[:cap(p.candidates)], p.drops, p.owners, p.shares
	count := 0
	for _, item := range p.members[a] {
		share, lo, hi := shares[item], p.near.starts[item], p.near.starts[item+1]
		depths := p.near.depths[lo:hi]
		for e, other := range p.near.items[lo:hi] {
			// Without a branch, which could not be predicted: a drop is never 0 once it is listed.
			c := owners[other]
			candidates[count] = c
			count += int((math.Float64bits(drops[c]) - 1) >> 63)
			drops[c] += share*shares[other]*depths[e] + 0x1p-1000
		}
	}
	p.candidates, p.bounds = candidates[:count], p.bounds[:0]
	for _, c := range p.candidates {
		mean := far.plain
		if p.method == Ward {
			mean = far.mean(float64(len(p.members[c])) / p.weights[c])
		}
		scale, offset := p.own(a, int(c))
		p.bounds, drops[c] = append(p.bounds, scale*(mean-drops[c]-offset)), 0
		if int(c) == a {
			p.bounds[len(p.bounds)-1] = math.Inf(1)
		}
	}
}

// narrow drops the candidates that cannot be nearer than limit, and has the others' distances fetched together.
func (p *boundedSearch) narrow(a int, limit float64) {
	kept := 0
	p.items = p.items[:0]
	for at, c := range p.candidates {
		if p.bounds[at] < limit {
			p.candidates[kept], p.bounds[kept] = c, p.bounds[at]
			p.items = append(p.items, p.members[c]...)
			kept++
		}
	}
	p.candidates, p.bounds = p.candidates[:kept], p.bounds[:kept]
	p.scanner.Expect(p.members[a], p.items)
}

// between returns the distance between two clusters, or enough if it is no less.
func (p *boundedSearch) between(a, c int, enough float64) float64 {
	scale, offset := p.own(a, c)
	d := 0.0
	for _, j := range p.members[c] {
		for _, i := range p.members[a] {
			gap := p.scanner.At(int(i), int(j))
			if p.near.squared {
				gap = math.Sqrt(gap)
			}
			switch p.method {
			case Complete:
				d = max(d, gap)
			case Ward:
				d += p.shares[i] * p.shares[j] * gap * gap
			default:
				d += p.shares[i] * p.shares[j] * gap
			}
			if scale*(d-offset) >= enough {
				return enough
			}
		}
	}
	return scale * max(0, d-offset)
}
