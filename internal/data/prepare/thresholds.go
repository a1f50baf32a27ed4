package prepare

// The thresholds by which the kind of data is recognised. Each lies well between
// the kinds that it parts. "Values" are the positive cells of the summary.
const (
	// The summary reads this many rows, or fewer once it has seen enough cells.
	maxSummaryRows, minSummaryRows, summaryCells = 256, 32, 1 << 18
	// Its quantiles come from about so many of them, which leaves 30 above the 99.9th percentile.
	summaryValues = 1 << 15

	// A narrow table's columns are described from this many rows, which places a 99th percentile.
	profileRows = 2048

	// Expression spans orders of magnitude: its 99th percentile is 15 to 500 times its median, and its
	// 99.9th over 35 times. For a network's activations these are under 10 and 15, and for logs under 6.
	longTail99, longTail999 = 10, 25
	// Whole numbers with a shorter tail are counts only if they show depth. Ratings stay under this ratio.
	shortTail999 = 3
	// Depth shows in the typical column being this many times as high in the deeper half of the rows.
	// Sequencing gives 2 or more, and the brightness of pictures or activations about 1.3.
	depthContrast = 1.6
	// Fewer columns of whole numbers are a table of things counted, whose totals mean something.
	minCountColumns = 50
	// Scaled counts, such as TPM, keep their zeros: a third of the cells or more. Intensities have few or none.
	scaledCountZeros = 0.15
	// Intensities are often raised to a floor, which then holds at least this share of them. Counts have none.
	floorShare = 0.01
	// Pixels and proportions come this close to their ceiling, 255 or 1.
	nearCeiling = 0.9
	// Instruments' raw readings pass this, which logs, z-scores and embeddings do not.
	rawReading = 100
	// Readings dip below zero by noise alone, so their top is at least this many times as far from it.
	signalToNoise = 10

	// Tables of terms are at least this empty. So are those of many cells, but some genes are
	// seen in most cells, while hardly a term but a stop word is in most documents.
	termZeros, minCommonGenes = 0.9, 3
	// With stop words, documents are told by being shorter and emptier than cells, which show 200 genes or more.
	shortDocument, shortDocumentZeros = 100, 0.95
	// Most terms occur once in a document that has them, so the median is at most this.
	usualTermCount = 3

	// A cytometer has at least so many channels; fewer columns may be coordinates.
	minChannels = 5
	// Without values below zero, channels are told by being as many as mass cytometry has, with at least this share of zeros.
	minMassChannels, massZeros = 20, 0.1
	// The cofactor, as a share of the typical channel's 95th percentile. It gives about the field's 5 and 150.
	cofactorShare = 0.03

	// A column is skewed if its 97.5th percentile is this many times as far from the median as its
	// 2.5th. An exponential distribution has 4.5, and a log-normal one with σ = 0.47 has 2.5.
	skewedTails = 2.5
	// If its logs are still this skewed, the tail is a distant group, which logs would only draw in.
	skewedLogTails = 2
	// A tenth of the values spans a valley if it is this many times as wide as the last tenth.
	// In an exponential tail the ratio is at most 0.37, so chance seldom takes it so far.
	valleyWidth = 1.5

	// A vector has at least so many columns, and at most one other column stands beside each ten of them.
	minVectorLength, vectorPerOther = 32, 10
	// A column under another name is no part of a vector if it is this many times as large as any that is.
	foreignSize = 2

	// Categories are features if they are half of the columns and at least so many. One or two are notes on the items.
	minCategories = 3
	// Only those with at most so many values count: more are usually dates, places or names.
	maxPlainLevels = 32

	// A code for "missing" occurs at least so often; a rarer value is an outlier. It lies so many times the
	// column's range away from it. A positive one must lie further, since prices end in nines.
	minCodes, negativeCodeGap, positiveCodeGap = 3, 0.5, 5

	// A column has few values if each has so many rows on average, and they are at most fewLevels, as flags
	// and regions are, or at most maxClasses and unevenly spaced, as postcodes are.
	rowsPerLevel, fewLevels, maxClasses = 5, 12, 64
	// Any other column is cut into this many classes to test it against them: enough to see a middle group.
	quantileClasses = 5
	// In a table of unrelated columns, the chance that any two are taken for related.
	familywiseAlpha = 1e-3
	// With fewer rows, even a column that follows the clusters exactly may fail that test.
	minRelatedRows = 50
	// Rounding moves a sum by this share of it in single precision, and a difference by this much in double.
	singleRounding, doubleRounding = 1e-6, 1e-12

	// Near copies lie within a radius between these shares of the typical distance: from half-precision
	// noise to that of single precision. They matter once they are this share of the points.
	maxCopyRadius, minCopyRadius, minCopyShare = 1e-3, 5e-7, 0.05
	// Fewer groups of them than this are tight clusters.
	minCopyGroups = 50

	// Columns are in different units if the widest spreads this many times as far as a quarter of them do.
	// Clusters alone make a contrast, so it takes more for columns that may be the axes of one space.
	measurementContrast, axisContrast, coordinateContrast = 3, 10, 50
)

// The constants of the steps that follow.
const (
	// Counts are scaled to at most this total, as logs of deeper ones would magnify the noise of rare genes.
	maxDepth = 5000
	// But the median count stays at least this, so that the logs still act on deep bulk samples.
	minMedianCount = 0.25
	// A skewed column is linear up to this share of its median, so that values near zero are not spread out.
	linearShare = 0.25
	// Standardised values are drawn in beyond this, so that entry errors and long tails make no clusters.
	usualDeviations = 3

	// Gaps are filled from so many rows, among which a cluster of 3% nearly always has one.
	donorRows = 128

	// How many features are kept before projection: of few items, whose variances are mostly noise, and of
	// counts, as is usual for genes; and of intensities, terms and other tables that are nearly all zeros.
	variableGenes, variableFeatures = 2000, 5000
)
