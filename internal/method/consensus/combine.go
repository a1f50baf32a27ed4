package consensus

import (
	"context"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
)

// Problem is an ensemble to combine.
type Problem struct {
	*Ensemble
	// Points, which may be empty, holds the items' coordinates.
	Points matrix.Dense[float32]
	// K is the number of clusters, at most the items.
	K int
	// MinSize is the size floor, in weight. 0 chooses it.
	MinSize float64
	// Balance lets a part of CSPA, HGPA and MCLA be 1 + Balance times the mean. Nil means 0.05.
	Balance *float64
	Seed    uint64
}

// Partition is what a method returns.
type Partition struct {
	// Labels count from 0 and are below K. A method may leave items Aside, and clusters empty.
	Labels []int32
	// Confidences is nil unless the method has its own.
	Confidences []float32
	// Tree is nil unless the method cuts one.
	Tree hierarchy.Tree
}

// Method is a way to combine an ensemble.
type Method struct {
	Name string
	// Linkage is nil unless the method is a plain linkage.
	Linkage *hierarchy.Method
	// Coarse says that the method needs base clusters not much smaller than the final ones.
	Coarse    bool
	partition func(ctx context.Context, p Problem) (Partition, error)
}

// Methods declares every method. Help, completion and the jobs' checks read it.
func Methods() []Method {
	return []Method{
		linkageMethod(hierarchy.Average, false),
		linkageMethod(hierarchy.Single, false),
		linkageMethod(hierarchy.Complete, true),
		linkageMethod(hierarchy.Ward, true),
		{Name: "lwea", partition: lwea},
		{Name: "spectral", partition: spectralCut},
		{Name: "cspa", partition: cspa},
		{Name: "hgpa", partition: hgpa},
		{Name: "mcla", partition: mcla},
	}
}

// MethodNames returns the name of every method.
func MethodNames() (names []string) {
	for _, m := range Methods() {
		names = append(names, m.Name)
	}
	return names
}

// MethodNamed finds a method. An error also lists the caller's own methods.
func MethodNamed(name string, own ...string) (Method, error) {
	for _, m := range Methods() {
		if m.Name == name {
			return m, nil
		}
	}
	return Method{}, fault.Invalidf("method %q is not one of %s", name, strings.Join(slices.Concat(own, MethodNames()), ", "))
}

func linkageMethod(linkage *hierarchy.Method, coarse bool) Method {
	partition := func(ctx context.Context, p Problem) (Partition, error) {
		tree, err := Link(ctx, p.Ensemble, p.Points, linkage)
		if err != nil {
			return Partition{}, err
		}
		return p.Cut(tree), nil
	}
	return Method{Name: linkage.Name, Linkage: linkage, Coarse: coarse, partition: partition}
}

// Result is a consensus: every item has a cluster and a confidence. The tree's
// leaves are the groups.
type Result struct {
	Partition
	Groups Groups
	Votes  *Votes
}

// Combine runs a method on at most limit groups of the items. Voters is the
// problem's ensemble, or the same with its gaps filled.
func Combine(ctx context.Context, p Problem, method Method, limit int, voters *Ensemble) (*Result, error) {
	groups := p.Groups(limit)
	partition, err := method.partition(ctx, p.On(groups))
	if err != nil {
		return nil, err
	}
	spread := Partition{Labels: matrix.Pick(partition.Labels, groups.Of), Tree: partition.Tree}
	if partition.Confidences != nil && groups.Exact && !slices.Contains(partition.Labels, Aside) {
		spread.Confidences = matrix.Pick(partition.Confidences, groups.Of)
	}
	electorate := newElectorate(voters, p.Points)
	electorate.settle(spread.Labels, p.K)
	if !groups.Exact {
		electorate.revote(spread.Labels, p.K)
	}
	return electorate.conclude(spread, p.K, groups), nil
}

// Settle gives a cluster to each item that is Aside.
func (p Problem) Settle(labels []int32) {
	if slices.Contains(labels, Aside) {
		newElectorate(p.Ensemble, p.Points).settle(labels, p.K)
	}
}

// Conclude adds the votes and the confidences to a settled partition of the items.
func (p Problem) Conclude(partition Partition, groups Groups) *Result {
	return newElectorate(p.Ensemble, p.Points).conclude(partition, p.K, groups)
}

func (e *electorate) conclude(partition Partition, k int, groups Groups) *Result {
	r := &Result{Partition: partition, Groups: groups, Votes: e.votes(partition.Labels, k)}
	if r.Confidences == nil {
		r.Confidences = e.confidences(r.Votes, r.Labels)
	}
	return r
}

// Groups is Group, unless that leaves fewer than K: then the items must be parted
// where no run parts them.
func (p Problem) Groups(limit int) Groups {
	if groups := p.Group(limit); groups.Items() >= p.K {
		return groups
	}
	return p.ungrouped()
}

// On returns the same problem for groups of the items, each at its centroid.
func (p Problem) On(groups Groups) Problem {
	if p.Points.Rows > groups.Items() {
		p.Points = matrix.Convert[float32](matrix.MeansBy(p.Points, p.Weights, groups.Of, groups.Items()))
	}
	p.Ensemble = groups.Ensemble
	return p
}
