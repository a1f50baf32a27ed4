package valley

import "github.com/concord/concord/internal/num/kernel"

// The constants of the density's estimate. Those of the decision are in package choose.
const (
	// The null hypothesis of every test is that the low density is at least nullRatio times the high one.
	nullRatio = 0.9

	// Balls have so many radii. Their squares grow by about √2: the steps of a float32's exponent and first bit.
	radii, radiusBits = 22, 22
	// No verdict needs a count above this, which lets far points go unvisited.
	maxCounted = 256
	// A ball with more points than this at a peak reaches into other clusters, so no larger one is tried.
	maxPeakCount = 50
	// Paths lead from a piece's centre to so many nearest ones: its neighbours in a plane.
	linkedCentres = 6

	// A dip needs so many points on each side, as fewer cannot give clear evidence.
	minProjected = 6
	// Its bins reach half the way between the two means beyond each. A window is narrower than that way.
	dipBins, outerBins, maxWindow = 32, 8, 10
	// A region is filled if its mean has this share of the points that so many of its pieces have around them, in a ball of that count.
	filledShare, filledProbes, filledCount = 0.8, 5, 24

	// The mutual nearest-neighbour graph joins at most so many nearest neighbours, and in a small region at least so many.
	maxNeighbours, minNeighbours = 16, 4
	// A point's edges are far from independent, and count as so many observations.
	independentEdges = 6
	// A point's neighbours are sought in its own piece, and in the probes whose centres are nearest
	// to it among the vicinity of that piece's. In many dimensions, the few nearest to the piece's centre
	// would all lie on its side of a border.
	probes, vicinity = 7, kernel.Lanes
	// That search misses edges that leave a region of more pieces or points than this,
	// and it is too rough to tell isolation above maxIsolation apart.
	isolatedPieces, isolatedPoints, maxIsolation = 12, 150, 14
	// About sheetEdges · √n edges cross the middle of a square of n points, and lineEdges that of a line.
	sheetEdges, lineEdges = 2.5, 13
	// The middle of a region is found from so many of its points, in so many steps.
	halvingSample, halvingSteps = 96, 3
)
