\name{concord_predict}
\alias{concord_predict}
\alias{predict.concord_result}
\title{Label New Items}
\description{
  Prepares new items as a job's own were prepared, matching the features by name, and gives each a cluster, a
  confidence and a novelty. Up to half of the model's features may be absent.
}
\usage{
concord_predict(model, x, ..., transpose = FALSE, id = NULL, assay = NULL,
                annotations = NULL, batch = NULL, center = FALSE, out = NULL)

\method{predict}{concord_result}(object, newdata, ...)
}
\arguments{
  \item{model, object}{A result of \code{\link{concord_cluster}} or \code{\link{concord_stability}} whose runs were
    K-means, as they are by default. \code{model} may also be the path of a \file{model.pb}, or of its directory.}
  \item{x, newdata}{The new items, in any form that \code{\link{concord_cluster}} takes but a \code{dist}.}
  \item{\dots}{Any other option of \command{concord predict}. For \code{predict}, also the arguments below.}
  \item{batch}{For a model with batches, each new item's batch, unless the data or the annotations have that column.}
  \item{center}{Whether to centre the items on their own mean. That suits a cohort from another platform, if it has the
    usual mix of clusters.}
  \item{transpose, id, assay, annotations, out}{As in \code{\link{concord_cluster}}.}
}
\value{A \code{\link{concord_result}} with \code{cluster}, \code{confidence} and \code{novelty}.}
\examples{
fit <- concord_cluster(faithful)
as.data.frame(predict(fit, data.frame(waiting = c(50, 80), eruptions = c(2, 4.5))))
}
