\name{concord_combine}
\alias{concord_combine}
\title{The Consensus of Several Clusterings}
\description{Finds the consensus of clusterings of the same items, wherever they were made.}
\usage{
concord_combine(x, k = NULL, ..., id = NULL, matrix = FALSE, seed = NULL,
                details = TRUE, out = NULL)
}
\arguments{
  \item{x}{A data frame or matrix with a clustering in each column; a list of vectors and results, which are joined by
    name if all have names; or the paths of files. Labels may be numbers or text, and \code{NA} is a gap.}
  \item{k}{The number of clusters. The default is the median of the clusterings' own.}
  \item{\dots}{Any other option of \command{concord combine}, such as \code{method = "mcla"}.}
  \item{id, matrix, seed, details, out}{As in \code{\link{concord_cluster}}.}
}
\value{A \code{\link{concord_result}}.}
\examples{
trees <- lapply(c("average", "complete", "ward.D2"), hclust, d = dist(USArrests))
concord_combine(lapply(trees, cutree, k = 3), k = 3)
}
