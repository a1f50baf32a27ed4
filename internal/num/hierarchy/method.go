package hierarchy

import (
	"math"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
)

// Coefficients are those of Lance and Williams. When clusters i and j merge,
//
//	d(i∪j, k) = AlphaI·d(i,k) + AlphaJ·d(j,k) + Beta·d(i,j) + Gamma·|d(i,k) − d(j,k)|.
type Coefficients struct{ AlphaI, AlphaJ, Beta, Gamma float64 }

// Method is a row of the Lance-Williams table.
type Method struct {
	Name string
	// Coefficients takes the weights of clusters i, j and k.
	Coefficients func(i, j, k float64) Coefficients
	// Squared says that the formula holds for squared Euclidean distances.
	Squared bool
	// reducible says that i∪j is never nearer to k than both i and j were.
	reducible bool
	// ofRoots, if set, is the squared method that gives this one's merges on the square roots of the distances.
	ofRoots *Method
}

// The Lance-Williams table.
var (
	Single   = &Method{Name: "single", reducible: true, Coefficients: constant(Coefficients{0.5, 0.5, 0, -0.5})}
	Complete = &Method{Name: "complete", reducible: true, Coefficients: constant(Coefficients{0.5, 0.5, 0, 0.5})}
	Weighted = &Method{Name: "weighted", reducible: true, Coefficients: constant(Coefficients{0.5, 0.5, 0, 0})}
	Median   = &Method{Name: "median", Squared: true, Coefficients: constant(Coefficients{0.5, 0.5, -0.25, 0})}
	Average  = &Method{Name: "average", reducible: true, Coefficients: func(i, j, _ float64) Coefficients {
		return Coefficients{i / (i + j), j / (i + j), 0, 0}
	}}
	Centroid = &Method{Name: "centroid", Squared: true, Coefficients: func(i, j, _ float64) Coefficients {
		return Coefficients{i / (i + j), j / (i + j), -i * j / ((i + j) * (i + j)), 0}
	}}
	Ward = &Method{Name: "ward", Squared: true, reducible: true, Coefficients: wardCoefficients}
)

func wardCoefficients(i, j, k float64) Coefficients {
	share := 1 / (i + j + k)
	return Coefficients{(i + k) * share, (j + k) * share, -k * share, 0}
}

// wardScale turns the squared distance between the centroids of two clusters of these weights into Ward's.
func wardScale(i, j float64) float64 { return 2 * i * j / (i + j) }

func constant(c Coefficients) func(_, _, _ float64) Coefficients {
	return func(_, _, _ float64) Coefficients { return c }
}

// Methods returns the rows of the table.
func Methods() []*Method {
	return []*Method{Single, Complete, Average, Weighted, Ward, Centroid, Median}
}

// MethodNames returns the name of every row of the table, and of the unsquared methods.
func MethodNames() (names []string) {
	for _, m := range append(Methods(), unsquaredMethods...) {
		names = append(names, m.Name)
	}
	return names
}

// MethodNamed returns the method that has one of those names.
func MethodNamed(name string) (*Method, error) {
	for _, m := range append(Methods(), unsquaredMethods...) {
		if strings.EqualFold(m.Name, name) {
			return m, nil
		}
	}
	return nil, fault.Invalidf("linkage %q is not one of %s", name, strings.Join(MethodNames(), ", "))
}

// Custom returns a method with constant coefficients, which works on distances as
// they are. Of two clusters that merge, i is the one whose last item comes first.
func Custom(c Coefficients) *Method { return &Method{Name: "custom", Coefficients: constant(c)} }

// joining is a merge of clusters i and j: their weights, and the distance between them.
type joining struct{ weightI, weightJ, between float64 }

// update turns toJ, the distances from some clusters to j, into those to i∪j. NaN stays NaN.
// The first cases are the formula in quicker forms, in which equal distances stay exactly equal.
func update[T distance.Float](m *Method, merge joining, toI, toJ []T, weights []float64) {
	toI = toI[:len(toJ)]
	switch c := m.Coefficients(merge.weightI, merge.weightJ, 0); {
	case m == Ward:
		for k, weight := range weights[:len(toJ)] {
			w := wardCoefficients(merge.weightI, merge.weightJ, weight)
			toJ[k] = T(merge.between + w.AlphaI*(float64(toI[k])-merge.between) + w.AlphaJ*(float64(toJ[k])-merge.between))
		}
	case m == Single:
		kernel.Relax(toJ, toI, 0)
	case m == Complete:
		kernel.Raise(toJ, toI)
	case m == Average || m == Weighted:
		kernel.Blend(toJ, toI, T(c.AlphaI))
	case m == Centroid || m == Median:
		kernel.Blend(toJ, toI, T(c.AlphaI))
		kernel.Relax(toJ, toJ, T(c.Beta*merge.between)) // adds it, as it is not above 0
	default:
		for k := range toI {
			di, dj := float64(toI[k]), float64(toJ[k])
			toJ[k] = T(c.AlphaI*di + c.AlphaJ*dj + c.Beta*merge.between + c.Gamma*math.Abs(di-dj))
		}
	}
}
