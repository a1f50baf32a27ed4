package choose

// The constants of every choice. They were set on half of the labelled studies, on the battery of
// shapes and on generated data; docs/accuracy.md has the figures on the other half.

// The test for structure.
const (
	// Significance is the p-value under which structure counts as real.
	Significance = 0.01
	// UsualNulls is the number of references that the test was calibrated with.
	UsualNulls = 16
	// minP is as far as the calibration can be checked, on some thousands of unimodal sets.
	minP = 0.001
	// In unimodal data of many kinds, one set in ten passes the decile, and the chance halves with each further step.
	valleyDecile, valleyHalving = 1.45, 0.255
	zDecile, zHalving           = 1.2, 0.2
	// A long cloud in many features has chance gaps. So there, a valley counts for this share unless the clusterability reaches backingZ.
	unbackedShare, backingZ = 0.6, 1.0
	// No reference fits real data exactly. This much of a measure, and this share of it, count as chance.
	minMisfit, misfitShare = 0.005, 0.04
	// A z-score in this range is within one trial's noise of the critical value, so closeTrials trials are averaged.
	closeFrom, closeTo, closeTrials = 1.3, 2.8, 5
	// A measure counts for at most so many deviations, so that no single one makes structure.
	maxZ = 5
	// With more items, the misfit and not chance limits the test. More columns would make the copula slow.
	testedItems, testedColumns = 500, 50
	// Copies of coarse rows count as at most so many observations in all, which bounds their cost.
	maxCopies = 4000
	// A caller without runs of its own gets so many short ones.
	shortRuns, shortSteps = 40, 3
)

// Valleys. Their evidence is a log-likelihood ratio, less a penalty for multiple testing.
const (
	// Evidence is clear once unimodal data seldom has a valley as strong. Above certain it is not told apart.
	clearEvidence, certainEvidence = 1.5, 30.0
	// A saddle of this evidence puts its merge off, even where the discount leaves it unclear.
	weakSaddle = 1.7
	// A small region is one of many that could have been tested, and loses these shares of the log of their number.
	// With the factor, a dip or isolation is about as likely to arise by chance as a saddle.
	saddleDiscount, dipDiscount, dipFactor = 0.25, 0.8, 0.45
	// In many features the ends of a long cloud look isolated too, so there isolation counts only under this share of the items.
	isolatedShare = 0.1
	// dipsPerItem bounds the points that all dips of one tree project.
	dipsPerItem = 2000
	// A tree is cut into at least so many pieces, each linked to so many others: enough for any valley to fall between two.
	minPieces, linkedPieces = 400, 32
	// Up to fewPoints, counts cannot show even a wide gap, and its width is the evidence. A gap counts from
	// a chance of 1 in 170, which the factor makes significant.
	fewPoints, gapChance, gapFactor = 30, 1.0 / 170, 0.5
	// In so few dimensions any border between clusters shows as a valley. So it does if this share of the items is in thin groups.
	fewDimensions, thinShare = 4, 0.9
)

// The candidates that the runs give.
const (
	// The runs are sorted, by their number of clusters, into so many equal bands.
	bands = 5
	// A tree that only informs a choice starts from so many groups, or so many for each cluster.
	roughGroups, roughGroupsPerCluster = 4000, 8
	// A candidate's vote grows e-fold with this much quality.
	qualityScale = 0.3
	// The normalised cut likes to halve long clusters, so a cut that ends at a deep valley gains up to the bonus.
	// In many dimensions the order of faint valleys is largely chance, so it pays the penalty.
	valleyBonus, valleyPenalty = 0.5, 0.4
	// From so many clusters, of which so many have valleys between them, no run has several base clusters for each.
	// The normalised cut then favours slices of large clusters, so Mixture wins unless it trails by the allowance.
	manyClusters, manyValleys, mixtureAllowance = 30, 10, 0.3
	// Then a cluster of at most maxSplit points is also divided into at most maxApart groups of at least minApart,
	// if they lie minSeparation standard deviations from one another, and have minLikeness of the clusters' usual radius and spacing.
	maxSplit, maxApart, minApart, minSeparation, minLikeness = 600, 40, 8, 8, 0.7
	// Half of the runs, at one scale, dissent from the number of groups only if they prefer another by this much.
	dissent = 0.7
	// Borders are smoothed for so many rounds, after which few items still move.
	smoothingRounds = 4
	// A coarser band votes if no cluster's escape probability in it is above this, and none is smaller than this share of a base cluster.
	maxEscape, minBaseShare = 1.0 / 3, 0.5
)

// Communities and levels.
const (
	// Partitions are made of a sample of so many items, and cuts are measured on so many of those. Both cost their square.
	SampledItems, probedItems = 4000, 1000
	// Fewer items have no neighbourhoods to compare.
	minPartitioned = 8
	// A smaller sample is partitioned this many items' worth of times, as its partitions vary more and cost less.
	repeatedItems, maxRepeats = 1000, 4
	// The views use so many principal components: a few that hold the main classes, and as many as hold any.
	fewComponents, manyComponents = 8, 30
	// The two graphs of a view join so many neighbours: few find small classes, and many steady the large ones.
	fewNeighbours, manyNeighbours = 8, 35
	// coarseSteps is the most Lloyd steps of a partition.
	coarseSteps = 10
	// A point is an outlier beyond this many times the ninth decile of the distances from the middle.
	outlierLength = 5
	// The consensus tree starts from at most so many groups; more changed no figure.
	treeGroups = 1000
	// A cluster that no valley sets off has at least this share of the items, and there are at most so many such.
	smallestShare, usualLeaves = 0.005, 35
	// With more clusters than this the sample has too few items for each, and the result is the only level.
	maxLevelClusters = 1000
	// Silhouette and support count as at least this, so that the one still ranks cuts where the other is nil.
	minEvidence = 0.01
	// The cut along the valleys wins a near tie: a rare cluster hardly moves a score.
	valleyFavour = 1.05
	// Valleys are borders in the consensus tree once their count has this score, as one deep valley
	// or many faint ones give it. A few faint ones move with the seed.
	firmScore = 2
	// One level has fewer clusters than the result by this ratio or more, if there is such a cut.
	lineageRatio = 1.5
	// There are so many levels, whose numbers of clusters differ by at least this ratio.
	maxLevels, levelRatio = 5, 1.25
)

var (
	// resolutions span those that users of Leiden try, from lineages to subtypes.
	resolutions = []float64{0.06, 0.12, 0.25, 0.5, 0.75, 1, 1.5, 2.5}
	// coarseClusters are the values of k of the K-means partitions, about evenly spaced in their logarithm.
	coarseClusters = []int{2, 3, 4, 6, 8, 11, 16, 22}
)
