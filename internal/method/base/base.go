package base

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/method/resample"
)

// The names of the bases.
const (
	KMeans = "kmeans"
	Hclust = "hclust"
	PAM    = "pam"
)

// Base is an algorithm that a run can use.
type Base struct {
	Name string
	// Distances says that it works on the distance of every pair, and not on points.
	Distances bool
	// Centroids says that its runs are those of a model, which can label other items.
	Centroids bool
	// Linkage says that it takes a linkage method.
	Linkage bool
	run     func(r *Runner, ctx context.Context, draw resample.Draw, features []int32, ks []int, rng *rand.Rand) ([][]uint16, error)
}

// bases declares every base, the default first. Help, completion and the jobs' checks read it.
var bases = []Base{
	{Name: KMeans, Centroids: true, run: (*Runner).byKMeans},
	{Name: Hclust, Distances: true, Linkage: true, run: (*Runner).byHierarchy},
	{Name: PAM, Distances: true, run: (*Runner).byMedoids},
}

// Names returns the name of every base.
func Names() (names []string) {
	for _, b := range bases {
		names = append(names, b.Name)
	}
	return names
}

// Named finds a base. With an error, the Base has only the name.
func Named(name string) (Base, error) {
	i := slices.Index(Names(), name)
	if i < 0 {
		return Base{Name: name}, fault.Invalidf("base %q is not one of %s", name, strings.Join(Names(), ", "))
	}
	return bases[i], nil
}
