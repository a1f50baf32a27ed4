\name{ConsensusClusterPlus}
\alias{ConsensusClusterPlus}
\alias{calcICL}
\title{Run Scripts Written for ConsensusClusterPlus}
\description{
  These take the arguments of the functions in the package \pkg{ConsensusClusterPlus}, return the same structures and
  write files of the same names. The work is done by \code{\link{concord_stability}}, on the data as it is and with no
  test of whether clusters exist. The draws differ from that package's, and K-means starts better, so its consensus is
  sharper.
}
\usage{
ConsensusClusterPlus(d = NULL, maxK = 3, reps = 10, pItem = 0.8, pFeature = 1,
                     clusterAlg = "hc", title = "untitled_consensus_cluster",
                     innerLinkage = "average", finalLinkage = "average",
                     distance = "pearson", ml = NULL, tmyPal = NULL, seed = NULL,
                     plot = NULL, writeTable = FALSE, weightsItem = NULL,
                     weightsFeature = NULL, verbose = FALSE,
                     corUse = "everything")

calcICL(res, title = "untitled_consensus_cluster", plot = NULL,
        writeTable = FALSE)
}
\arguments{
  \item{d}{A matrix whose columns are the items, a \code{dist}, an \code{ExpressionSet} or a
    \code{SummarizedExperiment}.}
  \item{maxK}{Every number of clusters from 2 to this is tried.}
  \item{reps}{How many subsamples are drawn, from 2 to 10,000.}
  \item{pItem, pFeature}{The shares of the items and of the features in each. At least one must be under 1.}
  \item{clusterAlg}{\code{"hc"}, \code{"pam"} or \code{"km"}. The runs take place outside R, so a function is refused;
    see \code{\link{concord_combine}}.}
  \item{title}{The directory for plots and tables.}
  \item{innerLinkage, finalLinkage}{Methods of \code{\link[stats]{hclust}}, for each run of \code{"hc"} and for the tree
    of the consensus.}
  \item{distance}{\code{"pearson"} or \code{"spearman"} for 1 less that correlation, or a method of
    \code{\link[stats]{dist}}. It may also name a function of yours that makes a \code{dist} of a matrix's rows. That is
    called once, so \code{pFeature} must be 1. K-means is always Euclidean.}
  \item{ml}{A list whose element k is a consensus matrix. Those are cut and drawn, and nothing is run.}
  \item{tmyPal}{The colours of the heat maps, from consensus 0 to 1.}
  \item{seed}{A number for \code{\link{set.seed}}, which also fixes the draws. By default R's generator supplies one.}
  \item{plot}{\code{"pdf"}, \code{"png"}, \code{"pngBMP"} or \code{"ps"} for files, \code{NULL} for the current device,
    or \code{"none"}.}
  \item{writeTable}{Whether to write the results as CSV files.}
  \item{weightsItem, weightsFeature}{A number for each item or feature, in proportion to which it is drawn.}
  \item{verbose}{Whether to show what the command said.}
  \item{corUse}{How a correlation treats missing values, as \code{use} in \code{\link[stats]{cor}}.}
  \item{res}{A result of \code{ConsensusClusterPlus}, from either package.}
}
\value{
  \code{ConsensusClusterPlus} returns a list. Element 1 has each item's colour at each k. Element k has
  \code{consensusMatrix} (also as \code{ml}), \code{consensusTree}, \code{consensusClass} and the colours \code{clrs}.
  Above 5,000 items there are no matrices and no plots.

  \code{calcICL} returns \code{clusterConsensus}, each cluster's mean consensus over its pairs, and
  \code{itemConsensus}, each item's mean consensus with the other members of each cluster.
}
\references{
  Monti, Tamayo, Mesirov and Golub (2003), \emph{Machine Learning} 52, 91--118.

  Wilkerson and Hayes (2010), \emph{Bioinformatics} 26, 1572--1573.
}
\examples{
results <- ConsensusClusterPlus(t(iris[1:4]), maxK = 4, reps = 50, seed = 1,
                                title = tempfile(), plot = "pdf")
table(results[[3]]$consensusClass, iris$Species)
calcICL(results, plot = "none")$clusterConsensus
}
