\name{concord_cluster}
\alias{concord_cluster}
\alias{concord_stability}
\alias{concord-package}
\title{Find Clusters and Their Number}
\description{
  \code{concord_cluster} runs K-means many times on resampled data, and builds the clusters from how often items land
  together. It prepares the data and chooses the number of clusters itself, and can answer that there are none.

  \code{concord_stability} is Monti's consensus clustering. It clusters many subsamples for each \code{k} of a range,
  and compares how stable the clusters are with data that has no clusters.
}
\usage{
concord_cluster(x, k = NULL, ..., transpose = FALSE, id = NULL, assay = NULL,
                annotations = NULL, batch = NULL, with = NULL, previous = NULL,
                noise = NULL, matrix = FALSE, seed = NULL, details = TRUE,
                out = NULL)

concord_stability(x, k = NULL, ..., transpose = FALSE, id = NULL, assay = NULL,
                  annotations = NULL, batch = NULL, with = NULL,
                  item_odds = NULL, feature_odds = NULL, seed = NULL,
                  details = TRUE, out = NULL)
}
\arguments{
  \item{x}{A matrix, sparse matrix or data frame whose rows are the items; a \code{SummarizedExperiment} or
    \code{ExpressionSet}, whose columns are; a \code{dist}, with \code{base = "hclust"} or \code{"pam"}; or the path of
    a file.}
  \item{k}{The number of clusters, which is chosen by default. For \code{concord_stability}, the range to try, which is
    \code{2:10} by default.}
  \item{\dots}{Any other option of the command, with \code{_} for \code{-}, such as \code{runs = 200},
    \code{metric = "correlation"}, \code{top_variable = 500} or \code{threads = 2}.
    \command{concord cluster --help} lists them.}
  \item{transpose}{Whether to swap items and features, as a matrix of genes by samples needs.}
  \item{id}{The column of ids in a data frame or a file, or \code{"none"}. By default a data frame's ids are its row
    names if those are text, or else a column named \code{id}, or a first column of distinct text.}
  \item{assay}{The name or number of a container's assay. The default is the first.}
  \item{annotations}{A data frame, a vector or the path of a file that describes the items. It is joined by id, which
    its row names or any column may hold, and else by order. Each column is tested against the clusters. The default is
    a container's own description of its samples, and \code{FALSE} leaves that out.}
  \item{batch}{The name of a column of \code{x} or of the annotations, or a vector with each item's batch.
    Differences between batches then make no clusters.}
  \item{with}{Another table about the same items, or a named list of them, joined by id. Each lies the way in which it
    has the ids of \code{x}. The result also has the items that only they have, and no model.}
  \item{previous}{An earlier result, or the path of its model. The clusters that it had keep their numbers, so the
    numbers may have gaps.}
  \item{noise}{\code{"leave"} gives items of the background the cluster \code{NA}, and \code{"assign"} the nearest one.
    The default is to leave them, unless \code{k} is given.}
  \item{matrix}{Whether to return the consensus of every pair of items.}
  \item{item_odds, feature_odds}{A number for each item or feature, by name or in order, in proportion to which the
    runs draw them. Features are drawn only with a \code{feature_fraction} under 1.}
  \item{seed}{A whole number from 0, which is the default. The same data, options and seed give the same result.
    R's own generator is not used.}
  \item{details}{\code{FALSE} asks only for the labels and the summary, which is quicker.}
  \item{out}{A directory in which to keep the command's files, among them \file{report.html}.}
}
\details{
  The work is done by the command \command{concord}, which must be on \env{PATH} or named by \env{CONCORD_BINARY}.
  If \env{CONCORD_SERVER} is set, the command sends the job to that server.

  Bad input is an error of class \code{concord_input_error}. A doubt about the result is a warning of class
  \code{concord_warning}.
}
\value{A \code{\link{concord_result}}.}
\seealso{\code{\link{concord_predict}}, \code{\link{concord_combine}}, \code{\link{ConsensusClusterPlus}}}
\examples{
fit <- concord_cluster(iris, k = 3)
table(fit$cluster, iris$Species)

stable <- concord_stability(faithful, k = 2:4, nulls = 5)
plot(stable)
}
